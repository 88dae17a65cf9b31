"""The audits that may speak for or against a promise."""

from typing import NamedTuple

from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from curation.learning.models import Automation, Policy
from curation.learning.quality import before_frontier, reached_in_order, untried_audits
from curation.library.models import Collection, How, Item
from curation.library.selectors import items_of
from curation.review.models import Decision

AUDITS_OF_ARRIVALS = 30


class Answer(NamedTuple):
    item: Item
    first: int  # The decision with which someone first answered or skipped it.
    labels: list[int] | None  # None where there is no answer to trust, which counts as an error.


def spent_until(collection: Collection, promise: float) -> int:
    """Audits are spent by choosing a model, by a pause, and by a test, unless it refused more than this."""
    tested = collection.automations.exclude(state=Automation.State.REFUSED, promise__gt=promise)
    ends = tested.aggregate(tested=Max("tested_until"), paused=Max("paused_at"))
    return max(Policy.of(collection).chosen_until, ends["tested"] or 0, ends["paused"] or 0)


def usable_audits(collection: Collection, promise: float) -> int:
    return (
        _attempts(collection, spent_until(collection, promise), fresh=False).values("item").distinct().count()
    )


def audits_awaited(automation: Automation) -> int:
    """Later arrivals may be on another subject, so some of their own audits come first."""
    collection, later = automation.collection, Q(pk__gt=automation.covered_until)
    untried = untried_audits(collection).filter(later).count()
    tried = (
        items_of(collection, audit=True)
        .filter(later, Exists(Decision.objects.filter(item=OuterRef("pk"), how=How.BLIND)))
        .count()
    )
    return min(untried, max(AUDITS_OF_ARRIVALS - tried, 0))


def answers_after(
    collection: Collection, decision_id: int, label_ids: list[int], *, fresh: bool
) -> list[Answer]:
    """In the order in which they were given."""
    attempts = (
        _attempts(collection, decision_id, fresh=fresh)
        .order_by("pk")
        .only("item", "action", "labels", "judged")
    )
    first: dict[int, int] = {}
    blind: dict[int, Decision] = {}
    for decision in attempts:
        first.setdefault(decision.item_id, decision.pk)
        if decision.action == Decision.Action.LABEL:
            blind.setdefault(decision.item_id, decision)
    items = collection.items.select_related("pinned_score").in_bulk(first)
    return [
        Answer(items[pk], place, _trusted(items[pk], blind.get(pk), label_ids)) for pk, place in first.items()
    ]


def _attempts(collection: Collection, after: int, *, fresh: bool) -> QuerySet[Decision]:
    """Blind answers and skips, on audit items that had neither before.

    A certificate's must be a sample of all that the collection now holds, its latest import included.
    """
    drawn = reached_in_order(collection) if fresh else before_frontier(collection)
    blind = collection.decisions.filter(item__audit=True, how=How.BLIND, undone_by=None)
    blind = blind.exclude(action=Decision.Action.UNDO)
    earlier = blind.filter(pk__lte=after).values("item")
    return blind.filter(drawn, pk__gt=after).exclude(item__in=earlier)


def _trusted(item: Item, blind: Decision | None, label_ids: list[int]) -> list[int] | None:
    answer = item if item.decided_by == How.ADJUDICATED else blind
    has_no_labels = item.state in (Item.State.DISPUTED, Item.State.OUT_OF_SCOPE)
    if answer is None or has_no_labels or not set(label_ids) <= set(answer.judged):
        return None
    return [label for label in answer.labels if label in label_ids]  # It may have a retired one.
