"""Which item a curator gets next."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from classifiers.selection import source_of_turn
from curation.accounts.models import User
from curation.library.locking import writing
from curation.library.models import UNRANKED, Collection, Item
from curation.library.selectors import open_items
from curation.review.final_labels import ONE_PERSONS, standing_decisions
from curation.review.leases import hold, hold_too, is_held_by_another, release_all
from curation.review.models import Decision, Lease, Pick
from curation.web.errors import Conflict, Refused


def take_next(
    collection: Collection, user: User, *, skipped: bool = False, after: int | None = None
) -> Lease | None:
    """Asking again before deciding gives the same item. With `skipped`, those put aside follow the rest.

    With `after`, they keep that item, and get the one to follow it.
    """
    with writing(collection) as collection:
        held = sorted(collection.items.filter(held_by=user), key=lambda item: (item.held_until, item.pk))
        if after and after not in [item.pk for item in held]:
            raise Conflict("You no longer hold that item.", field="after")
        in_hand = (item for item in held if item.pk != after and _is_unanswered(item, user))
        item, pick = next(in_hand, None), Pick.CHOSEN
        if item is None:
            item, pick = _choose(collection, user, skipped, [item.pk for item in held])
        if held and not after:
            release_all(collection, user)
        return hold_too([item], user, pick)[0] if item else None


def _is_unanswered(item: Item, user: User) -> bool:
    if item.state == Item.State.AWAITING:
        return not _answers_of(user).filter(item=item).exists()
    return item.state == Item.State.OPEN


def _choose(collection: Collection, user: User, skipped: bool, held: list[int]) -> tuple[Item | None, Pick]:
    for pick, candidates in _candidates(collection, user):
        if first := available_to(user, candidates.exclude(pk__in=held) if held else candidates).first():
            first.collection = collection
            return first, Pick.RANDOM if pick == Pick.RANKED and first.rank == UNRANKED else pick
    lease = _skips(collection, user).first() if skipped else None
    return (find_item(collection, lease.item_id) if lease else None), Pick.CHOSEN


def take_item(collection: Collection, user: User, item_id: int) -> Lease:
    """Opens an item that the curator picked, in any state."""
    with writing(collection) as collection:
        item = find_item(collection, item_id)
        edits_own_answer = item.state == Item.State.AWAITING and not _is_unanswered(item, user)
        if is_held_by_another(item, user) and not edits_own_answer:
            raise Conflict("Someone else is reviewing this item just now.")
        return hold(item, user, Pick.CHOSEN)


def find_item(collection: Collection, item_id: int) -> Item:
    item = collection.items.filter(pk=item_id).first()
    if item is None:
        raise Refused(f"This collection has no item {item_id}.", field="item")
    return item


def waiting_counts(collection: Collection, user: User) -> dict[str, int]:
    """Unfinished items that the queue would not give this curator just now."""
    held = collection.items.filter(held_by__isnull=False, held_until__gt=timezone.now()).exclude(held_by=user)
    awaiting = collection.items.filter(state=Item.State.AWAITING)
    return {
        "held_by_others": held.filter(state__in=Item.SEALED).exclude(answered_by(user)).count(),
        "skipped": _skips(collection, user).count(),
        "answered": awaiting.filter(answered_by(user)).count(),
    }


def _candidates(collection: Collection, user: User) -> Iterator[tuple[Pick, QuerySet[Item]]]:
    """What awaits another answer, then this turn's source of items, then the one to fall back on."""
    if collection.overlap_share:
        yield Pick.OVERLAP, awaiting_for(collection, user)
    collection.turns += 1
    collection.save(update_fields=["turns"])
    source = Pick(source_of_turn(collection.turns, collection.audit_share))
    for pick in (source, Pick.RANKED if source == Pick.AUDIT else Pick.AUDIT):
        order = ("rank", "draw") if pick == Pick.RANKED else ("draw",)
        yield pick, open_items(collection, audit=pick == Pick.AUDIT).order_by(*order)


def awaiting_for(collection: Collection, user: User) -> QuerySet[Item]:
    awaiting = collection.items.filter(state=Item.State.AWAITING).exclude(answered_by(user))
    return awaiting.order_by("audit", "draw")


def answered_by(user: User) -> Exists:
    return Exists(_answers_of(user).filter(item=OuterRef("pk")))


def _answers_of(user: User) -> QuerySet[Decision]:
    return standing_decisions().filter(user=user, how__in=ONE_PERSONS)


def available_to(user: User, items: QuerySet[Item]) -> QuerySet[Item]:
    return items.filter(is_free() | Q(held_by=user)).exclude(_skipped_by(user))


def is_free() -> Q:
    return Q(held_until=None) | Q(held_until__lte=timezone.now())


def _skipped_by(user: User) -> Exists:
    return Exists(Lease.objects.filter(item=OuterRef("pk"), user=user, skipped_at__isnull=False))


def _skips(collection: Collection, user: User) -> QuerySet[Lease]:
    """Those that are still unfinished and free, oldest first. A join would scan the collection instead."""
    available = collection.items.filter(is_free(), pk=OuterRef("item"), state__in=Item.SEALED)
    available = available.exclude(answered_by(user))
    return Lease.objects.filter(Exists(available), user=user, skipped_at__isnull=False).order_by("skipped_at")


def set_ranking(collection: Collection, item_ids: list[int]) -> None:
    """Puts these items at the head of the queue, in this order. The rest follow in random order."""
    with writing(collection):
        ranked = collection.items.filter(state__in=Item.State.values, audit__in=[False], rank__lt=UNRANKED)
        ranked.update(rank=UNRANKED)
        Item.objects.bulk_update([Item(pk=pk, rank=rank) for rank, pk in enumerate(item_ids)], ["rank"])
