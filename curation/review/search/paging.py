"""One page of what the filters find, with their count. No page is slower than the first."""

from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Func, JSONField, Max, Min, Subquery
from django.db.models.expressions import RawSQL

from curation.library.models import Collection, Item
from curation.library.search.index import hits_in_index
from curation.review.search.filters import find_items
from curation.review.views.replies import with_details

# PostgreSQL reads a row for each hit of a search that it counts. SQLite counts in its index.
MOST_COUNTED = {"postgresql": 25_000}
FIRST_WINDOW = 1000  # Of ids. Each further one is four times as wide.

# The filters run once, and in full: told of a limit, PostgreSQL reads row by row past its indexes.
# A limit outside a materialised query stops it early, but is not known to its planner.
PAGE = """(
    WITH hits(id) AS {how} %(expressions)s, found AS {again} (SELECT id FROM hits {limit})
    SELECT {json_list}(number) FROM (
        SELECT -count(*) AS number FROM found
        UNION ALL SELECT id FROM (SELECT id FROM found WHERE {stretch} LIMIT {wanted:d}) page
    ) numbers
)"""  # The count is negated, which tells it from the ids.
WINDOW = """(
    WITH hits(id) AS NOT MATERIALIZED %(expressions)s,
    found AS MATERIALIZED (SELECT id FROM hits WHERE id BETWEEN {low:d} AND {high:d})
    SELECT {json_list}(id) FROM (SELECT id FROM found ORDER BY id {direction} LIMIT {wanted:d}) page
)"""
JSON_LIST = {"postgresql": "jsonb_agg", "sqlite": "json_group_array"}


class Ids(Subquery):
    """A query for ids. If Django knows that it finds none, the SQL around it is left out too."""

    empty_result_set_value = NotImplemented


class Numbers(Func):
    """SQL of ours around such a query, which makes a JSON list of numbers."""

    output_field = JSONField()
    empty_result_set_value = None


class Page(NamedTuple):
    items: list[Item]
    total: int
    goes_on: bool  # In the direction that was asked for.
    has_more_than_total: bool = False


def find_page(
    collection: Collection,
    filters: dict[str, Any],
    size: int,
    *,
    after: int = 0,
    before: int = 0,
    count_all: bool = False,
) -> Page:
    hits = _hits(collection, filters)
    most = MOST_COUNTED.get(connection.vendor, 0) if filters.get("q") and not count_all else 0
    how = "MATERIALIZED" if filters.keys() - {"state"} else "NOT MATERIALIZED"  # Indexes answer those.
    numbers = _select(
        collection,
        hits,
        PAGE,
        how=how,
        again="MATERIALIZED" if most else "NOT MATERIALIZED",
        limit=f"LIMIT {most + 1}" if most else "",
        stretch=f"id < {before:d} ORDER BY id DESC" if before else f"id > {after:d} ORDER BY id",
        wanted=size + 1,
    )
    ids = sorted((number for number in numbers if number > 0), reverse=bool(before))
    total = -min(numbers, default=0)
    if is_over := 0 < most < total:  # Those counted are not the first in order.
        ids = _nearest_ids(collection, hits, size + 1, after, before)
        total = most
    items = with_details(collection, Item.objects.filter(pk__in=ids[:size])).order_by("pk")
    return Page(list(items), total, len(ids) > size, is_over)


def _nearest_ids(
    collection: Collection, hits: Ids | RawSQL, wanted: int, after: int, before: int
) -> list[int]:
    """Find the hits nearest to the cursor in widening windows of ids, which is quick where hits are many."""
    ends = collection.items.aggregate(first=Min("pk"), last=Max("pk"))
    low = ends["first"] if before else max(ends["first"], after + 1)
    high = min(ends["last"], before - 1) if before else ends["last"]
    direction = "DESC" if before else "ASC"
    ids: list[int] = []
    width = FIRST_WINDOW
    while low <= high and len(ids) < wanted:
        first, last = (high - width + 1, high) if before else (low, low + width - 1)
        found = _select(
            collection, hits, WINDOW, low=first, high=last, direction=direction, wanted=wanted - len(ids)
        )
        ids += sorted(found, reverse=bool(before))
        low, high = (low, high - width) if before else (low + width, high)
        width *= 4
    return ids


def _select(collection: Collection, hits: Ids | RawSQL, template: str, **parts: str | int) -> list[int]:
    numbers = Numbers(hits, template=template.format(json_list=JSON_LIST[connection.vendor], **parts))
    return Collection.objects.filter(pk=collection.pk).values_list(numbers, flat=True).get() or []


def _hits(collection: Collection, filters: dict[str, Any]) -> Ids | RawSQL:
    if filters.keys() == {"q"} and (hits := hits_in_index(collection, filters["q"])):
        return RawSQL(*hits)
    return Ids(find_items(collection, **filters).order_by().values("pk"))
