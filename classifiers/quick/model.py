"""The quick model, which weighs its two views by how they did on examples that they had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np

from classifiers import storage
from classifiers.cuts import aim, fit_cut
from classifiers.data import Document, Evidence, Examples, Flags, Floats, Label
from classifiers.evaluation.calibration import Prior, combine, fit_combination, fit_thresholds, sigmoid
from classifiers.evidence import WordWeights
from classifiers.labels.groups import groups_of
from classifiers.labels.scale import are_many, rows_scored
from classifiers.labels.sparse_weights import SparseWeights
from classifiers.model import (
    HeldOut,
    Model,
    Options,
    Progress,
    always_labelled,
    are_real,
    key_hashes,
    portion,
    silent,
)
from classifiers.neural.encoders import resolve
from classifiers.quick.answers import Answers
from classifiers.quick.embedding_signals import EmbeddingSignals
from classifiers.quick.kernel_ridge import KernelRidge
from classifiers.quick.label_dependence import LabelDependence
from classifiers.quick.neighbours import Neighbours
from classifiers.quick.out_of_domain import Domain
from classifiers.quick.words.bag_of_words import BagOfWords
from classifiers.quick.words.name_matches import NameMatches
from classifiers.quick.words.ranker import Ranker
from classifiers.selection_bias.positive_unlabelled import presume
from classifiers.selection_bias.weighting import weigh
from classifiers.tasks.binary import both_columns
from classifiers.text.features import BATCH
from classifiers.unlabelled import in_parts, rows_of, with_bounded_unlabelled
from classifiers.vectors import embedding_size, embeddings_of

_PRIORS = (
    Prior(0.8, 0.2, 0.1),  # Words
    Prior(0.5, 0.2, 0.1),  # Discriminant
    Prior(7, 3, 1.5),  # Description
    Prior(0.1, 0.2, 0.1),  # Neighbours
    Prior(-1, 0.5, 0.3),  # Intercept
)
_MANY_LABELS_PRIORS = (
    Prior(1, 0.1, 0.05),
    Prior(0, 0.05, 0.01),
    Prior(4.5, 2, 1),
    Prior(0.15, 0.1, 0.05),
    Prior(-0.2, 0.5, 0.15),
)
_LENIENCE = 0.35
_FEW_POSITIVES = 50
_CELLS_FOR_A_THRESHOLD = 600_000
_OFF_TOPIC = 2.5  # Log odds. Without embeddings, only a strong match then earns a label.


@dataclass(frozen=True)
class Stack:
    """The words stacked with the embedding's signals, for the documents that have an embedding."""

    embeddings: EmbeddingSignals
    neighbours: Neighbours
    coefficients: Floats
    dependence: LabelDependence
    domain: Domain

    @classmethod
    def fit(
        cls,
        labels: list[Label],
        words: Floats,
        vectors: Floats,
        answers: Answers,
        progress: Progress,
    ) -> tuple[Self, Floats]:
        """Stacks the signals. `words` holds out-of-fold logits, and so does the result."""
        embeddings, signals = EmbeddingSignals.fit(labels, vectors, answers, portion(progress, 0, 0.2))
        neighbours, near = Neighbours.fit(vectors, *answers.teaching, portion(progress, 0.2, 0.7))
        priors = _MANY_LABELS_PRIORS if are_many(labels) else _PRIORS
        coefficients = fit_combination([words, *signals, near], *answers.sample, priors)
        logits = combine([words, *signals, near], coefficients)
        progress(0.8, "Calibrating")
        dependence = LabelDependence.fit(labels, logits, answers, needs_one=always_labelled(answers.given))
        domain = Domain.fit(labels, vectors, answers.given == 1)
        stack = cls(embeddings, neighbours, coefficients, dependence, domain)
        return stack, dependence.apply(logits) - domain.penalties(vectors)

    @property
    def size(self) -> int:
        return self.embeddings.size

    def logits(self, words: Floats, vectors: Floats) -> Floats:
        signals = [words, *self.embeddings.signals(vectors), self.neighbours.signal(vectors)]
        return self.dependence.apply(combine(signals, self.coefficients)) - self.domain.penalties(vectors)


@dataclass(kw_only=True, eq=False, repr=False)
class QuickModel(Model):
    kind = "quick"

    checked: HeldOut  # Like `held_out`, with the picked answers too. They may be doubted, though no sample.
    bag_of_words: BagOfWords
    dependence: LabelDependence  # For the documents that have no embedding.
    stack: Stack | KernelRidge | None  # None when nothing that it was fitted on had an embedding.

    @classmethod
    def fit(cls, examples: Examples, options: Options, progress: Progress = silent) -> Self:
        """Fits the model. Documents with nothing judged are welcome, since they show what is usual."""
        if binary := examples.task.binary:
            examples = with_bounded_unlabelled(examples)
        elif are_many(examples.labels):
            examples = in_parts(examples)
        weights = weigh(examples)
        presumed = presume(
            examples, weights, partial(cls.fit, options=options, progress=portion(progress, 0, 0))
        )
        answers = Answers(examples.targets, weights, presumed)
        share = 0.2 if binary else 0.7
        bag_of_words, words, on_topic = BagOfWords.fit(
            examples, answers, options.seed, portion(progress, 0, share)
        )
        # Only the words learn from copies: the other views leave one example out, and its copy would stay in.
        real = are_real(examples.documents)
        if not real.all():
            examples = rows_of(examples, np.flatnonzero(real))
            answers = answers.rows(real)
            words = words[real]
        labels = bag_of_words.words.labels
        targets = examples.targets
        weights = answers.weights
        dependence = LabelDependence.fit(
            examples.labels, words, answers, needs_one=always_labelled(targets) and on_topic
        )
        if not (on_topic or binary):
            dependence.coefficients[:, -1] -= _OFF_TOPIC
        logits = dependence.apply(words)
        embedded = np.zeros(0, bool)
        stack: Stack | KernelRidge | None = None
        if size := embedding_size(examples):
            embedded, vectors = embeddings_of(examples.documents, size)
            known = answers.rows(embedded)
            step = portion(progress, share + 0.05, 1)
            if binary:
                sentences = rows_of(examples, np.flatnonzero(embedded))
                odds = _log_odds(words[embedded], examples.positive)
                stack, odds = KernelRidge.fit(sentences, known, bag_of_words, odds, vectors, step)
                logits[embedded] = _opposed(odds, examples.positive)
            else:
                stack, logits[embedded] = Stack.fit(examples.labels, words[embedded], vectors, known, step)
        scores = _probabilities(logits, examples)
        judged = weights.teaching.any(axis=1)
        held_out = _held_out(examples, scores, weights.measurable(examples.documents))
        goal = {}
        if not binary:
            thresholds = _thresholds(scores, answers, many=are_many(labels))
        else:
            risk = examples.positive
            goal = aim(options, targets[weights.sample[:, risk] > 0, risk], scores[~judged, risk])
            cuts = answers.presumed.thresholds(scores, fit_cut(held_out, risk, goal))
            thresholds = both_columns(cuts[[risk]], risk)[0]
        progress(1, "Fitted")
        return cls(
            task=examples.task,
            labels=labels,
            thresholds=thresholds,
            at_least_one=always_labelled(targets),
            encoder=resolve(options.encoder) if stack and options.encoder else None,
            embedder=options.encoder if stack else None,
            details={
                "examples": int(judged.sum()),
                "sampled": len(held_out.keys),
                "embedded": int(embedded.sum()),
                "positives": (targets == 1).sum(axis=0).tolist(),
                "picked_files": weights.picked_files,
                "features": len(bag_of_words.words.vocabulary.ids),
                "seed": options.seed,
                **goal,
            },
            held_out=held_out,
            groups=groups_of(examples.labels),
            checked=_held_out(examples, scores, weights.checked),
            bag_of_words=bag_of_words,
            dependence=dependence,
            stack=stack,
        )

    def adjusted(self, examples: Examples) -> Self:
        """A copy whose words have learnt from a few more examples, of the same labels. It takes no time.

        Picked answers wait for a fresh fit, since steps in one direction would make their label look common.
        """
        bag_of_words = self.bag_of_words.adjusted(examples, weigh(examples).sample)
        return replace(
            self,
            labels=bag_of_words.words.labels,
            groups=groups_of(examples.labels),
            bag_of_words=bag_of_words,
            details=dict(self.details),
        )

    def scores(self, documents: Sequence[Document], progress: Progress = silent) -> Floats:
        scores = np.zeros((len(documents), len(self.labels)), np.float32)
        step = rows_scored(self.labels, BATCH)
        for start in range(0, len(documents), step):
            progress(start / len(documents), "Scoring")
            batch = documents[start : start + step]
            words = self.bag_of_words.logits(batch)
            logits = self.dependence.apply(words)
            if self.stack:
                embedded, vectors = embeddings_of(batch, self.stack.size)
                logits[embedded] = self._jointly(
                    self.stack, list(compress(batch, embedded)), words[embedded], vectors
                )
            scores[start : start + step] = _probabilities(logits, self)
        return scores

    def _jointly(
        self, stack: Stack | KernelRidge, documents: list[Document], words: Floats, vectors: Floats
    ) -> Floats:
        if isinstance(stack, Stack):
            return stack.logits(words, vectors)
        return _opposed(
            stack.logits(self.bag_of_words, documents, _log_odds(words, self.positive), vectors),
            self.positive,
        )

    def scores_with_evidence(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> tuple[Floats, list[Evidence]]:
        scores = self.scores(documents, portion(progress, 0, 0.1))
        evidence = []
        for done, document in enumerate(documents):
            if done % 100 == 0:
                progress(0.1 + 0.9 * done / len(documents), "Finding evidence")
            evidence.append(self.bag_of_words.words.explain(document))
        return scores, evidence

    def save(self, folder: Path) -> None:
        with storage.writing(self, folder) as staging:
            self.bag_of_words.words.save(staging)
            # The parts keep the names that they have in stored folders.
            arrays = {"intercepts": self.bag_of_words.intercepts, **_named("interplay", self.dependence)}
            if ranker := self.bag_of_words.ranker:
                arrays |= {"ranker": ranker.coefficients, **_named("names", ranker.names)}
                arrays |= _named("cues", ranker.cues) if ranker.cues else {}
            if self.checked.keys.size > self.held_out.keys.size:
                arrays |= _named("checked", self.checked)
            if isinstance(stack := self.stack, KernelRidge):
                arrays |= _named("likeness", stack)
            elif stack:
                arrays |= {"coefficients": stack.coefficients, **_named("joint", stack.dependence)}
                arrays |= _named("meaning", stack.embeddings) | _named("neighbours", stack.neighbours)
                arrays |= _named("scope", stack.domain)
            storage.write_arrays(staging / storage.WEIGHTS, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        shared = storage.read_shared_fields(folder, cls.kind)
        arrays = storage.read_arrays(folder / storage.WEIGHTS)

        def part(name: str) -> dict[str, Any]:
            return {
                key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(f"{name}.")
            }

        stack: Stack | KernelRidge | None = KernelRidge(**part("likeness")) if part("likeness") else None
        if part("joint"):
            views = EmbeddingSignals(**part("meaning")), Neighbours(**part("neighbours"))
            domain = Domain(**part("scope")) if part("scope") else Domain.unlimited()  # As in format 0.1.
            stack = Stack(*views, arrays["coefficients"], LabelDependence(**part("joint")), domain)
        cues = SparseWeights(**part("cues")) if part("cues") else None
        ranker = Ranker(NameMatches(**part("names")), cues, arrays["ranker"]) if part("names") else None
        bag_of_words = BagOfWords(WordWeights.load(folder), arrays["intercepts"], ranker)
        checked = HeldOut(**part("checked")) if part("checked") else shared["held_out"]
        return cls(
            **shared,
            checked=checked,
            bag_of_words=bag_of_words,
            dependence=LabelDependence(**part("interplay")),
            stack=stack,
        )


def _held_out(examples: Examples, scores: Floats, kept: Flags) -> HeldOut:
    rows = kept.any(axis=1)
    targets = np.where(kept, examples.targets, np.nan)
    return HeldOut(key_hashes(examples.documents)[rows], scores[rows], targets[rows])


def _thresholds(scores: Floats, answers: Answers, *, many: bool) -> Floats:
    """Chooses each label's threshold. Many labels share one, since most have too few examples for their own.

    Lower while a label has few examples, for the next may be unlike them all.
    """
    few = 1 if many else _FEW_POSITIVES
    inexperience = few / (few + (answers.given == 1).sum(axis=0))
    weights = answers.weights.usual * answers.weights.importance
    if many:
        rows = np.flatnonzero(weights)[:: scores.size // _CELLS_FOR_A_THRESHOLD + 1]
        calibrated = fit_thresholds(scores[rows].reshape(-1, 1), weights[rows].repeat(scores.shape[1]))
    else:
        calibrated = fit_thresholds(scores, weights)
    lenient = (calibrated * (1 - _LENIENCE * inexperience)).astype(np.float32)
    return answers.presumed.thresholds(scores, lenient)


def _probabilities(logits: Floats, of: Examples | Model) -> Floats:
    if not of.task.binary:
        return sigmoid(logits)
    return both_columns(sigmoid(_log_odds(logits, of.positive)), of.positive)


def _log_odds(logits: Floats, positive: int) -> Floats:
    """The positive label's log odds, from both labels' logits."""
    return (logits[:, positive] - logits[:, 1 - positive]) / 2


def _opposed(log_odds: Floats, positive: int) -> Floats:
    """Both labels' logits, from the positive label's log odds."""
    return np.outer(log_odds, [-1, 1] if positive else [1, -1]).astype(np.float32)


def _named(name: str, part: Any) -> dict[str, Any]:
    return {f"{name}.{field.name}": getattr(part, field.name) for field in fields(part)}
