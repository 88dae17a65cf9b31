"""The audits that may speak for or against a promise."""

from typing import NamedTuple

from django.db.models import Max, QuerySet

from curation.learning.models import Automation, Policy
from curation.learning.quality import reached_in_order
from curation.library.models import Collection, How, Item
from curation.review.models import Decision


class Answer(NamedTuple):
    item: Item
    first: int  # The decision with which someone first answered or skipped it.
    labels: list[int] | None  # None where there is no answer to trust, which counts as an error.


def spent_until(collection: Collection, promise: float) -> int:
    """Audits that helped to choose a model are spent. So are those that turned down or paused a promise."""
    failed = collection.automations.filter(state=Automation.State.REFUSED, promise__lte=promise)
    return max(
        Policy.of(collection).chosen_until,
        failed.aggregate(last=Max("tested_until"))["last"] or 0,
        collection.automations.aggregate(last=Max("paused_at"))["last"] or 0,
    )


def usable_audits(collection: Collection, promise: float) -> int:
    return _attempts(collection, spent_until(collection, promise)).values("item").distinct().count()


def answers_after(collection: Collection, decision_id: int, label_ids: list[int]) -> list[Answer]:
    """In the order in which they were given."""
    attempts = _attempts(collection, decision_id).order_by("pk").only("item", "action", "labels", "judged")
    first: dict[int, int] = {}
    blind: dict[int, Decision] = {}
    for decision in attempts:
        first.setdefault(decision.item_id, decision.pk)
        if decision.action == Decision.Action.LABEL:
            blind[decision.item_id] = decision
    items = collection.items.select_related("pinned_score").in_bulk(first)
    return [
        Answer(items[pk], place, _trusted(items[pk], blind.get(pk), label_ids)) for pk, place in first.items()
    ]


def _attempts(collection: Collection, after: int) -> QuerySet[Decision]:
    """Blind answers and skips, on audit items that had neither before."""
    blind = collection.decisions.filter(item__audit=True, how=How.BLIND, undone_by=None)
    blind = blind.exclude(action=Decision.Action.UNDO)
    earlier = blind.filter(pk__lte=after).values("item")
    return blind.filter(reached_in_order(collection), pk__gt=after).exclude(item__in=earlier)


def _trusted(item: Item, blind: Decision | None, label_ids: list[int]) -> list[int] | None:
    answer = item if item.decided_by == How.ADJUDICATED else blind
    if answer is None or item.state == Item.State.DISPUTED or not set(label_ids) <= set(answer.judged):
        return None
    return answer.labels
