"""Rewrites the long lists of label ids that earlier versions stored, as ranges."""

from collections import defaultdict
from collections.abc import Callable
from itertools import batched
from typing import Any

from django.db import migrations
from django.db.models import JSONField, Q, TextField, Value
from django.db.models.functions import Cast, Length

SETS = (("review", "Decision", "judged"), ("review", "Lease", "offered"), ("library", "Item", "judged"))
SHORTEST = 100  # Characters. A list of more than 32 ids is longer.
BATCH = 500


def rewrite(apps: Any, stored: Callable[[Any], Any]) -> None:
    for app, model, field in SETS:
        rows = apps.get_model(app, model).objects
        long = rows.alias(written=Cast(field, TextField())).alias(length=Length("written"))
        long = long.filter(Q(length__gt=SHORTEST) | Q(written__regex=r".\["))
        for ids in batched(list(long.values_list("pk", flat=True)), BATCH, strict=False):
            alike = defaultdict(list)
            for pk, labels in rows.filter(pk__in=ids).values_list("pk", field):
                alike[labels].append(pk)
            for labels, pks in alike.items():
                rows.filter(pk__in=pks).update(**{field: Value(stored(labels), JSONField())})


def as_ranges(apps: Any, schema_editor: Any) -> None:
    rewrite(apps, lambda labels: labels.ranges)


def as_lists(apps: Any, schema_editor: Any) -> None:
    rewrite(apps, list)


class Migration(migrations.Migration):
    dependencies = [
        ("library", "0008_releases_and_evidence"),
        ("review", "0007_quotes_and_indexes"),
    ]

    operations = [migrations.RunPython(as_ranges, as_lists)]
