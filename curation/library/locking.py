"""One writer per collection at a time, on either database."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps

from django.db import connection, transaction
from django.db.models import QuerySet

from curation.library.models import Collection, Item

# Plain SQL, because every write runs these, and Django takes longer to build a query than to run it.
LOCK = {
    "sqlite": "SELECT * FROM library_collection WHERE id = %s",
    "postgresql": "SELECT * FROM library_collection WHERE id = %s FOR NO KEY UPDATE",
}
COUNT_CHANGE = (
    "UPDATE library_collection SET changes = changes + 1, text_changes = text_changes + %s WHERE id = %s"
)
_locked: ContextVar[Collection | None] = ContextVar("locked", default=None)


@contextmanager
def writing(collection: Collection) -> Iterator[Collection]:
    """Open a transaction that locks the collection's row, and yield the collection afresh. Keep it short.

    It is what stops two curators from taking one item and two imports from creating one article. Taking
    this lock before any other also rules out deadlocks. SQLite's transactions are exclusive anyway.
    """
    with transaction.atomic():
        locked = list(Collection.objects.raw(LOCK[connection.vendor], [collection.pk]))
        if not locked:
            raise Collection.DoesNotExist(f"There is no collection {collection.pk}.")
        with _locked.set(locked[0]):
            yield locked[0]


def locked_collection() -> Collection | None:
    """Return the collection of the innermost `with writing(collection)`."""
    return _locked.get()


def requires_writing[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Make a function fail unless it is called inside `with writing(collection)`."""

    @wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        if not locked_collection():
            raise RuntimeError(f"{function.__qualname__} must be called inside `with writing(collection)`.")
        return function(*args, **kwargs)

    return checked


def end_holds(items: QuerySet[Item]) -> None:
    """Give the items back to the queue, whoever holds them."""
    items.update(held_by=None, held_until=None)


def note_change(collection: Collection, *, texts: bool = False) -> None:
    """Move the counters by which the scheduler sees that background work is due."""
    with connection.cursor() as cursor:
        cursor.execute(COUNT_CHANGE, [int(texts), collection.pk])
