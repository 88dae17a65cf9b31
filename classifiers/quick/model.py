"""The quick model, which weighs its two views by how they did on examples that they had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from classifiers import storage
from classifiers.calibration import Belief, combine, fit_combination, fit_thresholds, sigmoid
from classifiers.data import Document, Evidence, Examples, Floats
from classifiers.encoders import resolve
from classifiers.evidence import WordWeights
from classifiers.model import (
    HeldOut,
    Model,
    Options,
    Progress,
    always_labelled,
    example_weights,
    key_hashes,
    portion,
    silent,
)
from classifiers.quick.meaning import Meaning, embeddings_of
from classifiers.quick.wording import BATCH, Wording

# Words, discriminant, description, intercept.
_JOINT_BELIEFS = (Belief(0.8, 0.2, 0.1), Belief(0.5, 0.3, 0.1), Belief(10, 3, 2), Belief(-0.3, 0.5, 0.5))


@dataclass(kw_only=True, eq=False, repr=False)
class QuickModel(Model):
    kind = "quick"

    wording: Wording
    meaning: Meaning | None  # None when nothing that it was fitted on had an embedding.
    joint: Floats  # Combines both views, for a document that has an embedding.

    @classmethod
    def fit(cls, examples: Examples, options: Options, progress: Progress = silent) -> Self:
        """Documents with nothing judged are welcome: they show which words and meanings are usual."""
        documents, targets, weights = examples.documents, examples.targets, example_weights(examples)
        wording, logits = Wording.fit(examples, weights, options.seed, portion(progress, 0, 0.9))
        meaning, joint, embedded = None, np.zeros(0, np.float32), np.zeros(0, bool)
        if size := _embedding_size(examples):
            embedded, vectors = embeddings_of(documents, size)
            known = targets[embedded], weights[embedded]
            meaning, signals = Meaning.fit(examples.labels, vectors, *known, portion(progress, 0.9, 1))
            signals = [logits[embedded], *signals]
            joint = fit_combination(signals, *known, _JOINT_BELIEFS)
            logits[embedded] = combine(signals, joint)
        scores, judged = sigmoid(logits), weights.any(axis=1)
        progress(1, "Fitted")
        return cls(
            labels=wording.words.labels,
            thresholds=fit_thresholds(scores),
            at_least_one=always_labelled(targets),
            encoder=resolve(options.encoder) if meaning and options.encoder else None,
            embedder=options.encoder if meaning else None,
            details={
                "examples": int(judged.sum()),
                "embedded": int(embedded.sum()),
                "positives": (targets == 1).sum(axis=0).tolist(),
                "features": len(wording.words.weights),
                "seed": options.seed,
            },
            held_out=HeldOut(key_hashes(documents)[judged], scores[judged], targets[judged]),
            wording=wording,
            meaning=meaning,
            joint=joint,
        )

    def scores(self, documents: Sequence[Document], progress: Progress = silent) -> Floats:
        scores = np.zeros((len(documents), len(self.labels)), np.float32)
        for start in range(0, len(documents), BATCH):
            progress(start / len(documents), "Scoring")
            batch = documents[start : start + BATCH]
            logits = self.wording.logits(batch)
            if self.meaning:
                embedded, vectors = embeddings_of(batch, self.meaning.size)
                logits[embedded] = combine([logits[embedded], *self.meaning.signals(vectors)], self.joint)
            scores[start : start + BATCH] = sigmoid(logits)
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
            meaning = vars(self.meaning) if self.meaning else {}
            arrays = {"intercepts": self.wording.intercepts, "joint": self.joint, **meaning}
            storage.write_arrays(staging / storage.WEIGHTS, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        shared = storage.read_shared_fields(folder, cls.kind)
        arrays = storage.read_arrays(folder / storage.WEIGHTS)
        wording, joint = Wording(WordWeights.load(folder), arrays.pop("intercepts")), arrays.pop("joint")
        return cls(**shared, wording=wording, meaning=Meaning(**arrays) if arrays else None, joint=joint)


def _embedding_size(examples: Examples) -> int:
    vectors = [label.embedding for label in examples.labels] + [item.embedding for item in examples.documents]
    return next((len(vector) for vector in vectors if vector is not None), 0)
