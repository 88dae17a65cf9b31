"""Reading rows as model instances, several times faster than Django, which converts value by value."""

from collections.abc import Sequence
from typing import Any

import msgspec
from django.db import connection
from django.db.models import JSONField
from django.db.models.base import ModelState


class Reader:
    """For a query that has been compiled. It knows `select_related` and deferring, but no annotations."""

    def __init__(self, compiler: Any) -> None:
        selected = [column for column, *_ in compiler.select]
        self.fields, self.table = [column.target for column in selected], compiler.klass_info
        self.converters = compiler.get_converters(selected)

    def instances(self, found: Sequence[Sequence[Any]]) -> list[Any]:
        if not found:
            return []
        columns: list[Sequence[Any]] = list(zip(*found, strict=True))
        for index, (functions, expression) in self.converters.items():
            if isinstance(self.fields[index], JSONField):
                columns[index] = [text and msgspec.json.decode(text) for text in columns[index]]
                continue
            for function in functions:
                columns[index] = [function(value, expression, connection) for value in columns[index]]
        return _instances(self.table, self.fields, columns)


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
