"""Writing many rows at once."""

from collections.abc import Sequence
from typing import TypeVar

from django.db.models import Model

Row = TypeVar("Row", bound=Model)


def upsert(model: type[Row], rows: Sequence[Row]) -> None:
    """Inserts the rows, replacing those with the same primary key."""
    others = [field.name for field in model._meta.concrete_fields if not field.primary_key]
    model._default_manager.bulk_create(
        rows, update_conflicts=True, unique_fields=["pk"], update_fields=others
    )
