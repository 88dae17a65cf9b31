"""One page of what the filters find, with their count. No page is slower than the first."""

from typing import Any, NamedTuple

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Max, Min

from curation.library.models import Collection, Item
from curation.library.search.index import Sql, hits_in_index
from curation.review.search.filters import find_items
from curation.review.views.replies import with_details

# PostgreSQL reads a row for each hit of a search that it counts. SQLite counts in its index.
MOST_COUNTED = {"postgresql": 25_000}
FIRST_WINDOW = 1000  # Of ids. Each further one is four times as wide.

# The filters run once, and in full: told of a limit, PostgreSQL reads row by row past its indexes.
# A limit outside a materialised query stops it early, but is not known to its planner.
PAGE = """
    WITH hits(id) AS {how} ({sql}), found AS {again} (SELECT id FROM hits {limit})
    SELECT page.id, total.items FROM (SELECT count(*) AS items FROM found) total
    LEFT JOIN (SELECT id FROM found WHERE {stretch} LIMIT %s) page ON true
"""
WINDOW = """
    WITH hits(id) AS NOT MATERIALIZED ({sql}),
    found AS MATERIALIZED (SELECT id FROM hits WHERE id BETWEEN %s AND %s)
    SELECT id FROM found ORDER BY id {direction} LIMIT %s
"""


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
    try:
        query = _ids(collection, filters)
    except EmptyResultSet:
        return Page([], 0, False)
    most = MOST_COUNTED.get(connection.vendor, 0) if filters.get("q") and not count_all else 0
    how = "MATERIALIZED" if filters.keys() - {"state"} else "NOT MATERIALIZED"  # Indexes answer those.
    sql = PAGE.format(
        how=how,
        again="MATERIALIZED" if most else "NOT MATERIALIZED",
        sql=query[0],
        limit=f"LIMIT {most + 1}" if most else "",
        stretch="id < %s ORDER BY id DESC" if before else "id > %s ORDER BY id",
    )
    rows = _fetch(sql, [*query[1], before or after, size + 1])
    ids = sorted((pk for pk, _ in rows if pk), reverse=bool(before))
    total = rows[0][1]
    if is_over := 0 < most < total:  # Those counted are not the first in order.
        ids = _nearest_ids(collection, query, size + 1, after, before)
        total = most
    items = with_details(collection, Item.objects.filter(pk__in=ids[:size])).order_by("pk")
    return Page(list(items), total, len(ids) > size, is_over)


def _nearest_ids(collection: Collection, query: Sql, wanted: int, after: int, before: int) -> list[int]:
    """Find the hits nearest to the cursor in widening windows of ids, which is quick where hits are many."""
    ends = collection.items.aggregate(first=Min("pk"), last=Max("pk"))
    low = ends["first"] if before else max(ends["first"], after + 1)
    high = min(ends["last"], before - 1) if before else ends["last"]
    sql = WINDOW.format(sql=query[0], direction="DESC" if before else "ASC")
    ids: list[int] = []
    width = FIRST_WINDOW
    while low <= high and len(ids) < wanted:
        window = (high - width + 1, high) if before else (low, low + width - 1)
        ids += [pk for (pk,) in _fetch(sql, [*query[1], *window, wanted - len(ids)])]
        low, high = (low, high - width) if before else (low + width, high)
        width *= 4
    return ids


def _fetch(sql: str, values: list[Any]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()


def _ids(collection: Collection, filters: dict[str, Any]) -> Sql:
    if filters.keys() == {"q"} and (hits := hits_in_index(collection, filters["q"])):
        return hits
    return find_items(collection, **filters).order_by().values("pk").query.sql_with_params()
