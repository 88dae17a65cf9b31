"""Shares with 95% intervals, where the rows of one group are not independent. Numpy only."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifiers.data import Floats
from classifiers.evaluation.calibration import Numbers

_DRAWS = 1000
_EXPONENTIAL = -np.log((np.arange(_DRAWS) + 0.5) / _DRAWS)  # Its quantiles are steadier than draws.
_WIDEST_COMPARED = 300  # Wider rows are seldom equal, and slow to compare.
_Z = 1.96
UNKNOWN = np.array([[0.0], [1.0]])  # A drawn share that may be anything.


def sum_by_group(counts: NDArray[Any], groups: NDArray[Any]) -> NDArray[np.int64]:
    """Sums the rows of each group, in the groups' sorted order."""
    order = np.argsort(groups, kind="stable")
    starts = np.unique(groups[order], return_index=True)[1]
    return np.add.reduceat(counts[order], starts, dtype=np.int64)


def resample(counts: NDArray[Any], random: np.random.Generator, draws: int) -> Numbers:
    """Draws the totals of the rows by Bayesian bootstrap. Equal rows share one random weight."""
    patterns, repeats = counts, np.ones(len(counts), np.int64)
    if counts.shape[1] <= _WIDEST_COMPARED:
        patterns, repeats = np.unique(counts, axis=0, return_counts=True)
    weights = random.standard_gamma(repeats, size=(draws, len(repeats)))
    return weights.astype(np.float32) @ patterns.astype(np.float32)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Bootstrap:
    """A Bayesian bootstrap, for figures that are worked out from several shares.

    A drawn figure is an array with a low row and a high row, in which the first column is the observed value
    and the others are draws. Sums and products of drawn figures are drawn figures.
    """

    def __init__(self) -> None:
        self._random = np.random.default_rng(0)

    def totals(self, counts: list[NDArray[Any]], groups: NDArray[Any]) -> Numbers:
        """A row of draws for each of `counts`."""
        places = np.unique(groups, return_inverse=True)[1]
        sums = np.column_stack([np.bincount(places, count) for count in counts])
        return np.vstack([sums.sum(axis=0), resample(sums, self._random, _DRAWS)]).T

    def share(self, part: Numbers, whole: Numbers) -> Numbers:
        """Divides drawn counts into a drawn share.

        One unseen failure lowers the low row and one unseen success lifts the high, as Clopper-Pearson.
        """
        unseen = np.append(0.0, self._random.permutation(_EXPONENTIAL))
        return (part + UNKNOWN * unseen) / (whole + unseen)


def estimate(drawn: Numbers) -> Estimate:
    low = np.quantile(drawn[0, 1:], 0.025)
    high = np.quantile(drawn[1, 1:], 0.975)
    return Estimate(float(drawn[0, 0]), float(low), float(high))


def frequencies(targets: Floats, groups: NDArray[Any]) -> list[Estimate | None]:
    """Estimate how often each column is 1, NaN aside. Wilson's interval is widened where groups are alike."""
    yes = sum_by_group(targets == 1, groups)
    judged = sum_by_group(~np.isnan(targets), groups)
    total = np.maximum(judged.sum(axis=0), 1)
    share = yes.sum(axis=0) / total
    spread = ((yes - share * judged) ** 2).sum(axis=0)
    if_independent = total * share * (1 - share)
    size = total / np.maximum(spread / np.maximum(if_independent, 1e-9), 1)
    centre = (share * size + _Z**2 / 2) / (size + _Z**2)
    reach = _Z * np.sqrt(size * share * (1 - share) + _Z**2 / 4) / (size + _Z**2)
    rows = np.column_stack([share, centre - reach, centre + reach]).clip(0, 1).tolist()
    return [Estimate(*row) if count else None for row, count in zip(rows, judged.sum(axis=0), strict=True)]
