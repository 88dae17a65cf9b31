"""One writer per collection at a time, on either database."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps

from django.db import transaction
from django.db.models import F, QuerySet

from curation.database.prepared import Prepared
from curation.library.models import Collection, Item

LOCKED = Prepared(lambda pk: Collection.objects.select_for_update(no_key=True).filter(pk=pk))
_is_writing = ContextVar("is_writing", default=False)


@contextmanager
def writing(collection: Collection) -> Iterator[Collection]:
    """Open a transaction that locks the collection's row, and yield the collection afresh. Keep it short.

    It is what stops two curators from taking one item and two imports from creating one article. Taking
    this lock before any other also rules out deadlocks. SQLite's transactions are exclusive anyway.
    """
    with transaction.atomic(), _is_writing.set(True):
        locked = LOCKED.objects(collection.pk)
        if not locked:
            raise Collection.DoesNotExist(f"There is no collection {collection.pk}.")
        yield locked[0]


def requires_writing[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Make a function fail unless it is called inside `with writing(collection)`."""

    @wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        if not _is_writing.get():
            raise RuntimeError(f"{function.__qualname__} must be called inside `with writing(collection)`.")
        return function(*args, **kwargs)

    return checked


def end_holds(items: QuerySet[Item]) -> None:
    """Give the items back to the queue, whoever holds them."""
    items.update(held_by=None, held_until=None)


def note_change(collection: Collection, *, texts: bool = False) -> None:
    """Move the counters by which the scheduler sees that background work is due."""
    counters = ("changes", "text_changes") if texts else ("changes",)
    Collection.objects.filter(pk=collection.pk).update(**{name: F(name) + 1 for name in counters})
