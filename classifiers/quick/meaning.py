"""The quick model's view of embeddings: a linear discriminant, and likeness to each label's description."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from classifiers.data import Document, Floats, Label
from classifiers.model import Flags, ModelError, Progress

_RIDGE = 1.0
_STEADYING = 5  # Imagined examples that keep an estimate from few real ones moderate.


def embeddings_of(items: Sequence[Document] | Sequence[Label], size: int) -> tuple[Flags, Floats]:
    """Which items have an embedding, and those embeddings."""
    vectors = [item.embedding for item in items if item.embedding is not None]
    if any(len(vector) != size for vector in vectors):
        raise ModelError("These embeddings come from different encoders. Embed everything with the same one.")
    present = np.array([item.embedding is not None for item in items], dtype=bool)
    return present, np.array(vectors, dtype=np.float32).reshape(len(vectors), size)


@dataclass(frozen=True)
class Meaning:
    # Both are dimensions by labels, with intercepts in the last row.
    discriminants: Floats
    descriptions: Floats

    @classmethod
    def fit(
        cls, labels: Sequence[Label], vectors: Floats, targets: Floats, weights: Floats, progress: Progress
    ) -> tuple[Self, list[Floats]]:
        """Also returns the examples' signals, each computed with that example left out."""
        inputs = np.hstack([vectors, np.ones((len(vectors), 1), np.float32)]).astype(np.float64)
        discriminants = np.zeros((inputs.shape[1], len(labels)), np.float32)
        left_out = np.zeros(targets.shape, np.float32)
        alike: dict[bytes, list[int]] = {}  # Labels judged on the same examples share one solution.
        for column in range(len(labels)):
            alike.setdefault(weights[:, column].tobytes(), []).append(column)
        for done, columns in enumerate(alike.values()):
            progress(done / len(alike), "Learning from embeddings")
            discriminants[:, columns], left_out[:, columns] = _fit_discriminants(
                inputs, np.nan_to_num(targets[:, columns]), weights[:, columns[:1]]
            )
        meaning = cls(discriminants, description_directions(labels, vectors))
        return meaning, [left_out, meaning.signals(vectors)[1]]

    @property
    def size(self) -> int:
        return len(self.discriminants) - 1

    def signals(self, vectors: Floats) -> list[Floats]:
        return [vectors @ matrix[:-1] + matrix[-1] for matrix in (self.discriminants, self.descriptions)]


def _fit_discriminants(inputs: np.ndarray, truth: Floats, mass: Floats) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression, scaled to log odds. Leaving one out has a closed form, so it needs no folds."""
    penalty = np.full(inputs.shape[1], _RIDGE)
    penalty[-1] = 1e-3
    weighted = inputs * mass
    solved = inputs @ np.linalg.inv(weighted.T @ inputs + np.diag(penalty))
    coefficients = solved.T @ (mass * truth)
    leverage = (solved * weighted).sum(axis=1, keepdims=True)
    left_out = (inputs @ coefficients - leverage * truth) / (1 - leverage)
    total, positives = mass.sum(), (mass * truth).sum(axis=0)
    # The label's frequency is taken out: with an example left out, it would betray that example's target.
    left_out -= (positives - mass * truth) / (total - mass + 1e-3)
    coefficients[-1] -= positives / (total + 1e-3)
    frequency = (positives + _STEADYING / 2) / (total + _STEADYING)
    variance = frequency * (1 - frequency)
    return coefficients / variance, left_out / variance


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
