"""Queries that are compiled once, since Django takes far longer to build one than to run it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL


@dataclass(frozen=True)
class _Argument:
    place: int


class Prepared[Row: Model]:
    """The query that `build` makes of its arguments, which it may only put where an expression may stand.

    The query's shape cannot depend on their values. It cannot use `select_related` either.
    """

    def __init__(self, build: Callable[..., QuerySet[Row, Any]]) -> None:
        self._build = build
        self._compiled: dict[str, tuple[type[Row], str, tuple[Any, ...]]] = {}  # By kind of database.

    def objects(self, *arguments: Any) -> list[Row]:
        model, sql, params = self._bound(arguments)
        return list(QuerySet(model).raw(sql, params))

    def values(self, *arguments: Any) -> list[tuple[Any, ...]]:
        """Return the rows as the database gives them, which suits integers and text."""
        _, sql, params = self._bound(arguments)
        with connection.cursor() as cursor:
            cursor.execute(sql, [connection.ops.adapt_unknown_value(value) for value in params])
            return list(cursor.fetchall())

    def _bound(self, arguments: tuple[Any, ...]) -> tuple[type[Row], str, list[Any]]:
        if connection.vendor not in self._compiled:
            places = range(len(arguments))
            found = self._build(*(RawSQL("%s", [_Argument(place)]) for place in places))
            self._compiled[connection.vendor] = (found.model, *found.query.sql_with_params())
        model, sql, params = self._compiled[connection.vendor]
        return model, sql, [arguments[each.place] if isinstance(each, _Argument) else each for each in params]
