"""One writer per collection at a time, on either database."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F

from curation.library.models import Collection


@contextmanager
def writing(collection: Collection) -> Iterator[Collection]:
    """A transaction that holds the collection's row, and yields it fresh. Keep it short.

    It is what stops two curators from taking one item and two imports from creating one article. Taking
    this lock before any other also rules out deadlocks. SQLite's transactions are exclusive anyway.
    """
    with transaction.atomic():
        yield Collection.objects.select_for_update(no_key=True).get(pk=collection.pk)


def note_change(collection: Collection, *, texts: bool = False) -> None:
    Collection.objects.filter(pk=collection.pk).update(
        changes=F("changes") + 1, text_changes=F("text_changes") + int(texts)
    )
