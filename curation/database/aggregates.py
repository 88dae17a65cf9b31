"""Aggregates that Django does not have for both databases."""

from typing import Any

from django.db.models import Aggregate, TextField


class CommaSeparated(Aggregate):
    """In no set order. One long text is far quicker to fetch than a row for each value."""

    template = "%(function)s(%(expressions)s%(rest)s)"
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, function="group_concat", rest="", **context)

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, function="string_agg", rest="::text, ','", **context)
