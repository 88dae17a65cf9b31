"""A curator's hold on items, and the record of what they were shown."""

from collections.abc import Collection as Many
from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from curation.accounts.models import User
from curation.library.access import has_role
from curation.library.bulk import insert, upsert
from curation.library.models import How, Item, Role
from curation.review.final_labels import standing_decisions
from curation.review.models import Lease, Pick
from curation.review.suggestions import current_suggestion, snapshot

HOLD = timedelta(minutes=15)


def hold(item: Item, user: User, pick: Pick = Pick.CHOSEN) -> Lease:
    return hold_all([item], user, pick)[0]


def hold_all(items: Sequence[Item], user: User, pick: str, prompted: Many[int] = ()) -> list[Lease]:
    """Gives the curator these items in place of any others. `prompted` have an earlier verdict on show."""
    now, collection, ids = timezone.now(), items[0].collection, [item.pk for item in items]
    collection.items.filter(held_by=user).update(held_by=None, held_until=None)
    # A document's decided sentences stay free, so that whoever signs it can correct them.
    held = [item.pk for item in items if len(items) == 1 or item.state != Item.State.DECIDED]
    Item.objects.filter(pk__in=held).update(held_by=user, held_until=now + HOLD)
    earlier = {lease.item_id: lease for lease in Lease.objects.filter(item__in=ids, user=user)}
    by_others = labelled_by_others(items, user)
    contested = {item.pk for item in items if _needs_adjudication(item, item.pk in by_others)}
    adjudicates = bool(contested) and has_role(user, collection, Role.REVIEWER)
    leases = [earlier.get(item.pk) or Lease(user=user, pick=pick) for item in items]
    for item, lease in zip(items, leases, strict=True):
        lease.item, lease.revision, lease.served_at, lease.skipped_at = item, item.revision, now, None
        suggestion = current_suggestion(item) if item.state == Item.State.OPEN or item.field else None
        lease.shown = snapshot(suggestion) if suggestion else None
        lease.helped |= bool(suggestion) or item.pk in by_others or item.pk in prompted
        lease.adjudicating = adjudicates and item.pk in contested
    upsert(list(earlier.values()))
    insert([lease for lease in leases if lease.pk is None])
    return leases


def release(items: Sequence[Item], user: User) -> None:
    held = Item.objects.filter(held_by=user, collection=items[0].collection_id)
    held.filter(pk__in=[item.pk for item in items]).update(held_by=None, held_until=None)
    if items[0].field:  # They are still at work on the document, and its next sentence's time starts now.
        now = timezone.now()
        Lease.objects.filter(user=user, item__in=held).update(served_at=now)
        held.update(held_until=now + HOLD)


def is_held_by_another(item: Item, user: User) -> bool:
    return item.held_by_id not in (None, user.pk) and bool(
        item.held_until and item.held_until > timezone.now()
    )


def labelled_by_others(items: Sequence[Item], user: User) -> set[int]:
    """Once an item has labels, any member can look up its history."""
    labelled = [item.pk for item in items if item.state != Item.State.OPEN or item.judged]
    return set(
        standing_decisions().filter(item__in=labelled).exclude(user=user).values_list("item", flat=True)
    )


def _needs_adjudication(item: Item, by_others: bool) -> bool:
    if item.state == Item.State.DISPUTED or item.decided_by == How.ADJUDICATED:
        return True
    return by_others and item.decided_by in (How.BLIND, How.ASSISTED)
