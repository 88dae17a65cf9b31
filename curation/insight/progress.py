"""How far the work has come, how fast it goes, and when it will end."""

from datetime import timedelta
from typing import Any

from django.db import connection
from django.db.models import Count
from django.utils import timezone

from curation.insight.pace import HOUR
from curation.library.models import Collection, How, Item
from curation.review.models import Decision

DAYS = 28
DAYS_FOR_FORECAST = 7
PARTS = {
    "by_people": "Decided by people",
    How.BULK.value: "Decided in bulk",
    How.IMPORTED.value: "Imported with labels",
    How.AUTOMATIC.value: "Labelled automatically",
    "out_of_scope": "Out of scope",
    Item.State.DISPUTED.value: "For a reviewer",
    Item.State.AWAITING.value: "Awaiting another curator",
    Item.State.OPEN.value: "Open",
}
# Grouping by day would sort a month's decisions, which takes four times as long as counting each day's.
ONE_DAY = """
    SELECT count(*), count(*) FILTER (WHERE how = %s),
        count(*) FILTER (WHERE (how <> %s OR seconds IS NOT NULL) AND (complete OR action <> %s))
    FROM review_decision AS made
    WHERE collection_id = %s AND user_id IS NOT NULL AND created_at >= %s AND created_at < %s
    AND action IN (%s, %s, %s) AND NOT EXISTS (SELECT 1 FROM review_decision WHERE undoes_id = made.id)
"""


def count_items(collection: Collection) -> dict[str, int]:
    """Each item is in one of `PARTS`."""
    counts = dict.fromkeys(PARTS, 0)
    for state, how, count in collection.items.values_list("state", "decided_by").annotate(Count("state")):
        if state == Item.State.DECIDED:
            counts[how if how in PARTS else "by_people"] += count  # A merge can leave `how` empty.
        elif state != Item.State.SUPERSEDED:
            counts[state.replace("-", "_")] += count
    return counts


def decisions_by_day(collection: Collection) -> list[dict[str, Any]]:
    """People's standing answers on each of the last days, in UTC.

    `whole` sets the pace. It leaves out answers on some labels only, and batches, which nobody looked at.
    """
    today, days = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0), []
    with connection.cursor() as cursor:
        for back in reversed(range(DAYS)):
            start = today - timedelta(days=back)
            bounds = map(connection.ops.adapt_datetimefield_value, (start, start + timedelta(days=1)))
            cursor.execute(
                ONE_DAY,
                [How.BULK, How.BULK, Decision.Action.LABEL, collection.pk, *bounds, *Decision.ANSWERS],
            )
            total, bulk, whole = cursor.fetchone()
            days.append({"date": start.date(), "one_by_one": total - bulk, "bulk": bulk, "whole": whole})
    return days


def progress(
    collection: Collection, counts: dict[str, int], days: list[dict[str, Any]], seconds_each: float | None
) -> dict[str, Any]:
    total, left = sum(counts.values()), sum(counts[state] for state in (*Item.SEALED, Item.State.DISPUTED))
    second_opinions = counts[Item.State.OPEN] * collection.overlap_share * (collection.overlap_curators - 1)
    to_make = left + round(second_opinions)
    week = [day["whole"] for day in days[-DAYS_FOR_FORECAST:]]
    if not any(day["whole"] for day in days[:-DAYS_FOR_FORECAST]):  # The work began within the week.
        week = week[next((place for place, count in enumerate(week) if count), 0) :]
    per_day = sum(week) / len(week)
    return {
        "total": total,
        "left": left,
        "counts": counts,
        "automated_share": counts[How.AUTOMATIC] / (total - left) if total > left else 0,
        "decisions_left": to_make,
        "hours_left": to_make * seconds_each / HOUR if seconds_each else None,
        "decisions_per_day": per_day,
        "days_left": to_make / per_day if per_day else None,
    }
