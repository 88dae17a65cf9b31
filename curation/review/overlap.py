"""Which items go to several curators."""

from curation.library.models import Collection, Item

SCRAMBLE = 100_003  # Takes a hash's lower digits, so that overlap is independent of audits and of order.


def curators_wanted(collection: Collection, item: Item) -> int:
    """Under today's settings. The sentences of a document share their hash, and so go together."""
    return collection.overlap_curators if item.draw * SCRAMBLE % 1 < collection.overlap_share else 1
