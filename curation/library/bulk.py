"""Making, reading and writing many rows, several times faster than Django, which compiles every value."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import Any, TypeVar

import msgspec
from django.db import connection
from django.db.models import DateTimeField, JSONField, Model, QuerySet
from django.db.models.base import ModelState
from django.db.models.expressions import RawSQL

from curation.json_text import dumps
from curation.library.locking import writing
from curation.library.models import Collection, Item

ROWS_PER_STATEMENT = 500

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
    if not found:
        return []
    fields = [column.target for column, *_ in compiler.select]
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    columns: list[Sequence[Any]] = list(zip(*found, strict=True))
    for index, (functions, expression) in converters.items():
        if isinstance(fields[index], JSONField):
            columns[index] = [text and msgspec.json.decode(text) for text in columns[index]]
            continue
        for function in functions:
            columns[index] = [function(value, expression, connection) for value in columns[index]]
    return _instances(compiler.klass_info, fields, columns)


def _instances(table: dict[str, Any], fields: list[Any], columns: list[Sequence[Any]]) -> list[Any]:
    """One table's part of each row, or None where a join found nothing."""
    model, indexes = table["model"], table["select_fields"]
    names, key = [fields[index].attname for index in indexes], model._meta.pk.attname
    instances, database = [], connection.alias
    for values in zip(*(columns[index] for index in indexes), strict=True):
        row, state = model.__new__(model), ModelState()
        state.adding, state.db, state.fields_cache = False, database, {}
        row.__dict__ = loaded = dict(zip(names, values, strict=False), _state=state)
        instances.append(None if loaded[key] is None else row)
    for joined in table.get("related_klass_infos", ()):
        name = (joined["field"].remote_field if joined["reverse"] else joined["field"]).cache_name
        for row, related in zip(instances, _instances(joined, fields, columns), strict=True):
            if row is not None:
                row._state.fields_cache[name] = related
    return instances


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
