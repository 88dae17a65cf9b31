"""Precision, recall, F1 and calibration. A NaN target was not judged, and counts for nothing."""

from typing import Any

import numpy as np

from classifiers.calibration import Numbers
from classifiers.data import Floats
from classifiers.model import Flags

_DRAWS = 2000
_DRAWS_AT_ONCE = 250
_FIGURES = ("precision", "recall", "f1")


def evaluate(labels: list[str], targets: Floats, chosen: Flags, *, intervals: bool = False) -> dict[str, Any]:
    """Macro figures average the labels that occur or were chosen; the F1 of any other is undefined."""
    targets, chosen = np.reshape(targets, (-1, len(labels))), np.reshape(chosen, (-1, len(labels))) != 0
    rows = ~np.isnan(targets).all(axis=1)
    targets, chosen = targets[rows], chosen[rows]
    # Documents by (hit, false alarm, miss) by labels.
    outcomes = np.stack([chosen & (targets == 1), chosen & (targets == 0), ~chosen & (targets == 1)], axis=1)
    counts = outcomes.sum(axis=0)
    by_label = _figures(*counts)
    active = counts.any(axis=0)
    result: dict[str, Any] = {
        "count": len(targets),
        "micro": _named(_figures(*counts.sum(axis=1))),
        "macro": _named(_ratio(by_label[:, active].sum(axis=1), active.sum())),
        "instance": _named(_instance_figures(outcomes.sum(axis=2))),
        "per_label": {
            name: {**_named(by_label[:, column]), "support": int(counts[0, column] + counts[2, column])}
            for column, name in enumerate(labels)
        },
    }
    if intervals:
        _add_intervals(result, outcomes, active)
    return result


def calibration_error(targets: Floats, scores: Floats, bins: int = 10) -> float:
    """Expected calibration error over all judged pairs of document and label, in bins of equal width."""
    judged = ~np.isnan(targets)
    places = np.minimum((scores[judged] * bins).astype(int), bins - 1)
    gaps = np.bincount(places, weights=(scores - targets)[judged], minlength=bins)
    return float(_ratio(np.abs(gaps).sum(), judged.sum()))


def _ratio(part: Any, whole: Any) -> Numbers:
    return np.asarray(part / np.where(whole > 0, whole, 1), dtype=np.float64)


def _f1(hits: Any, errors: Any) -> Numbers:
    return _ratio(2 * hits, 2 * hits + errors)


def _figures(hits: Any, false_alarms: Any, misses: Any) -> Numbers:
    precision, recall = _ratio(hits, hits + false_alarms), _ratio(hits, hits + misses)
    return np.array([precision, recall, _f1(hits, false_alarms + misses)])


def _instance_figures(counts: Any) -> Numbers:
    """As BioCreative VII scores it: F1 is the harmonic mean of the mean precision and the mean recall."""
    # Choosing nothing where nothing applies is a perfect answer.
    by_document = np.where(counts.any(axis=1), _figures(*counts.T)[:2], 1)
    precision, recall = _ratio(by_document.sum(axis=1), len(counts))
    return np.array([precision, recall, _ratio(2 * precision * recall, precision + recall)])


def _named(figures: Numbers) -> dict[str, float]:
    return dict(zip(_FIGURES, figures.tolist(), strict=True))


def _add_intervals(result: dict[str, Any], outcomes: Flags, active: Flags) -> None:
    """A Bayesian bootstrap of the documents, with one unseen error for the low end and one hit for the high.

    The plain bootstrap gives [1, 1] for three right answers. For one label, this equals Clopper-Pearson.
    """
    random = np.random.default_rng(0)
    count = len(active)
    by_document = np.hstack([outcomes[:, 0], outcomes[:, 1] | outcomes[:, 2]])
    # Documents with the same outcomes share one draw.
    patterns, repeats = np.unique(np.packbits(by_document, axis=1), axis=0, return_counts=True)
    unpacked = np.unpackbits(patterns, axis=1, count=2 * count).astype(np.float64)
    draws = np.vstack(
        [
            random.standard_gamma(repeats, size=(_DRAWS_AT_ONCE, len(repeats))) @ unpacked
            for _ in range(_DRAWS // _DRAWS_AT_ONCE)
        ]
    )
    hits, errors = draws[:, :count], draws[:, count:]

    def bounds(hits: Numbers, errors: Numbers) -> Numbers:
        unseen = random.standard_exponential(hits.shape)
        return np.array([_f1(hits, errors + unseen), _f1(hits + unseen, errors)])

    def interval(drawn: Numbers) -> list[float]:
        return [float(np.quantile(drawn[0], 0.025)), float(np.quantile(drawn[1], 0.975))]

    by_label = bounds(hits, errors)
    result["micro"]["f1_interval"] = interval(bounds(hits.sum(axis=1), errors.sum(axis=1)))
    result["macro"]["f1_interval"] = interval(by_label[..., active if active.any() else ~active].mean(axis=2))
    for column, figures in enumerate(result["per_label"].values()):
        figures["f1_interval"] = interval(by_label[..., column])
