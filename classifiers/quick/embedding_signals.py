"""The quick model's view of embeddings: a linear discriminant, and similarity to each label's description."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from classifiers.data import Floats, Label
from classifiers.model import Progress
from classifiers.quick.answers import Answers
from classifiers.quick.discriminant import fit_discriminants
from classifiers.vectors import embeddings_of

_STEADYING = 5  # Imagined examples that keep an estimate from few real ones moderate.


@dataclass(frozen=True)
class EmbeddingSignals:
    # Both are dimensions by labels, with intercepts in the last row.
    discriminants: Floats
    descriptions: Floats

    @classmethod
    def fit(
        cls, labels: Sequence[Label], vectors: Floats, answers: Answers, progress: Progress
    ) -> tuple[Self, list[Floats]]:
        """Fits the discriminants and the descriptions' directions.

        Also returns the examples' signals, each computed with that example left out.
        """
        discriminants, left_out = fit_discriminants(vectors, *answers.teaching, progress)
        embeddings = cls(discriminants, description_directions(labels, vectors[answers.weights.usual]))
        return embeddings, [left_out, embeddings.signals(vectors)[1]]

    @property
    def size(self) -> int:
        return len(self.discriminants) - 1

    def signals(self, vectors: Floats) -> list[Floats]:
        return [vectors @ matrix[:-1] + matrix[-1] for matrix in (self.discriminants, self.descriptions)]


def description_directions(labels: Sequence[Label], vectors: Floats) -> Floats:
    """What sets each description apart from the others, measured from halfway to the average document.

    All the way, and a common label would be taken for as rare as any other.
    """
    present, described = embeddings_of(labels, vectors.shape[1])
    directions = np.zeros((len(labels), vectors.shape[1]), np.float32)
    if len(described):
        directions[present] = described - (described.mean(axis=0) if len(described) > 1 else 0)
    centre = vectors.sum(axis=0) / (len(vectors) + _STEADYING) / 2
    return np.vstack([directions.T, -directions @ centre])
