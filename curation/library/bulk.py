"""Making, reading and writing many rows, several times faster than Django, which compiles every value."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import Any, TypeVar

from django.db import connection
from django.db.models import DateTimeField, JSONField, Model, QuerySet
from django.db.models.base import ModelState
from django.db.models.expressions import RawSQL

from curation.json_text import dumps
from curation.library.locking import writing
from curation.library.models import Collection, Item
from curation.rows import Reader

ROWS_PER_STATEMENT = 1000  # Times a table's columns, under SQLite's 32,766 parameters.

Row = TypeVar("Row", bound=Model)


def build(model: type[Row], **values: Any) -> Row:
    """Like `model(**values)`. It takes a related row's id, not the row."""
    fixed, computed = _defaults(model)
    row = model.__new__(model)
    row.__dict__ = fields = {**fixed, **values, "_state": ModelState()}
    for name, default in computed:
        if name not in values:
            fields[name] = default()
    return row


@cache
def _defaults(model: type[Model]) -> tuple[dict[str, Any], list[tuple[str, Any]]]:
    fields = model._meta.concrete_fields
    computed = [(field.attname, field.default) for field in fields if field.has_default()]
    return {field.attname: field.get_default() for field in fields}, [p for p in computed if callable(p[1])]


def among(values: Iterable[int | str]) -> RawSQL:
    """For an `__in` lookup of numbers or texts, up to some thousands."""
    listed = list(values)
    return RawSQL(", ".join(["%s"] * len(listed)) or "NULL", listed)


def fetch(rows: QuerySet[Row]) -> list[Row]:
    """Like `list(rows)`, with `select_related` and deferred fields, but no annotations."""
    compiler: Any = rows.query.get_compiler(connection=connection)
    found = list(chain.from_iterable(compiler.execute_sql()))
    return Reader(compiler).instances(found) if found else []


def insert(rows: Sequence[Model]) -> None:
    """Inserts new rows of one model, and gives them their ids."""
    for row, pk in zip(rows, _write(rows, replacing=False), strict=True):
        row.pk, row._state.adding = pk, False


def upsert(rows: Sequence[Model]) -> None:
    """Inserts rows of one model, replacing those with the same primary key."""
    if not rows or rows[0]._meta.pk.related_model is not Item:
        _write(rows, replacing=True)
        return
    # These are a job's results by item, and an undo or a merge may have removed items since it read them.
    items = Item.objects.filter(pk__in=among(row.pk for row in rows))
    for collection_id in items.values_list("collection", flat=True)[:1]:
        with writing(Collection(pk=collection_id)):
            remaining = set(items.values_list("pk", flat=True))
            _write([row for row in rows if row.pk in remaining], replacing=True)


def _write(rows: Sequence[Model], *, replacing: bool) -> list[int]:
    if not rows:
        return []
    meta, quote = rows[0]._meta, connection.ops.quote_name
    fields = [field for field in meta.concrete_fields if replacing or not field.primary_key]
    names, key = [quote(str(field.column)) for field in fields], quote(str(meta.pk.column))
    head = f"INSERT INTO {quote(meta.db_table)} ({', '.join(names)}) VALUES "
    one_row = f"({', '.join(['%s'] * len(fields))})"
    updates = ", ".join(f"{name} = excluded.{name}" for name in names)
    tail = f" ON CONFLICT ({key}) DO UPDATE SET {updates}" if replacing else ""
    ids = []
    with connection.cursor() as cursor:
        for start in range(0, len(rows), ROWS_PER_STATEMENT):
            batch = list(map(vars, rows[start : start + ROWS_PER_STATEMENT]))
            values: list[Any] = [None] * (len(batch) * len(fields))
            for index, field in enumerate(fields):
                values[index :: len(fields)] = _column(field, batch)
            cursor.execute(f"{head}{', '.join([one_row] * len(batch))}{tail} RETURNING {key}", values)
            ids += sorted(pk for (pk,) in cursor.fetchall())  # New ids rise in the order of the rows.
    return ids


def _column(field: Any, batch: list[dict[str, Any]]) -> list[Any]:
    values = map(itemgetter(field.attname), batch)
    if isinstance(field, JSONField):
        return ["[]" if value == [] else None if value is None else dumps(value, float) for value in values]
    if isinstance(field, DateTimeField):
        return [connection.ops.adapt_datetimefield_value(value) for value in values]
    return list(values)
