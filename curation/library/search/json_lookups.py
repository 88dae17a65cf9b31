"""Looking inside the JSON lists of label ids and the scores by label id, quickly and on either database."""

from typing import Any

from django.db.models import BooleanField, FloatField, Func

from curation.library.label_sets import LabelSetField

_IN_A_RANGE = {
    "sqlite": """(%(expressions)s GLOB '?*[[]*' AND EXISTS (
        SELECT 1 FROM json_each(%(expressions)s) AS part WHERE part.type = 'array'
        AND %(label)d BETWEEN json_extract(part.value, '$[0]') AND json_extract(part.value, '$[1]')))""",
    "postgresql": "(%(expressions)s @? 'strict $[*] ? (@[0] <= %(label)d && @[1] >= %(label)d)')",
}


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

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **context: Any) -> Any:
        listed, params = super().as_sql(compiler, connection, *args, **context)
        (column,) = self.get_source_expressions()
        if not isinstance(column.output_field, LabelSetField):
            return listed, params
        context["template"] = _IN_A_RANGE[connection.vendor]
        in_a_range, more = super().as_sql(compiler, connection, *args, **context)
        return f"({listed} OR {in_a_range})", (*params, *more)


class NumberAt(_ForLabel):
    """The label's score. Django would take a key of digits for a position in a list."""

    template = """json_extract(%(expressions)s, '$."%(label)d"')"""
    on_postgresql = "(%(expressions)s -> '%(label)d')::float"
    output_field = FloatField()
