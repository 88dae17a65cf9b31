"""Measuring a model on audit items, which it was never trained on and nobody saw suggestions for."""

from typing import Any

from django.db.models import Q, QuerySet

from classifiers.metrics import evaluate
from classifiers.model import Flags
from curation.learning.examples import for_models, targets_of
from curation.library.models import Collection, How, Item
from curation.library.selectors import open_items
from curation.review.final_labels import standing_decisions
from curation.review.models import Decision, Pick

MAX_AUDITS = 2000  # Of each source. They are taken in hash order, so they stay a random sample.


class Audits:
    """The audit items that have an answer, from curators or from imports. The two are never pooled."""

    def __init__(self, collection: Collection) -> None:
        decisions = standing_decisions().filter(collection=collection, item__audit=True)
        # One that a curator picked out counts only once the random order has reached it.
        frontier = open_items(collection, audit=True).order_by("draw").values_list("draw", flat=True).first()
        drawn = Q(pick=Pick.AUDIT) | Q(item__draw__lt=1 if frontier is None else frontier)
        blind, imported = (
            _latest(decisions.filter(drawn, how=How.BLIND)),
            _latest(decisions.filter(how=How.IMPORTED)),
        )
        found = for_models(
            collection, Item.objects.filter(pk__in=blind.keys() | imported.keys())
        ).select_related("deep_score")
        self.items = list(found)
        # A later, assisted opinion neither replaces an answer nor takes the item out of the sample.
        overruled = {
            item.pk: item for item in self.items if item.pk in blind and item.decided_by == How.ADJUDICATED
        }
        self._answers: dict[str, dict[int, Any]] = {"curators": blind | overruled, "imported": imported}

    def measure(self, label_ids: list[int], names: list[str], chosen: Flags) -> dict[str, Any]:
        """By source, for each that has any. `chosen` has a row for each of `items`."""
        metrics = {}
        for source, answers in self._answers.items():
            if rows := [row for row, item in enumerate(self.items) if item.pk in answers]:
                targets = targets_of([answers[self.items[row].pk] for row in rows], label_ids)
                metrics[source] = evaluate(names, targets, chosen[rows], intervals=True)
        return metrics


def _latest(decisions: QuerySet[Decision]) -> dict[int, Decision]:
    sample = decisions.order_by("item__draw", "-pk").only("item", "labels", "judged")[:MAX_AUDITS]
    return {decision.item_id: decision for decision in list(sample)[::-1]}
