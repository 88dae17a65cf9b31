"""A linear discriminant on embeddings for each label."""

import numpy as np

from classifiers.data import Floats
from classifiers.model import Progress

_RIDGE = 1.0
_STEADYING = 5  # Imagined examples that keep an estimate from few real ones moderate.


def fit_discriminants(
    vectors: Floats, targets: Floats, weights: Floats, progress: Progress
) -> tuple[Floats, Floats]:
    """Returns the coefficients, with intercepts last, and each example's score with it left out."""
    inputs = np.hstack([vectors, np.ones((len(vectors), 1), np.float32)]).astype(np.float64)
    discriminants = np.zeros((inputs.shape[1], targets.shape[1]), np.float32)
    left_out = np.zeros(targets.shape, np.float32)
    alike: dict[bytes, list[int]] = {}  # Labels judged on the same examples share one solution.
    for column in range(targets.shape[1]):
        alike.setdefault(weights[:, column].tobytes(), []).append(column)
    for done, columns in enumerate(alike.values()):
        progress(done / len(alike), "Learning from embeddings")
        discriminants[:, columns], left_out[:, columns] = _solve(
            inputs, np.nan_to_num(targets[:, columns]), weights[:, columns[:1]]
        )
    return discriminants, left_out


def _solve(inputs: np.ndarray, truth: Floats, sample_weight: Floats) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression, scaled to log odds. Leaving one out has a closed form, so it needs no folds."""
    penalty = np.full(inputs.shape[1], _RIDGE)
    penalty[-1] = 1e-3
    weighted = inputs * sample_weight
    solved = inputs @ np.linalg.inv(weighted.T @ inputs + np.diag(penalty))
    coefficients = solved.T @ (sample_weight * truth)
    leverage = (solved * weighted).sum(axis=1, keepdims=True)
    left_out = (inputs @ coefficients - leverage * truth) / (1 - leverage)
    total = sample_weight.sum()
    positives = (sample_weight * truth).sum(axis=0)
    # The label's frequency is taken out: with an example left out, it would betray that example's target.
    left_out -= (positives - sample_weight * truth) / (total - sample_weight + 1e-3)
    coefficients[-1] -= positives / (total + 1e-3)
    frequency = (positives + _STEADYING / 2) / (total + _STEADYING)
    variance = frequency * (1 - frequency)
    return coefficients / variance, left_out / variance
