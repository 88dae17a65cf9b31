"""Noticing which items a write concludes or reopens."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from curation.library.locking import locked_collection
from curation.library.models import Item
from curation.library.signals import conclusions_changed

CONCLUDED_STATES = (Item.State.DECIDED, Item.State.OUT_OF_SCOPE)
IDENTIFIERS = ("pmid", "doi", "local_id")  # A conclusion is reported with them, and again when they change.


@contextmanager
def reporting_conclusions(**lookup: Any) -> Iterator[None]:
    """Send `conclusions_changed` for what the block does to these items of the collection that is locked.

    Only webhooks listen, so without one it makes no query.
    """
    collection = locked_collection()
    if not (collection and collection.has_webhooks):
        yield
        return
    before = _conclusions(lookup)
    yield
    after = _conclusions(lookup)
    concluded = [pk for pk, conclusion in after.items() if conclusion != before.get(pk)]
    reopened = [pk for pk in before if pk not in after]
    if concluded or reopened:
        conclusions_changed.send(Item, collection=collection, concluded=concluded, reopened=reopened)


def _conclusions(lookup: dict[str, Any]) -> dict[int, tuple[Any, ...]]:
    identifiers = (f"article__{name}" for name in IDENTIFIERS)
    rows = Item.objects.filter(**lookup).values_list(
        "pk", "state", "labels", "decided_by", "reason", *identifiers
    )
    return {row[0]: row for row in rows if row[1] in CONCLUDED_STATES}
