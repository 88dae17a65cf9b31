"""Replays the live loop on a labelled pool, whose labels stand in for the curator."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from classifiers.active.strategies import POOL, RANKED, STRATEGIES, rank, source_of_turn
from classifiers.data import PICKED, SAMPLED, Document, Examples
from classifiers.metrics import evaluate
from classifiers.model import ModelError, Options, Progress, portion, side_hashes, silent
from classifiers.quick.model import QuickModel
from classifiers.unlabelled import rows_of, unlabelled_wanted
from classifiers.vectors import embeddings_of

if TYPE_CHECKING:
    from classifiers.neural.embedding import Embedder


@dataclass(frozen=True)
class ReplaySettings:
    decisions: int
    strategy: str = "balanced"
    label: int | None = None  # The column for `most-likely`.
    audit_share: float = 0.1

    def check(self, pool: Examples) -> None:
        if self.strategy not in STRATEGIES:
            raise ModelError(
                f"There is no strategy called {self.strategy!r}. Choose one of: {', '.join(STRATEGIES)}."
            )
        if (self.strategy == "most-likely") != (self.label is not None):
            raise ModelError("The strategy most-likely needs a label, and no other strategy takes one.")
        if self.decisions > (size := len(pool.documents)):
            raise ModelError(
                f"The pool's {size:,} labelled records are too few for {self.decisions:,} decisions."
            )


class Replay:
    """A collection under review. The pool's rows are its items, in the order of their import."""

    def __init__(
        self, pool: Examples, plan: ReplaySettings, options: Options, embedder: Embedder | None = None
    ) -> None:
        self.plan = plan
        self.options = options
        self._embedder = embedder
        self.pool = replace(pool, documents=list(pool.documents))
        # As in a collection, a group is audited whole, and other rows each have their own place in the order.
        groups, group_of = np.unique(side_hashes(pool.documents), return_inverse=True)
        random = np.random.default_rng(options.seed)
        draws = random.random(len(groups))[group_of]
        audit = draws < plan.audit_share
        shares_a_group = np.bincount(group_of)[group_of] > 1
        order = np.argsort(np.where(shares_a_group & ~audit, random.random(len(draws)), draws), kind="stable")
        # Dictionaries serve as ordered sets of the open rows.
        self._audits = dict.fromkeys(order[audit[order]].tolist())
        self._ordinary = dict.fromkeys(order[~audit[order]].tolist())
        self._ranked: dict[int, None] = {}
        self.decided: dict[int, str] = {}  # By row: audit, random or ranked.

    def decide_next(self) -> None:
        source = source_of_turn(len(self.decided) + 1, self.plan.audit_share)
        if not self._ordinary or (source == "audit" and self._audits):
            source = "audit"
            queue = self._audits
        elif source != "random" and self._ranked:
            source = "ranked"
            queue = self._ranked
        else:
            source = "random"
            queue = self._ordinary
        row = next(iter(queue))
        for rows in (self._audits, self._ordinary, self._ranked):
            rows.pop(row, None)
        self.decided[row] = source

    def examples(self) -> Examples:
        """The decisions but for the audits, and unlabelled items while those are few."""
        trained = [row for row, source in self.decided.items() if source != "audit"]
        likeliest = [self.plan.strategy == "most-likely" and self.decided[row] == "ranked" for row in trained]
        sources = np.outer(np.where(likeliest, PICKED, SAMPLED), np.ones(len(self.pool.labels))).astype(
            np.int32
        )
        sampled = int((sources == SAMPLED).all(axis=1).sum())
        filler = list(islice(self._ordinary, unlabelled_wanted(sampled, self.pool.labels)))
        self._embed(trained + filler)
        examples = rows_of(self.pool, np.array(trained + filler, np.int64))
        examples.targets[len(trained) :] = np.nan
        return replace(examples, sources=np.pad(sources, ((0, len(filler)), (0, 0))))

    def refit(self) -> QuickModel:
        return QuickModel.fit(self.examples(), self.options)

    def rerank(self, model: QuickModel) -> None:
        if self.plan.strategy == "random":
            return
        if self.plan.strategy == "newest":
            rows = sorted(self._ordinary, reverse=True)[:POOL]
        elif self.plan.strategy == "most-likely":  # Screening wants the likeliest items of all.
            rows = list(self._ordinary)
        else:
            rows = list(islice(self._ranked | self._ordinary, POOL))
        documents = self._embed(rows)
        vectors = None
        if model.stack:
            vectors = np.zeros((len(rows), model.stack.size), np.float32)
            embedded, found = embeddings_of(documents, model.stack.size)
            vectors[embedded] = found
        ranking = rank(
            model.scores(documents),
            model.thresholds,
            RANKED,
            strategy=self.plan.strategy,
            label=self.plan.label,
            vectors=vectors,
            positives=model.details["positives"],
        )
        self._ranked = dict.fromkeys(rows[place] for place in ranking)

    def _embed(self, rows: list[int]) -> list[Document]:
        """Returns the rows' documents, embedding those that lack a vector.

        When first needed, since a review reaches only a few thousand items of a large pool.
        """
        documents = [self.pool.documents[row] for row in rows]
        if self._embedder:
            documents = self._embedder.fill(documents)
            for row, document in zip(rows, documents, strict=True):
                self.pool.documents[row] = document
        return documents


def refit_points(decisions: int) -> list[int]:
    """Lists the numbers of decisions after which the model is fitted again.

    Further apart as decisions mount, for each matters less and a refit takes longer.
    """
    points = [0]
    while (done := points[-1]) < decisions:
        step = 10 if done < 50 else 25 if done < 200 else 50 if done < 1000 else 200
        points.append(min(done + step, decisions))
    return points


def simulate(
    pool: Examples,
    test: Examples,
    plan: ReplaySettings,
    options: Options,
    embedder: Embedder | None = None,
    progress: Progress = silent,
    scored_at: Sequence[int] | None = None,
) -> Iterator[dict[str, Any]]:
    """Yields the test figures after each refit, or after those in `scored_at`."""
    plan.check(pool)
    if embedder:
        test = embedder.fill_examples(test, portion(progress, 0, 0.3))
        pool = replace(pool, labels=test.labels)
        progress = portion(progress, 0.3, 1)
    replay = Replay(pool, plan, options, embedder)
    names = [label.name for label in pool.labels]
    for decisions in refit_points(plan.decisions):
        progress(decisions / max(plan.decisions, 1), "Replaying decisions")
        while len(replay.decided) < decisions:
            replay.decide_next()
        scored = scored_at is None or decisions in scored_at
        if not scored and plan.strategy == "random":
            continue
        model = replay.refit()
        if scored:
            figures = evaluate(names, test.targets, model.choose(model.scores(test.documents)))
            found = (pool.targets[list(replay.decided)] == 1).sum(axis=0).tolist()
            yield {
                "decisions": decisions,
                "micro_f1": figures["micro"]["f1"],
                "macro_f1": figures["macro"]["f1"],
                "per_label": {
                    name: figures["per_label"][name] | {"found": count}
                    for name, count in zip(names, found, strict=True)
                },
            }
        if decisions < plan.decisions:
            replay.rerank(model)
