"""Looking inside the JSON lists of label ids and the scores by label id, quickly and on either database."""

from typing import Any

from django.db.models import BooleanField, FloatField, Func


class _ForLabel(Func):
    on_postgresql: str

    def __init__(self, column: str, label: int) -> None:
        super().__init__(column, label=int(label))

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template=self.on_postgresql, **context)


class Lists(_ForLabel):
    """Whether the list holds the label. Django has no such lookup for SQLite."""

    template = "(%(expressions)s GLOB '*[[ ,]%(label)d[],]*')"  # Several times quicker than parsing it.
    on_postgresql = "(%(expressions)s @> '[%(label)d]')"
    output_field = BooleanField()


class NumberAt(_ForLabel):
    """The label's score. Django would take a key of digits for a position in a list."""

    template = """json_extract(%(expressions)s, '$."%(label)d"')"""
    on_postgresql = "(%(expressions)s -> '%(label)d')::float"
    output_field = FloatField()
