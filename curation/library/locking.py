"""One writer per collection at a time, on either database."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F, QuerySet

from curation.database.prepared import Change, prepared_select, prepared_update
from curation.library.models import Collection


@contextmanager
def writing(collection: Collection) -> Iterator[Collection]:
    """A transaction that holds the collection's row, and yields it fresh. Keep it short.

    It is what stops two curators from taking one item and two imports from creating one article. Taking
    this lock before any other also rules out deadlocks. SQLite's transactions are exclusive anyway.
    """
    with transaction.atomic():
        yield _locked(collection.pk)[0]


def note_change(collection: Collection, *, texts: bool = False) -> None:
    _count_change(collection.pk, int(texts))


@prepared_select
def _locked(pk: int) -> QuerySet[Collection]:
    return Collection.objects.select_for_update(no_key=True).filter(pk=pk)


@prepared_update
def _count_change(pk: int, texts: int) -> Change:
    counts = {"changes": F("changes") + 1, "text_changes": F("text_changes") + texts}
    return Collection.objects.filter(pk=pk), counts
