"""The look-ups of `json_lookups` for any of several labels, such as a label and all that lie below it."""

from collections.abc import Collection
from typing import Any

from django.db.models import BooleanField, FloatField, Func

from curation.library.search.json_lookups import Lists, NumberAt


class _ForLabels(Func):
    """The ids are part of the statement, since a branch may have more than SQLite takes as parameters."""

    on_postgresql: str

    def __init__(self, column: str, labels: Collection[int]) -> None:
        super().__init__(column, labels=",".join(map(str, sorted(map(int, labels)))))

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template=self.on_postgresql, **context)


class _ListsAny(_ForLabels):
    template = "EXISTS (SELECT 1 FROM json_each(%(expressions)s) WHERE value IN (%(labels)s))"
    on_postgresql = (
        "EXISTS (SELECT 1 FROM jsonb_array_elements(%(expressions)s) WHERE value::int8 = ANY('{%(labels)s}'))"
    )
    output_field = BooleanField()


class _HighestNumber(_ForLabels):
    template = "(SELECT max(value) FROM json_each(%(expressions)s) WHERE CAST(key AS INT) IN (%(labels)s))"
    on_postgresql = (
        "(SELECT max(value::float) FROM jsonb_each(%(expressions)s) WHERE key::int8 = ANY('{%(labels)s}'))"
    )
    output_field = FloatField()


def lists_any(column: str, labels: Collection[int]) -> Func:
    """Return the condition that a plain list, with no ranges in it, holds one or more of the labels."""
    return Lists(column, *labels) if len(labels) == 1 else _ListsAny(column, labels)


def highest_number(column: str, labels: Collection[int]) -> Func:
    """Return the highest of the labels' scores."""
    return NumberAt(column, *labels) if len(labels) == 1 else _HighestNumber(column, labels)
