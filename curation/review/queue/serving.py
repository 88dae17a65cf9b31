"""Which item a curator gets next."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.db.models.expressions import RawSQL
from django.utils import timezone

from classifiers.active.strategies import source_of_turn
from curation.accounts.models import User
from curation.library.locking import writing
from curation.library.models import UNRANKED, Collection, Item
from curation.review.models import Decision, Lease, Pick
from curation.review.queue.availability import answered_by, is_free, skipped_by
from curation.review.queue.leases import hold, hold_more, is_held_by_another, release_all
from curation.review.suggestions import load_word_weights
from curation.web.api import MAX_ID
from curation.web.errors import Conflict, Refused

# Built once, since Django takes far longer to build a query than the database takes to run it.
IDS = Item.objects.values_list("pk", flat=True)
QUEUES = {
    Pick.OVERLAP: IDS.filter(state=Item.State.AWAITING).order_by("audit", "draw"),
    Pick.AUDIT: IDS.filter(state=Item.State.OPEN, audit__in=[True]).order_by("draw"),
    Pick.RANKED: IDS.filter(state=Item.State.OPEN, audit__in=[False]).order_by("rank", "draw"),
    Pick.RANDOM: IDS.filter(state=Item.State.OPEN, audit__in=[False]).order_by("draw"),
}
FIRST_DECISION = Subquery(Decision.objects.filter(item=OuterRef("pk")).order_by("pk").values("pk")[:1])
TO_SERVE = Item.objects.select_related("article", "suggestion")
IN_COLLECTION = "SELECT * FROM library_item WHERE id = %s AND collection_id = %s"
HELD = (
    "SELECT id, state FROM library_item WHERE collection_id = %s AND held_by_id = %s ORDER BY held_until, id"
)
LIKELIEST_FROM = 1_000_000  # The ranks of a likeliest-first order start here, which tells it from the others.


def take_next(
    collection: Collection, user: User, *, skipped: bool = False, after: int | None = None
) -> Lease | None:
    """Give the curator their next item. Asking again before deciding gives the same one.

    With `skipped`, those put aside follow the rest. With `after`, they keep that item and get another.
    """
    load_word_weights(collection)
    with writing(collection) as collection:
        held = {item.pk: item.state for item in Item.objects.raw(HELD, [collection.pk, user.pk])}
        if after and after not in held:
            raise Conflict("You no longer hold that item.", field="after")
        unanswered = (pk for pk, state in held.items() if pk != after and _is_unanswered(pk, state, user))
        if in_hand := next(unanswered, None):
            item, pick = TO_SERVE.filter(pk=in_hand).first(), Pick.CHOSEN
        else:
            item, pick = _choose(collection, user, skipped, after)
        if held and not after:
            release_all(collection, user)
        if item is None:
            return None
        item.collection = collection
        return hold_more([item], user, pick)[0]


def _is_unanswered(item_id: int, state: str, user: User) -> bool:
    if state == Item.State.AWAITING:
        return not Item.objects.filter(answered_by(user.pk), pk=item_id).exists()
    return state == Item.State.OPEN


def _choose(collection: Collection, user: User, skipped: bool, after: int | None) -> tuple[Item | None, Pick]:
    for pick in _sources(collection):
        if first := _first(collection, user, pick, other_than=after):
            return first, _pick_of(first.rank) if pick == Pick.RANKED else pick
    lease = _skips(collection, user).first() if skipped else None
    return (find_item(collection, lease.item_id) if lease else None), Pick.CHOSEN


def _pick_of(rank: int) -> Pick:
    if rank == UNRANKED:
        return Pick.RANDOM
    return Pick.LIKELIEST if rank >= LIKELIEST_FROM else Pick.RANKED


def _sources(collection: Collection) -> Iterator[Pick]:
    """Yield what awaits another answer, then this turn's source of items, then the one to fall back on."""
    if collection.queue_closed:
        yield Pick.OVERLAP
        return
    if collection.task.seeks_positives:
        yield from (Pick.OVERLAP, Pick.RANKED)
        return
    if collection.overlap_share:
        yield Pick.OVERLAP
    collection.turns += 1
    Collection.objects.filter(pk=collection.pk).update(turns=collection.turns)
    source = Pick(source_of_turn(collection.turns, collection.audit_share))
    yield from (source, Pick.RANKED if source == Pick.AUDIT else Pick.AUDIT)
    if not collection.overlap_share:  # Undoing a merge can bring back an item from when there was overlap.
        yield Pick.OVERLAP


def _first(collection: Collection, user: User, pick: Pick, *, other_than: int | None) -> Item | None:
    items = QUEUES[pick].filter(is_free(), ~skipped_by(user.pk), collection=collection.pk)
    if other_than:
        items = items.exclude(pk=other_than)
    if pick == Pick.OVERLAP:
        items = items.filter(~answered_by(user.pk))
        if collection.task.seeks_positives:  # As first read, since a later rank could give that answer away.
            items = items.order_by(FIRST_DECISION)
    # Joining only the one that is found keeps the planner on the queue's index.
    first = items.first()
    return TO_SERVE.get(pk=first) if first else None


def take_item(collection: Collection, user: User, item_id: int) -> Lease:
    """Opens an item that the curator picked, in any state."""
    with writing(collection) as collection:
        item = find_item(collection, item_id)
        edits_own_answer = item.state == Item.State.AWAITING and not _is_unanswered(item.pk, item.state, user)
        if is_held_by_another(item, user) and not edits_own_answer:
            raise Conflict("Someone else is reviewing this item just now.")
        return hold(item, user, Pick.CHOSEN)


def find_item(collection: Collection, item_id: int) -> Item:
    found = list(Item.objects.raw(IN_COLLECTION, [item_id, collection.pk])) if item_id <= MAX_ID else []
    if not found:
        raise Refused(f"This collection has no item {item_id}.", field="item")
    (item,) = found
    item.collection = collection
    return item


def waiting_counts(collection: Collection, user: User) -> dict[str, int]:
    """Count the unfinished items that the queue would not give this curator just now."""
    held = collection.items.filter(held_by__isnull=False, held_until__gt=timezone.now()).exclude(held_by=user)
    awaiting = collection.items.filter(state=Item.State.AWAITING)
    return {
        "held_by_others": held.filter(state__in=Item.SEALED).exclude(answered_by(user.pk)).count(),
        "skipped": _skips(collection, user).count(),
        "answered": awaiting.filter(answered_by(user.pk)).count(),
    }


def _skips(collection: Collection, user: User) -> QuerySet[Lease]:
    """Return their skips of unfinished, free items, oldest first. A join would scan the collection."""
    available = collection.items.filter(is_free(), pk=OuterRef("item"), state__in=Item.SEALED)
    available = available.exclude(answered_by(user.pk))
    return Lease.objects.filter(Exists(available), user=user, skipped_at__isnull=False).order_by("skipped_at")


def set_ranking(collection: Collection, item_ids: list[int], *, likeliest: bool = False) -> None:
    """Puts these items at the head of the queue, in this order. The rest follow in random order."""
    with writing(collection):
        ranked = collection.items.filter(state__in=Item.State.values, audit__in=[False], rank__lt=UNRANKED)
        ranked.update(rank=UNRANKED)
        if item_ids:  # `bulk_update` would spend the lock's time on building its query.
            start = LIKELIEST_FROM if likeliest else 0
            cases = "".join(f" WHEN %s THEN {start + place}" for place in range(len(item_ids)))
            Item.objects.filter(pk__in=item_ids).update(rank=RawSQL(f"CASE id{cases} END", item_ids))
