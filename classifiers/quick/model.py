"""The quick model, which weighs its two views by how they did on examples that they had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np

from classifiers import storage
from classifiers.calibration import Belief, combine, fit_combination, fit_thresholds, sigmoid
from classifiers.cuts import aim, fit_cut
from classifiers.data import Document, Evidence, Examples, Floats, Label
from classifiers.encoders import resolve
from classifiers.evidence import WordWeights
from classifiers.model import (
    HeldOut,
    Model,
    Options,
    Progress,
    always_labelled,
    are_real,
    example_weights,
    key_hashes,
    portion,
    silent,
)
from classifiers.quick.interplay import Interplay
from classifiers.quick.likeness import Likeness
from classifiers.quick.meaning import Meaning, embeddings_of
from classifiers.quick.neighbours import Neighbours
from classifiers.quick.wording import BATCH, Wording
from classifiers.tasks import both_columns, is_compliance, risk_column
from classifiers.unlabelled import rows_of, with_bounded_unlabelled

_BELIEFS = (
    Belief(0.8, 0.2, 0.1),  # Words
    Belief(0.5, 0.2, 0.1),  # Discriminant
    Belief(7, 3, 1.5),  # Description
    Belief(0.1, 0.2, 0.1),  # Neighbours
    Belief(-1, 0.5, 0.3),  # Intercept
)
_LENIENCE, _FEW_POSITIVES = 0.35, 50


@dataclass(frozen=True)
class Joint:
    """Words and meaning together, for the documents that have an embedding."""

    meaning: Meaning
    neighbours: Neighbours
    coefficients: Floats
    interplay: Interplay

    @classmethod
    def fit(
        cls,
        labels: list[Label],
        words: Floats,
        vectors: Floats,
        targets: Floats,
        weights: Floats,
        progress: Progress,
    ) -> tuple[Self, Floats]:
        """`words` holds out-of-fold logits, and so does the result."""
        meaning, signals = Meaning.fit(labels, vectors, targets, weights, portion(progress, 0, 0.2))
        neighbours, near = Neighbours.fit(vectors, targets, weights, portion(progress, 0.2, 0.7))
        coefficients = fit_combination([words, *signals, near], targets, weights, _BELIEFS)
        logits = combine([words, *signals, near], coefficients)
        progress(0.8, "Calibrating")
        interplay = Interplay.fit(logits, targets, weights)
        return cls(meaning, neighbours, coefficients, interplay), interplay.apply(logits)

    @property
    def size(self) -> int:
        return self.meaning.size

    def logits(self, words: Floats, vectors: Floats) -> Floats:
        signals = [words, *self.meaning.signals(vectors), self.neighbours.signal(vectors)]
        return self.interplay.apply(combine(signals, self.coefficients))


@dataclass(kw_only=True, eq=False, repr=False)
class QuickModel(Model):
    kind = "quick"

    wording: Wording
    interplay: Interplay  # For the documents that have no embedding.
    joint: Joint | Likeness | None  # None when nothing that it was fitted on had an embedding.

    @classmethod
    def fit(cls, examples: Examples, options: Options, progress: Progress = silent) -> Self:
        """Documents with nothing judged are welcome: they show which words and meanings are usual."""
        if compliance := is_compliance(examples.labels):
            examples = with_bounded_unlabelled(examples)
        weights, real = example_weights(examples), are_real(examples.documents)
        share = 0.2 if compliance else 0.7
        wording, words = Wording.fit(examples, weights, options.seed, portion(progress, 0, share))
        # Only the words learn from copies: the other views leave one example out, and its copy would stay in.
        documents = list(compress(examples.documents, real))
        targets, weights, words = examples.targets[real], weights[real], words[real]
        labels, judged = wording.words.labels, weights.any(axis=1)
        interplay = Interplay.fit(words, targets, weights)
        logits, embedded, step = interplay.apply(words), np.zeros(0, bool), portion(progress, share + 0.05, 1)
        joint: Joint | Likeness | None = None
        if size := _embedding_size(examples):
            embedded, vectors = embeddings_of(documents, size)
            if compliance:
                sentences = rows_of(examples, np.flatnonzero(real)[embedded])
                odds = _log_odds(words[embedded], labels)
                joint, odds = Likeness.fit(sentences, wording, odds, vectors, step)
                logits[embedded] = _opposed(odds, labels)
            else:
                known = words[embedded], vectors, targets[embedded], weights[embedded]
                joint, logits[embedded] = Joint.fit(examples.labels, *known, step)
        scores = _probabilities(logits, labels)
        sure = weights.max(axis=1) >= 1  # Answers given in bulk teach, but measure nothing.
        held_out = HeldOut(key_hashes(documents)[sure], scores[sure], targets[sure])
        goal = {}
        if compliance:
            goal = aim(options, targets[judged, risk_column(labels)], scores[~judged, risk_column(labels)])
        progress(1, "Fitted")
        return cls(
            labels=labels,
            thresholds=fit_cut(held_out, labels, goal) if compliance else _thresholds(scores, targets),
            at_least_one=always_labelled(targets),
            encoder=resolve(options.encoder) if joint and options.encoder else None,
            embedder=options.encoder if joint else None,
            details={
                "examples": int(judged.sum()),
                "embedded": int(embedded.sum()),
                "positives": (targets == 1).sum(axis=0).tolist(),
                "features": len(wording.words.weights),
                "seed": options.seed,
                **goal,
            },
            held_out=held_out,
            wording=wording,
            interplay=interplay,
            joint=joint,
        )

    def adjusted(self, examples: Examples) -> Self:
        """A copy whose words have learnt from a few more examples, of the same labels. It takes no time."""
        wording = self.wording.adjusted(examples, example_weights(examples))
        return replace(self, labels=wording.words.labels, wording=wording, details=dict(self.details))

    def scores(self, documents: Sequence[Document], progress: Progress = silent) -> Floats:
        scores = np.zeros((len(documents), len(self.labels)), np.float32)
        for start in range(0, len(documents), BATCH):
            progress(start / len(documents), "Scoring")
            batch = documents[start : start + BATCH]
            words = self.wording.logits(batch)
            logits = self.interplay.apply(words)
            if self.joint:
                embedded, vectors = embeddings_of(batch, self.joint.size)
                logits[embedded] = self._jointly(
                    self.joint, list(compress(batch, embedded)), words[embedded], vectors
                )
            scores[start : start + BATCH] = _probabilities(logits, self.labels)
        return scores

    def _jointly(
        self, joint: Joint | Likeness, documents: list[Document], words: Floats, vectors: Floats
    ) -> Floats:
        if isinstance(joint, Joint):
            return joint.logits(words, vectors)
        return _opposed(
            joint.logits(self.wording, documents, _log_odds(words, self.labels), vectors), self.labels
        )

    def scores_with_evidence(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> tuple[Floats, list[Evidence]]:
        scores = self.scores(documents, portion(progress, 0, 0.1))
        evidence = []
        for done, document in enumerate(documents):
            if done % 100 == 0:
                progress(0.1 + 0.9 * done / len(documents), "Finding evidence")
            evidence.append(self.wording.words.explain(document))
        return scores, evidence

    def save(self, folder: Path) -> None:
        with storage.writing(self, folder) as staging:
            self.wording.words.save(staging)
            arrays = {"intercepts": self.wording.intercepts, **_named("interplay", self.interplay)}
            if isinstance(joint := self.joint, Likeness):
                arrays |= _named("likeness", joint)
            elif joint:
                arrays |= {"coefficients": joint.coefficients, **_named("joint", joint.interplay)}
                arrays |= _named("meaning", joint.meaning) | _named("neighbours", joint.neighbours)
            storage.write_arrays(staging / storage.WEIGHTS, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        shared = storage.read_shared_fields(folder, cls.kind)
        arrays = storage.read_arrays(folder / storage.WEIGHTS)

        def part(name: str) -> dict[str, Any]:
            return {
                key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(f"{name}.")
            }

        joint: Joint | Likeness | None = Likeness(**part("likeness")) if part("likeness") else None
        if part("joint"):
            views = Meaning(**part("meaning")), Neighbours(**part("neighbours"))
            joint = Joint(*views, arrays["coefficients"], Interplay(**part("joint")))
        wording = Wording(WordWeights.load(folder), arrays["intercepts"])
        return cls(**shared, wording=wording, interplay=Interplay(**part("interplay")), joint=joint)


def _thresholds(scores: Floats, targets: Floats) -> Floats:
    """Lower while a label has few examples, for the next may be unlike them all."""
    inexperience = _FEW_POSITIVES / (_FEW_POSITIVES + (targets == 1).sum(axis=0))
    return (fit_thresholds(scores) * (1 - _LENIENCE * inexperience)).astype(np.float32)


def _probabilities(logits: Floats, labels: list[str]) -> Floats:
    return (
        both_columns(sigmoid(_log_odds(logits, labels)), labels) if is_compliance(labels) else sigmoid(logits)
    )


def _log_odds(logits: Floats, labels: list[str]) -> Floats:
    """Of non-compliant, from both verdicts' logits."""
    risk = risk_column(labels)
    return (logits[:, risk] - logits[:, 1 - risk]) / 2


def _opposed(log_odds: Floats, labels: list[str]) -> Floats:
    return np.outer(log_odds, [-1, 1] if risk_column(labels) else [1, -1]).astype(np.float32)


def _named(name: str, part: object) -> dict[str, Any]:
    return {f"{name}.{field}": array for field, array in vars(part).items()}


def _embedding_size(examples: Examples) -> int:
    vectors = [label.embedding for label in examples.labels] + [item.embedding for item in examples.documents]
    return next((len(vector) for vector in vectors if vector is not None), 0)
