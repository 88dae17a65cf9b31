"""Precision, recall, F1 and calibration. A NaN target was not judged, and counts for nothing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifiers.data import Flags, Floats
from classifiers.evaluation.calibration import Numbers
from classifiers.evaluation.intervals import resample, sum_by_group

_DRAWS = 2000
_MOST_DRAWN = 400_000  # Draws times labels. With many labels, each one's interval takes fewer draws,
_FEWEST_DRAWS = 200  # but at least these.
_FIGURES = ("precision", "recall", "f1")


def evaluate(
    labels: list[str],
    targets: Floats,
    chosen: Flags,
    *,
    intervals: bool = False,
    groups: NDArray[np.uint64] | None = None,
) -> dict[str, Any]:
    """Computes precision, recall and F1, by label and averaged.

    Macro figures average the labels that occur or were chosen; the F1 of any other is undefined.

    Intervals take the documents that share a group as one draw.
    """
    targets = np.reshape(targets, (-1, len(labels)))
    chosen = np.reshape(chosen, (-1, len(labels))) != 0
    rows = ~np.isnan(targets).all(axis=1)
    targets = targets[rows]
    chosen = chosen[rows]
    outcomes = outcomes_of(targets, chosen)
    counts = outcomes.sum(axis=0)
    by_label = figures(*counts)
    active = counts.any(axis=0)
    result: dict[str, Any] = {
        "count": len(targets),
        "micro": _named(figures(*counts.sum(axis=1))),
        "macro": _named(_ratio(by_label[:, active].sum(axis=1), active.sum())),
        "instance": _named(_instance_figures(outcomes.sum(axis=2))),
        "per_label": {
            name: {**_named(by_label[:, column]), "support": int(counts[0, column] + counts[2, column])}
            for column, name in enumerate(labels)
        },
    }
    if intervals:
        _add_intervals(
            result,
            sum_by_group(outcomes, np.arange(len(outcomes)) if groups is None else groups[rows]),
            active,
        )
    return result


def outcomes_of(targets: Floats, chosen: Flags) -> Flags:
    """Documents by (hit, false alarm, miss) by labels."""
    return np.stack([chosen & (targets == 1), chosen & (targets == 0), ~chosen & (targets == 1)], axis=1)


def calibration_error(targets: Floats, scores: Floats, bins: int = 10) -> float:
    """Expected calibration error over all judged pairs of document and label, in bins of equal width."""
    found = reliability(targets, scores, bins)
    gaps = sum(count * abs(score - frequency) for score, frequency, count in found)
    return float(_ratio(gaps, sum(count for *_, count in found)))


def reliability(targets: Floats, scores: Floats, bins: int = 10) -> list[tuple[float, float, int]]:
    """List the mean score, how often the label applied, and the count, for each bin that has scores."""
    judged = ~np.isnan(targets)
    places = np.minimum((scores[judged] * bins).astype(int), bins - 1)
    sums = (
        np.bincount(places, weights, bins).tolist() for weights in (scores[judged], targets[judged], None)
    )
    return [(score / count, hits / count, count) for score, hits, count in zip(*sums, strict=True) if count]


def _ratio(part: Any, whole: Any) -> Numbers:
    return np.asarray(part / np.where(whole > 0, whole, 1), dtype=np.float64)


def _f1(hits: Any, errors: Any) -> Numbers:
    return _ratio(2 * hits, 2 * hits + errors)


def figures(hits: Any, false_alarms: Any, misses: Any) -> Numbers:
    precision = _ratio(hits, hits + false_alarms)
    recall = _ratio(hits, hits + misses)
    return np.array([precision, recall, _f1(hits, false_alarms + misses)])


def _instance_figures(counts: Any) -> Numbers:
    """Averages precision and recall over documents.

    As BioCreative VII scores it: F1 is the harmonic mean of the mean precision and the mean recall.
    """
    # Choosing nothing where nothing applies is a perfect answer.
    by_document = np.where(counts.any(axis=1), figures(*counts.T)[:2], 1)
    precision, recall = _ratio(by_document.sum(axis=1), len(counts))
    return np.array([precision, recall, _ratio(2 * precision * recall, precision + recall)])


def _named(figures: Numbers) -> dict[str, float]:
    return dict(zip(_FIGURES, figures.tolist(), strict=True))


def _add_intervals(result: dict[str, Any], counts: NDArray[np.int64], active: Flags) -> None:
    """A Bayesian bootstrap, with one unseen error for the low end and one unseen hit for the high.

    The plain bootstrap gives [1, 1] for three right answers. For one label, this equals Clopper-Pearson.
    """
    random = np.random.default_rng(0)
    count = min(max(_MOST_DRAWN // len(active), _FEWEST_DRAWS), _DRAWS)
    draws = resample(counts.reshape(len(counts), 3 * len(active)), random, count).reshape(count, 3, -1)
    totals = draws.sum(axis=2) if count == _DRAWS else resample(counts.sum(axis=2), random, _DRAWS)

    def bounds(hits: Numbers, false_alarms: Numbers, misses: Numbers) -> Numbers:
        """Low and high, by figure, by draw."""
        unseen = random.standard_exponential(hits.shape)
        low = [
            *figures(hits, false_alarms + unseen, misses + unseen)[:2],
            _f1(hits, false_alarms + misses + unseen),
        ]
        return np.array([low, figures(hits + unseen, false_alarms, misses)])

    def ends(drawn: Numbers) -> Numbers:
        return np.stack([np.quantile(drawn[0], 0.025, axis=1), np.quantile(drawn[1], 0.975, axis=1)], axis=-1)

    def named(found: Numbers) -> dict[str, list[float]]:
        return {f"{name}_interval": pair for name, pair in zip(_FIGURES, found.tolist(), strict=True)}

    by_label = bounds(*draws.transpose(1, 0, 2))
    result["micro"] |= named(ends(bounds(*totals.T)))
    result["macro"] |= named(ends(by_label[..., active if active.any() else ~active].mean(axis=3)))
    for entry, found in zip(result["per_label"].values(), ends(by_label).transpose(1, 0, 2), strict=True):
        entry |= named(found)
