"""The quick model, which weighs its two views by how they did on examples that they had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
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
from classifiers.quick.meaning import Meaning, embeddings_of
from classifiers.quick.neighbours import Neighbours
from classifiers.quick.wording import BATCH, Wording
from classifiers.tasks import both_columns, is_compliance, risk_column
from classifiers.unlabelled import with_bounded_unlabelled

_BELIEFS = (
    Belief(0.6, 0.2, 0.1),  # Words
    Belief(0.5, 0.2, 0.1),  # Discriminant
    Belief(11, 3, 1.5),  # Description
    Belief(0.1, 0.2, 0.1),  # Neighbours
    Belief(-1, 0.5, 0.3),  # Intercept
)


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

    def logits(self, words: Floats, vectors: Floats) -> Floats:
        signals = [words, *self.meaning.signals(vectors), self.neighbours.signal(vectors)]
        return self.interplay.apply(combine(signals, self.coefficients))


@dataclass(kw_only=True, eq=False, repr=False)
class QuickModel(Model):
    kind = "quick"

    wording: Wording
    interplay: Interplay  # For the documents that have no embedding.
    joint: Joint | None  # None when nothing that it was fitted on had an embedding.

    @classmethod
    def fit(cls, examples: Examples, options: Options, progress: Progress = silent) -> Self:
        """Documents with nothing judged are welcome: they show which words and meanings are usual."""
        if compliance := is_compliance(examples.labels):
            examples = with_bounded_unlabelled(examples)
        weights, real = example_weights(examples), are_real(examples.documents)
        wording, words = Wording.fit(examples, weights, options.seed, portion(progress, 0, 0.7))
        # Only the words learn from copies: the other views leave one example out, and its copy would stay in.
        documents = list(compress(examples.documents, real))
        targets, weights, words = examples.targets[real], weights[real], words[real]
        interplay = Interplay.fit(words, targets, weights)
        logits, joint, embedded = interplay.apply(words), None, np.zeros(0, bool)
        if size := _embedding_size(examples):
            embedded, vectors = embeddings_of(documents, size)
            known = words[embedded], vectors, targets[embedded], weights[embedded]
            joint, logits[embedded] = Joint.fit(examples.labels, *known, portion(progress, 0.75, 1))
        labels, judged = wording.words.labels, weights.any(axis=1)
        scores = _probabilities(logits, labels)
        held_out = HeldOut(key_hashes(documents)[judged], scores[judged], targets[judged])
        goal = aim(options, held_out, labels, scores[~judged, risk_column(labels)]) if compliance else {}
        progress(1, "Fitted")
        return cls(
            labels=labels,
            thresholds=fit_cut(held_out, labels, goal) if compliance else fit_thresholds(scores),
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

    def scores(self, documents: Sequence[Document], progress: Progress = silent) -> Floats:
        scores = np.zeros((len(documents), len(self.labels)), np.float32)
        for start in range(0, len(documents), BATCH):
            progress(start / len(documents), "Scoring")
            batch = documents[start : start + BATCH]
            words = self.wording.logits(batch)
            logits = self.interplay.apply(words)
            if self.joint:
                embedded, vectors = embeddings_of(batch, self.joint.meaning.size)
                logits[embedded] = self.joint.logits(words[embedded], vectors)
            scores[start : start + BATCH] = _probabilities(logits, self.labels)
        return scores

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
            if joint := self.joint:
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

        joint = None
        if part("joint"):
            views = Meaning(**part("meaning")), Neighbours(**part("neighbours"))
            joint = Joint(*views, arrays["coefficients"], Interplay(**part("joint")))
        wording = Wording(WordWeights.load(folder), arrays["intercepts"])
        return cls(**shared, wording=wording, interplay=Interplay(**part("interplay")), joint=joint)


def _probabilities(logits: Floats, labels: list[str]) -> Floats:
    if not is_compliance(labels):
        return sigmoid(logits)
    risk = risk_column(labels)
    return both_columns(sigmoid((logits[:, risk] - logits[:, 1 - risk]) / 2), labels)


def _named(name: str, part: object) -> dict[str, Any]:
    return {f"{name}.{field}": array for field, array in vars(part).items()}


def _embedding_size(examples: Examples) -> int:
    vectors = [label.embedding for label in examples.labels] + [item.embedding for item in examples.documents]
    return next((len(vector) for vector in vectors if vector is not None), 0)
