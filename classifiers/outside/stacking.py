"""Weighing outside sources beside our own scores. Numpy only.

A source's scores are documents by labels, with NaN wherever it said nothing. There, our own score stands.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from classifiers.blend import FEWEST_POSITIVES, FEWEST_SHARED, LEAST_GAIN
from classifiers.data import Flags, Floats
from classifiers.evaluation.calibration import Prior, combine, fit_combination, log_loss, logit, sigmoid
from classifiers.model import FOLDS, HeldOut
from classifiers.tasks.base import Task
from classifiers.tasks.binary import both_columns

_OWN, _SOURCE, _INTERCEPT = Prior(1, 0.3, 0.1), Prior(0, 0.5, 0.2), Prior(0, 1, 0.3)
_SUREST = 0.995  # A source's 0 or 1 is no proof.
_MOST_WEIGHED_APART = 50  # Labels. More have too few answers each, so they share one weight.
_MOST_POOLED = 5000  # Of the cells that each side finds likeliest. The others are nearly all plain noes.
_MOST_LOST = 1.0  # In log likelihood, before a label does without a source that helps the others.


class Trial(NamedTuple):
    """How a source did on the answers that it had not seen."""

    documents: int
    positives: int
    negatives: int
    gain: float = 0  # In log likelihood, cross-validated, over our own scores and the sources before it.

    @property
    def is_telling(self) -> bool:
        return self.documents >= FEWEST_SHARED and min(self.positives, self.negatives) >= FEWEST_POSITIVES


class Stage(NamedTuple):
    """One source's place in the stack."""

    source: int
    coefficients: Floats  # For each label: the weight of the scores so far, the source's, and the intercept.
    used: Flags  # By label.

    def covers(self, outside: Floats) -> Flags:
        return self.used & ~np.isnan(outside)

    def mix(self, scores: Floats, outside: Floats) -> Floats:
        rows, columns = np.nonzero(self.covers(outside))
        signals = [logit(scores[rows, columns]), _signal(outside[rows, columns])]
        mixed = scores.copy()
        mixed[rows, columns] = sigmoid(combine(signals, self.coefficients[columns]))
        return mixed


@dataclass(frozen=True, eq=False)
class Stack:
    """The sources that have earned a weight, the most helpful first."""

    stages: Sequence[Stage]
    trials: Mapping[int, Trial]  # Of every source.
    positive: int | None  # The column of a binary task's positive label.

    @classmethod
    def fit(cls, own: HeldOut, sources: Mapping[int, Floats], task: Task, labels: Sequence[str]) -> Self:
        """Add the source that gains most, for as long as one gains enough. So a copy of one adds nothing."""
        positive = task.sought_columns(labels)[0] if task.binary else None
        targets = own.targets.copy()
        if positive is not None:  # Its two columns are one verdict, which must count once.
            targets[:, 1 - positive] = np.nan
        folds = own.keys % np.uint64(FOLDS)
        scores = own.scores
        stages: list[Stage] = []
        trials: dict[int, Trial] = {}
        waiting = dict(sources)
        while waiting:
            tried = {key: _try(key, scores, outside, targets, folds) for key, outside in waiting.items()}
            trials |= {key: trial for key, (trial, _) in tried.items()}
            passed = [stage for _, stage in tried.values() if stage]
            if not passed:
                break
            stages.append(best := max(passed, key=lambda stage: trials[stage.source].gain))
            scores = best.mix(scores, waiting.pop(best.source))
        return cls(stages, trials, positive)

    def covers(self, sources: Mapping[int, Floats]) -> Flags:
        """Say of each document whether any stage has a score for it."""
        return np.any([stage.covers(sources[stage.source]).any(axis=1) for stage in self.stages], axis=0)

    def mix(self, scores: Floats, sources: Mapping[int, Floats]) -> Floats:
        for stage in self.stages:
            scores = stage.mix(scores, sources[stage.source])
        return scores if self.positive is None else both_columns(scores[:, self.positive], self.positive)


def _signal(scores: Floats) -> Floats:
    return logit(np.nan_to_num(scores, nan=0.5).clip(1 - _SUREST, _SUREST))


def _try(
    source: int, own: Floats, outside: Floats, targets: Floats, folds: np.ndarray
) -> tuple[Trial, Stage | None]:
    known = ~np.isnan(outside) & ~np.isnan(targets)
    rows, columns = known.any(axis=1), known.any(axis=0)
    trial = Trial(int(rows.sum()), int((targets[known] == 1).sum()), int((targets[known] == 0).sum()))
    if not trial.is_telling:
        return trial, None
    is_pooled = columns.sum() > _MOST_WEIGHED_APART
    # Either one column for all labels, or one for each.
    cells = _pooled(known, own, outside) if is_pooled else np.ix_(rows, columns)
    signals = [logit(own[cells]), _signal(outside[cells])]
    weights = known[cells].astype(np.float32)
    fitted = fit_combination(signals, targets[cells], weights, (_OWN, _SOURCE, _INTERCEPT))
    gains = _gains(signals, targets[cells], weights, folds[cells[0]])
    # A source that is reliably wrong could be turned round, but nobody would trust that.
    helpful = (fitted[:, 1] > 0) & (gains > -_MOST_LOST)
    trial = trial._replace(gain=float(gains[fitted[:, 1] > 0].sum()))
    if trial.gain <= LEAST_GAIN or not helpful.any():
        return trial, None
    coefficients = np.zeros((len(columns), 3), np.float32)
    used = np.zeros_like(columns)
    weighed = slice(None) if is_pooled else columns
    coefficients[weighed] = fitted
    coefficients[:, 0] = coefficients[:, 0].clip(0)
    used[weighed] = helpful
    return trial, Stage(source, coefficients, used)


def _pooled(known: Flags, own: Floats, outside: Floats) -> tuple[np.ndarray, np.ndarray]:
    """Index the known cells as one column. They are chosen by score alone, which biases no weight."""
    rows, columns = np.nonzero(known)
    likeliest = (np.argsort(-scores[known], kind="stable")[:_MOST_POOLED] for scores in (own, outside))
    kept = np.union1d(*likeliest)
    return rows[kept, None], columns[kept, None]


def _gains(signals: list[Floats], targets: Floats, weights: Floats, folds: np.ndarray) -> np.ndarray:
    """Cross-validate what the source adds to each column.

    The rival is recalibrated on the same answers, or merely refitting would pass for a gain.
    """
    gains = np.zeros(targets.shape[1])
    for fold in range(FOLDS):
        tested = weights * (folds == fold)
        for sign, priors in ((1, (_OWN, _INTERCEPT)), (-1, (_OWN, _SOURCE, _INTERCEPT))):
            inputs = signals[: len(priors) - 1]
            fitted = fit_combination(inputs, targets, weights - tested, priors)
            gains += sign * (tested * log_loss(combine(inputs, fitted), targets)).sum(axis=0)
    return gains
