"""A curator's hold on items, and the record of what they were shown."""

from collections.abc import Container, Sequence
from datetime import timedelta
from functools import lru_cache

from django.db.models import QuerySet
from django.utils import timezone

from curation.accounts.models import User
from curation.library.access import has_role
from curation.library.bulk import insert, upsert
from curation.library.label_sets import LabelSet
from curation.library.locking import end_holds
from curation.library.models import Collection, How, Item, Role
from curation.review.blindness import note_what_is_shown, shows_verdicts
from curation.review.decisions.final_labels import BY_A_CURATOR, decisions_by_item
from curation.review.models import Decision, Lease, Pick
from curation.review.queue.explaining import explain_suggestion

HOLD = timedelta(minutes=15)
LEASE_ON = "SELECT * FROM review_lease WHERE item_id = %s AND user_id = %s"
_label_set = lru_cache(maxsize=16)(LabelSet.of)  # Or each lease would sort thousands of ids.


def hold(item: Item, user: User, pick: Pick = Pick.CHOSEN) -> Lease:
    return hold_all([item], user, pick)[0]


def hold_to_rule_on(item: Item, user: User) -> Lease:
    """Give a reviewer a disputed item, even one that they had a part in."""
    lease = hold(item, user)
    Item.objects.filter(pk=item.pk).update(held_by=user, held_until=lease.served_at + HOLD)
    return lease


def hold_all(items: Sequence[Item], user: User, pick: str, prompted: Container[int] = ()) -> list[Lease]:
    """Gives the curator these items in place of any others."""
    release_all(items[0].collection, user)
    return hold_more(items, user, pick, prompted)


def hold_more(items: Sequence[Item], user: User, pick: str, prompted: Container[int] = ()) -> list[Lease]:
    """Give the curator these items beside any others. `prompted` have an earlier verdict on show."""
    now = timezone.now()
    collection = items[0].collection
    earlier = leases_on(items, user)
    standing = decisions_by_item(filter(shows_verdicts, items))
    contested = {item.pk for item in items if _needs_adjudication(item, standing[item.pk], user)}
    adjudicates = bool(contested) and has_role(user, collection, Role.REVIEWER)

    def is_theirs_to_hold(item: Item) -> bool:
        if is_held_by_another(item, user):
            return False
        if item.state == Item.State.DISPUTED:  # Nobody else may keep it from the reviewers.
            return adjudicates and not _has_answered(user, standing[item.pk])
        # A document's decided sentences stay free, so that whoever signs it can correct them.
        return len(items) == 1 or item.state != Item.State.DECIDED

    theirs = [item.pk for item in items if is_theirs_to_hold(item)]
    Item.objects.filter(pk__in=theirs).update(held_by=user, held_until=now + HOLD)
    labels = collection.label_snapshot()
    offered = _label_set(labels.offered)
    leases = [earlier.get(item.pk) or Lease(user=user, pick=pick) for item in items]
    for item, lease in zip(items, leases, strict=True):
        lease.item = item
        lease.revision = item.revision
        lease.served_at = now
        lease.skipped_at = lease.outdated_text = None
        lease.snapshot = labels
        lease.offered = offered
        if lease.pick == Pick.CHOSEN:  # The queue may draw what a grid showed.
            lease.pick = pick
        lease.adjudicating = adjudicates and item.pk in contested
        note_what_is_shown(lease, standing[item.pk], with_earlier_verdict=item.pk in prompted)
        lease.evidence = {}
        if len(items) == 1:  # The grid and a document find evidence for themselves.
            explain_suggestion(lease)
    upsert(list(earlier.values()))
    insert([lease for lease in leases if lease.pk is None])
    return leases


def release_all(collection: Collection, user: User) -> None:
    end_holds(held_items(collection, user))


def release(collection: Collection, items: Sequence[Item], user: User) -> None:
    """End the curator's hold on these items, and restart the time of those that they still hold.

    Those are a document's other sentences, or the next article.
    """
    now = timezone.now()
    ids = [item.pk for item in items]
    end_holds(Item.objects.filter(pk__in=ids, held_by=user.pk))
    still_held = held_items(collection, user)
    if still_held.update(held_until=now + HOLD):
        Lease.objects.filter(user=user, item__in=still_held).update(served_at=now)


def free_for_reviewers(items: Sequence[Item]) -> None:
    """Ends any hold on those of the items that have just become disputed."""
    if held := [item.pk for item in items if item.state == Item.State.DISPUTED and item.held_by_id]:
        end_holds(Item.objects.filter(pk__in=held))


def leases_on(items: Sequence[Item], user: User) -> dict[int, Lease]:
    if len(items) == 1:  # Quicker than having Django build the query.
        return {lease.item_id: lease for lease in Lease.objects.raw(LEASE_ON, [items[0].pk, user.pk])}
    leases = Lease.objects.filter(item__in=[item.pk for item in items], user=user.pk)
    return {lease.item_id: lease for lease in leases}


def held_items(collection: Collection, user: User) -> QuerySet[Item]:
    return Item.objects.filter(collection=collection.pk, held_by=user.pk)


def is_held_by_another(item: Item, user: User) -> bool:
    is_held = item.held_until is not None and item.held_until > timezone.now()
    return is_held and item.held_by_id not in (None, user.pk)


def _has_answered(user: User, standing: Sequence[Decision]) -> bool:
    return any(each.user_id == user.pk and each.how in BY_A_CURATOR for each in standing)


def _needs_adjudication(item: Item, standing: Sequence[Decision], user: User) -> bool:
    """Whether a reviewer would overrule another person. Any answer outranks imported and bulk labels."""
    if item.state == Item.State.DISPUTED or item.decided_by == How.ADJUDICATED:
        return True
    by_a_peer = any(each.user_id != user.pk and each.how in BY_A_CURATOR for each in standing)
    return by_a_peer and (item.decided_by in BY_A_CURATOR or item.state == Item.State.OUT_OF_SCOPE)
