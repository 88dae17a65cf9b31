"""From held-out signals to probabilities, and from probabilities to thresholds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifiers.data import Floats

Numbers = NDArray[np.floating[Any]]

_NEWTON_STEPS = 30
_MOST_CELLS = 250_000  # Beyond these, each label is fitted on a sample of its rows,
_FEWEST_ROWS = 100  # of at least so many.
_LEAST_CHANCE = 0.007
_USUAL_F1 = 0.7  # Assumed of a label until its own positives outweigh the next line's.
_USUAL_F1_WEIGHT = 5
_LOWEST_THRESHOLD = 0.2


class Prior(NamedTuple):
    """What is expected of a signal's weight before any example is seen."""

    mean: float
    spread: float  # The standard deviation of the weight that all labels share.
    label_spread: float  # How far one label's weight strays from the shared one.


def sigmoid(logits: Numbers) -> Floats:
    return (0.5 + 0.5 * np.tanh(0.5 * logits.astype(np.float64))).astype(np.float32)


def logit(probabilities: Numbers) -> Floats:
    clipped = np.clip(probabilities.astype(np.float64), 1e-6, 1 - 1e-6)
    return np.log(clipped / (1 - clipped)).astype(np.float32)


def log_loss(logits: Numbers, targets: Floats) -> Numbers:
    """Gives the logistic loss of each cell, and 0 where the target is NaN."""
    return np.nan_to_num(np.logaddexp(0, logits) - targets * logits)


def combine(signals: Sequence[Numbers], coefficients: Floats) -> Floats:
    """Logits from signals (each documents by labels) and coefficients (labels by signals, then intercept)."""
    by_signal = np.ascontiguousarray(coefficients.T)
    total = sum(signal * weights for signal, weights in zip(signals, by_signal, strict=False))
    return (total + by_signal[-1]).astype(np.float32, copy=False)


def fit_combination(
    signals: Sequence[Numbers], targets: Floats, weights: Floats, priors: Sequence[Prior]
) -> Floats:
    """Fits the coefficients for `combine`. The last prior is the intercept's.

    One logistic regression per label, pulled towards weights that all labels share, which are pulled towards
    the priors. So a label with few examples borrows from the others, and with none the priors stand.
    """
    if len(targets) > (count := max(_MOST_CELLS // targets.shape[1], _FEWEST_ROWS)):
        rows, weights = _telling_rows(signals, targets, weights, priors, count)
        targets, *signals = (np.take_along_axis(array, rows, axis=0) for array in (targets, *signals))
    inputs = np.stack([*(signal.T for signal in signals), np.ones(targets.T.shape)], axis=2)
    truth = np.nan_to_num(targets.T)
    sample_weight = weights.T
    mean, spread, label_spread = np.array(priors, dtype=np.float64).T
    shared_pull = np.diag(spread**-2)
    label_pull = np.diag(label_spread**-2)

    def logits(own: Numbers) -> Numbers:
        return (inputs @ own[:, :, None])[:, :, 0]

    def cost(own: Numbers, shared: Numbers) -> float:
        penalty = (((own - shared) / label_spread) ** 2).sum() + (((shared - mean) / spread) ** 2).sum()
        return float((sample_weight * log_loss(logits(own), truth)).sum() + penalty / 2)

    def newton_target(own: Numbers) -> tuple[Numbers, Numbers]:
        probabilities = sigmoid(logits(own))
        transposed = inputs.transpose(0, 2, 1)
        curvature = transposed @ (inputs * (sample_weight * probabilities * (1 - probabilities))[:, :, None])
        right = (
            curvature @ own[:, :, None] - transposed @ (sample_weight * (probabilities - truth))[:, :, None]
        )
        # Labels meet only in the shared weights, so those are solved first (a Schur complement).
        inverse = np.linalg.inv(curvature + label_pull)
        shared = np.linalg.solve(
            shared_pull + (label_pull @ inverse @ curvature).sum(axis=0),
            shared_pull @ mean + (label_pull @ inverse @ right).sum(axis=0)[:, 0],
        )
        return (inverse @ (right + (label_pull @ shared)[:, None]))[:, :, 0], shared

    own: Numbers = np.tile(mean, (len(truth), 1))
    shared: Numbers = mean
    current = cost(own, shared)
    for _ in range(_NEWTON_STEPS):
        next_own, next_shared = newton_target(own)
        while (reached := cost(next_own, next_shared)) > current + 1e-6:
            next_own = (own + next_own) / 2
            next_shared = (shared + next_shared) / 2
        own = next_own
        shared = next_shared
        gain = current - reached
        current = reached
        if gain < 1e-2:
            break
    return own.astype(np.float32)


def _telling_rows(
    signals: Sequence[Numbers], targets: Floats, weights: Floats, priors: Sequence[Prior], count: int
) -> tuple[NDArray[np.intp], Floats]:
    """Samples rows for each label, and returns them with weights that make up for the rest.

    It is priority sampling. Positives and near misses are likeliest, since easy negatives are all alike.
    """
    expected = combine(signals, np.array([[prior.mean for prior in priors]], np.float32))
    chances = np.fmax(targets, np.exp(expected.clip(-20, 0) / 2) + _LEAST_CHANCE) * (weights > 0)
    priorities = chances.T / (1 - np.random.default_rng(0).random(chances.T.shape, np.float32))
    rows = np.argpartition(priorities, -count - 1)[:, -count - 1 :]
    first_left_out = np.take_along_axis(priorities, rows[:, :1], axis=1).T
    rows = rows[:, 1:].T
    chances, weights = (np.take_along_axis(array, rows, axis=0) for array in (chances, weights))
    return rows, weights * np.maximum(first_left_out / chances.clip(_LEAST_CHANCE), 1)


def fit_thresholds(probabilities: Floats, weights: Floats | None = None) -> Floats:
    """Per label, half of the best F1 that calibrated probabilities promise, which is the cut that attains it.

    Reading F1 off the probabilities rather than the targets keeps the cut steady when positives are few.
    `weights` has one for each row.
    """
    order = np.argsort(-probabilities, axis=0)
    counts = (np.ones(len(order)) if weights is None else weights.astype(np.float64))[order]
    hits = counts * np.take_along_axis(probabilities, order, axis=0)
    positives = hits.sum(axis=0)
    best = (2 * hits.cumsum(axis=0) / (counts.cumsum(axis=0) + positives + 1e-9)).max(axis=0, initial=0)
    steadied = (best * positives + _USUAL_F1 * _USUAL_F1_WEIGHT) / (positives + _USUAL_F1_WEIGHT)
    return np.maximum(steadied / 2, _LOWEST_THRESHOLD).astype(np.float32)
