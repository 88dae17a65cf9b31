"""Measuring a model on audit items, which it was never trained on and nobody saw suggestions for."""

from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from numpy.typing import NDArray

from classifiers.active.label_errors import doubts
from classifiers.data import PICKED, Flags, Floats
from classifiers.labels.scale import rows_scored
from classifiers.metrics import evaluate, reliability
from classifiers.model import side_hashes
from classifiers.selection_bias.weighting import files_and_lists
from curation.learning.datasets import documents_of, for_models, targets_of
from curation.learning.provenance import Provenance
from curation.library.models import Collection, How, Item
from curation.library.selectors import open_items
from curation.review.decisions.final_labels import standing_decisions
from curation.review.models import Decision, Pick

MAX_AUDITS = 2000  # Of each source. They are taken in hash order, so they stay a random sample.
FEWEST_AUDITS = 500  # With thousands of labels, whose scores must fit in memory.
WORST = 10
# For decisions. A sentence that was replaced while it waited may come again in the new version.
AWAITS_ANOTHER = Q(item__state=Item.State.AWAITING) | Q(
    item__state=Item.State.SUPERSEDED, item__curators__gt=1
)


class Sample(NamedTuple):
    rows: list[int]  # In `Audits.items`.
    targets: Floats
    groups: NDArray[np.uint64]


class Measured(NamedTuple):
    metrics: dict[str, Any]  # By source.
    mistakes: list[dict[str, Any]]


class Audits:
    """The audit items that have an answer, from curators or from imports. The two are never pooled."""

    def __init__(self, collection: Collection) -> None:
        # An answer that awaits another is left out, since the figures would give it away.
        decisions = standing_decisions().filter(
            ~AWAITS_ANOTHER & ~Q(item__state=Item.State.OUT_OF_SCOPE),
            collection=collection,
            item__audit=True,
            action__in=[Decision.Action.LABEL, Decision.Action.UNSURE],
        )
        most = rows_scored(collection.label_snapshot().offered, MAX_AUDITS, fewest=FEWEST_AUDITS)
        blind = _latest(decisions.filter(reached_in_order(collection), how=How.BLIND), most)
        imported = _latest(decisions.filter(how=How.IMPORTED), most)
        answered = Item.objects.filter(pk__in=blind.keys() | imported.keys())
        self.items = list(for_models(collection, answered).select_related("deep_score"))
        # A later, assisted opinion neither replaces an answer nor takes the item out of the sample.
        overruled = {
            item.pk: item for item in self.items if item.pk in blind and item.decided_by == How.ADJUDICATED
        }
        labelled = {pk: decision for pk, decision in blind.items() if decision.judged}  # Not the unsure.
        self._answers: dict[str, dict[int, Any]] = {"curators": labelled | overruled, "imported": imported}
        self._by_sentence = collection.by_sentence
        provenance = Provenance(collection)
        self._sources = {pk: provenance.of_decision(decision) for pk, decision in imported.items()}
        live = collection.versions.filter(number=collection.quick_version)
        # The sources that a quick model found to be lists, or skewed. Their answers are left out.
        self.picked_files: list[int] = live.values_list("details__picked_files", flat=True).first() or []

    def samples(self, label_ids: list[int]) -> dict[str, Sample]:
        samples = {}
        for source, answers in self._answers.items():
            picked = self._picked(label_ids) if source == "imported" else set()
            sampled = answers.keys() - picked
            if rows := [row for row, item in enumerate(self.items) if item.pk in sampled]:
                items = [self.items[row] for row in rows]
                targets = targets_of([answers[item.pk] for item in items], label_ids)
                samples[source] = Sample(rows, targets, side_hashes(documents_of(items)))
        return samples

    def _picked(self, label_ids: list[int]) -> set[int]:
        """Find the items whose imported answers are no sample, though no model may have seen their file."""
        targets = targets_of(list(self._answers["imported"].values()), label_ids)
        _, lists = files_and_lists(targets, np.array(list(self._sources.values()), np.int32).reshape(-1, 1))
        picked = {PICKED, *lists, *self.picked_files}
        return {pk for pk, source in self._sources.items() if source in picked}

    def measure(self, label_ids: list[int], names: list[str], scores: Floats, chosen: Flags) -> Measured:
        """Evaluate a model against each source. `scores` and `chosen` have a row for each of `items`."""
        metrics: dict[str, Any] = {}
        mistakes: dict[int, dict[str, Any]] = {}
        for source, (rows, targets, groups) in self.samples(label_ids).items():
            metrics[source] = evaluate(names, targets, chosen[rows], intervals=True, groups=groups)
            metrics[source]["calibration"] = reliability(targets, scores[rows])
            if self._by_sentence:
                metrics[source]["text"] = _text_of([self.items[row].pk for row in rows])
            strengths = doubts(scores[rows], targets)
            wrong = (chosen[rows] != targets) & ~np.isnan(targets)
            for row in [row for row in np.argsort(-strengths) if wrong[row].any()][:WORST]:
                pk = self.items[rows[row]].pk
                if pk not in mistakes:
                    mistakes[pk] = {
                        "item": pk,
                        "strength": float(strengths[row]),
                        "answer": list(compress(names, targets[row] == 1)),
                        "suggested": list(compress(names, chosen[rows[row]])),
                        "source": source,
                    }
        return Measured(metrics, sorted(mistakes.values(), key=lambda entry: -entry["strength"])[:WORST])


def _text_of(sentences: list[int]) -> dict[str, int]:
    """Count what kind of text a figure was measured on, since it need not hold for any other."""
    return Item.objects.filter(pk__in=sentences).aggregate(
        documents=Count("article__upload", distinct=True),
        in_documents=Count("article__upload"),
        with_product=Count("article__checked_against__version"),
    )


def untried_audits(collection: Collection) -> QuerySet[Item]:
    tried = Decision.objects.filter(
        item=OuterRef("pk"), user__isnull=False, undone_by=None, outdated_text__isnull=True
    )
    return open_items(collection, audit=True).exclude(Exists(tried.exclude(action=Decision.Action.UNDO)))


def before_frontier(collection: Collection) -> Q:
    """Match the decisions on audit items that the random order has passed."""
    frontier = untried_audits(collection).order_by("draw").values_list("draw", flat=True).first()
    return Q(item__draw__lt=1 if frontier is None else frontier)


def reached_in_order(collection: Collection) -> Q:
    """Match the decisions on audit items that were drawn, or that the random order has since passed."""
    return Q(pick=Pick.AUDIT) | before_frontier(collection)


def _latest(decisions: QuerySet[Decision], most: int) -> dict[int, Decision]:
    sample = decisions.order_by("item__draw", "-pk").only(
        "item", "job", "how", "complete", "labels", "judged"
    )
    return {decision.item_id: decision for decision in reversed(list(sample[:most]))}
