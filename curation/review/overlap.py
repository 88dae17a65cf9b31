"""Which items go to several curators."""

from django.db.models import F, Q
from django.db.models.functions import Floor
from django.db.models.lookups import LessThan

from curation.library.models import Collection, Item

SCRAMBLE = 100_003  # Takes a hash's lower digits, so that overlap is independent of audits and of order.


def curators_wanted(collection: Collection, item: Item) -> int:
    """Under today's settings. The sentences of a document share their hash, and so go together."""
    return collection.overlap_curators if item.draw * SCRAMBLE % 1 < collection.overlap_share else 1


def goes_to_several(collection: Collection) -> Q:
    """The same as a condition on items: those that still await, or would await, a second answer."""
    awaiting, scrambled = Q(state=Item.State.AWAITING), F("draw") * SCRAMBLE
    if not collection.overlap_share:
        return awaiting
    return awaiting | Q(
        LessThan(scrambled - Floor(scrambled), collection.overlap_share), state=Item.State.OPEN
    )
