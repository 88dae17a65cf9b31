"""The items that curators will be given soonest, on which slow work is done first."""

from curation.library.models import Collection
from curation.library.selectors import open_items

# How far ahead each of the queue's three orders is read.
RANKED_AHEAD = 100
RANDOM_AHEAD = 25
AUDITS_AHEAD = 15


def head_of_queue(collection: Collection) -> list[int]:
    """Return their ids, taking from each order at the pace at which curators reach it."""
    waiting = open_items(collection, audit=False)
    orders = [waiting.order_by("rank", "draw")[:RANKED_AHEAD]]
    if not collection.task.seeks_positives:
        orders.append(waiting.order_by("draw")[:RANDOM_AHEAD])
        orders.append(open_items(collection, audit=True).order_by("draw")[:AUDITS_AHEAD])
    listed = [list(order.values_list("pk", flat=True)) for order in orders]
    places = sorted((place / len(ids), pk) for ids in listed for place, pk in enumerate(ids))
    return list(dict.fromkeys(pk for _, pk in places))
