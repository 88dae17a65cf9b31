"""Measuring a model on audit items, which it was never trained on and nobody saw suggestions for."""

from collections.abc import Sequence
from typing import Any

from classifiers.metrics import evaluate
from classifiers.model import Flags
from curation.learning.examples import for_models, targets_of
from curation.library.models import Collection, How, Item
from curation.library.selectors import items_of

MAX_AUDITS = 2000  # Of each source. They are taken in hash order, so they stay a random sample.

# Figures from imported labels stand apart: nobody here knows how those were made.
SOURCES: dict[str, list[str]] = {"curators": [How.BLIND, How.ADJUDICATED], "imported": [How.IMPORTED]}


def audited_items(collection: Collection) -> list[Item]:
    decided = items_of(collection, audit=True).filter(state=Item.State.DECIDED).order_by("draw")
    decided = for_models(decided).select_related("deep_score")
    return [item for hows in SOURCES.values() for item in decided.filter(decided_by__in=hows)[:MAX_AUDITS]]


def measure(audits: Sequence[Item], label_ids: list[int], names: list[str], chosen: Flags) -> dict[str, Any]:
    """By source of the labels, for each source that has any."""
    targets = targets_of(audits, label_ids)
    metrics = {}
    for source, hows in SOURCES.items():
        if rows := [row for row, item in enumerate(audits) if item.decided_by in hows]:
            figures = evaluate(names, targets[rows], chosen[rows], intervals=True)
            metrics[source] = figures
    return metrics
