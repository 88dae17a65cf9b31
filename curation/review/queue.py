"""Which item a curator gets next."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from classifiers.selection import source_of_turn
from curation.accounts.models import User
from curation.library.locking import writing
from curation.library.models import UNRANKED, Collection, Item
from curation.library.selectors import open_items
from curation.review.leases import hold, is_held_by_another
from curation.review.models import Lease, Pick
from curation.web.errors import Conflict, Refused


def take_next(collection: Collection, user: User, *, skipped: bool = False) -> Lease | None:
    """Asking again before deciding gives the same item. With `skipped`, those put aside follow the rest."""
    with writing(collection) as collection:
        for item in collection.items.filter(held_by=user):
            if item.state == Item.State.OPEN:
                return hold(item, user)
        collection.turns += 1
        collection.save(update_fields=["turns"])
        for pick, candidates in _candidates(collection):
            if first := available_to(user, candidates).first():
                unranked = pick == Pick.RANKED and first.rank == UNRANKED
                return hold(first, user, Pick.RANDOM if unranked else pick)
        if skipped and (lease := _skips(collection, user).first()):
            return hold(find_item(collection, lease.item_id), user)
        return None


def take_item(collection: Collection, user: User, item_id: int) -> Lease:
    """Opens an item that the curator picked, in any state."""
    with writing(collection) as collection:
        item = find_item(collection, item_id)
        if is_held_by_another(item, user):
            raise Conflict("Someone else is reviewing this item just now.")
        return hold(item, user, Pick.CHOSEN)


def find_item(collection: Collection, item_id: int) -> Item:
    item = collection.items.filter(pk=item_id).first()
    if item is None:
        raise Refused(f"This collection has no item {item_id}.", field="item")
    return item


def waiting_counts(collection: Collection, user: User) -> dict[str, int]:
    """Open items that the queue would not give this curator just now."""
    held = collection.items.filter(
        held_by__isnull=False, held_until__gt=timezone.now(), state=Item.State.OPEN
    )
    return {
        "held_by_others": held.exclude(held_by=user).count(),
        "skipped": _skips(collection, user).count(),
    }


def _candidates(collection: Collection) -> list[tuple[Pick, QuerySet[Item]]]:
    """This turn's source of items, then the one to fall back on."""
    audit = Pick.AUDIT, open_items(collection, audit=True).order_by("draw")
    ordinary = open_items(collection, audit=False)
    source = source_of_turn(collection.turns, collection.audit_share)
    if source == "random":
        return [(Pick.RANDOM, ordinary.order_by("draw")), audit]
    ranked = Pick.RANKED, ordinary.order_by("rank", "draw")
    return [audit, ranked] if source == "audit" else [ranked, audit]


def available_to(user: User, items: QuerySet[Item]) -> QuerySet[Item]:
    return items.filter(is_free() | Q(held_by=user)).exclude(_skipped_by(user))


def is_free() -> Q:
    return Q(held_until=None) | Q(held_until__lte=timezone.now())


def _skipped_by(user: User) -> Exists:
    return Exists(Lease.objects.filter(item=OuterRef("pk"), user=user, skipped_at__isnull=False))


def _skips(collection: Collection, user: User) -> QuerySet[Lease]:
    """Those that are still open and free, oldest first. A join would scan the collection instead."""
    available = collection.items.filter(is_free(), pk=OuterRef("item"), state=Item.State.OPEN)
    return Lease.objects.filter(Exists(available), user=user, skipped_at__isnull=False).order_by("skipped_at")


def set_ranking(collection: Collection, item_ids: list[int]) -> None:
    """Puts these items at the head of the queue, in this order. The rest follow in random order."""
    with writing(collection):
        ranked = collection.items.filter(state__in=Item.State.values, audit__in=[False], rank__lt=UNRANKED)
        ranked.update(rank=UNRANKED)
        Item.objects.bulk_update([Item(pk=pk, rank=rank) for rank, pk in enumerate(item_ids)], ["rank"])
