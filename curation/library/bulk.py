"""Writing many rows, several times faster than `bulk_create`, which compiles every value."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import batched
from operator import itemgetter
from typing import Any

from django.db import connection
from django.db.models import DateTimeField, JSONField, Model

from curation.json_text import dumps
from curation.library.label_sets import LabelSetField
from curation.library.locking import writing
from curation.library.models import Collection, Item

ROWS_PER_STATEMENT = 1000  # Times a table's columns, under SQLite's 32,766 parameters.


def new_row[Row: Model](model: type[Row], **columns: Any) -> Row:
    """Makes an unsaved row in half the time of `model(**columns)`. A foreign key is given by its id."""
    constants, factories = _defaults(model)
    values = constants | {name: make() for name, make in factories if name not in columns} | columns
    if len(values) > len(constants):
        raise TypeError(f"{model.__name__} has no columns {values.keys() - constants.keys()}.")
    return model(*values.values())


@cache
def _defaults(model: type[Model]) -> tuple[dict[str, Any], list[tuple[str, Callable[[], Any]]]]:
    """Returns each column's default, in order, and the functions of those that are made afresh."""
    fields = model._meta.concrete_fields
    factories = [(field.attname, field.default) for field in fields if field.has_default()]
    constants = {field.attname: field.get_default() for field in fields}
    return constants, [(name, default) for name, default in factories if callable(default)]


def insert(rows: Sequence[Model]) -> None:
    """Inserts new rows of one model, and gives them their ids."""
    for row, pk in zip(rows, _write(rows, replacing=False), strict=True):
        row.pk = pk
        row._state.adding = False


def upsert(rows: Sequence[Model]) -> None:
    """Inserts rows of one model, replacing those with the same primary key."""
    if not rows or rows[0]._meta.pk.related_model is not Item:
        _write(rows, replacing=True)
        return
    # These are a job's results by item, and an undo or a merge may have removed items since it read them.
    items = Item.objects.filter(pk__in=[row.pk for row in rows])
    for collection_id in items.values_list("collection", flat=True)[:1]:
        with writing(Collection(pk=collection_id)):
            remaining = set(items.values_list("pk", flat=True))
            _write([row for row in rows if row.pk in remaining], replacing=True)


def _write(rows: Sequence[Model], *, replacing: bool) -> list[int]:
    if not rows:
        return []
    meta = rows[0]._meta
    quote = connection.ops.quote_name
    fields = [field for field in meta.concrete_fields if replacing or not field.primary_key]
    names = [quote(str(field.column)) for field in fields]
    key = quote(str(meta.pk.column))
    head = f"INSERT INTO {quote(meta.db_table)} ({', '.join(names)}) VALUES "
    one_row = f"({', '.join(['%s'] * len(fields))})"
    updates = ", ".join(f"{name} = excluded.{name}" for name in names)
    tail = f" ON CONFLICT ({key}) DO UPDATE SET {updates}" if replacing else ""
    ids = []
    with connection.cursor() as cursor:
        for batch in batched(map(vars, rows), ROWS_PER_STATEMENT, strict=False):
            values: list[Any] = [None] * (len(batch) * len(fields))
            for index, field in enumerate(fields):
                values[index :: len(fields)] = _column(field, batch)
            cursor.execute(f"{head}{', '.join([one_row] * len(batch))}{tail} RETURNING {key}", values)
            ids += sorted(pk for (pk,) in cursor.fetchall())  # New ids rise in the order of the rows.
    return ids


def _column(field: Any, batch: Sequence[dict[str, Any]]) -> list[Any]:
    values = map(itemgetter(field.attname), batch)
    if isinstance(field, LabelSetField):
        return [dumps(field.get_prep_value(value)) for value in values]
    if isinstance(field, JSONField):
        return ["[]" if value == [] else None if value is None else dumps(value, float) for value in values]
    if isinstance(field, DateTimeField):
        return [connection.ops.adapt_datetimefield_value(value) for value in values]
    return list(values)
