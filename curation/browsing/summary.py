"""A selection's order and counts, all from one reading of its items, so that the search runs once."""

import hashlib
from datetime import datetime, timedelta
from itertools import chain
from typing import NamedTuple

import numpy as np
from django.core.cache.backends.locmem import LocMemCache
from django.db.models import Case, QuerySet, StringAgg, TextField, Value, When
from django.db.models.functions import Cast
from django.utils import timezone
from numpy.typing import NDArray

from curation.browsing.audience import Audience
from curation.browsing.selection import Selection, selected_items
from curation.insight.recent import not_undone
from curation.library.labels.hierarchy import Hierarchy
from curation.library.models import Collection, Item
from curation.library.search.fields import listed
from curation.review.models import Decision
from curation.review.search.snippets import Matcher

type Ids = NDArray[np.int64]

MANY = 5000  # Articles, from which a summary is worth keeping for the next page.
MOST_RANKED = 5000  # By relevance, of the newest.
WEEKS = 12
NO_YEAR = -1

# A decision or an import ends an entry at once. The time limit is for changes that move no counter.
_kept = LocMemCache("browsing", {"TIMEOUT": 300, "OPTIONS": {"MAX_ENTRIES": 20}})


class Summary(NamedTuple):
    ids: Ids  # Of the items, in order.
    labels: dict[int, int]  # How many have each label, or one below it.
    years: dict[int, int]
    weeks: dict[datetime, int]  # How many were last labelled in each, by its Monday. Only if asked for.


def summarise(audience: Audience, selection: Selection, sort: str, *, by_week: bool = False) -> Summary:
    """Sort by `relevance`, `newest` or `oldest`. Weeks are also counted where years would show no trend."""
    collection = audience.collection
    state = collection.created_at, collection.changes, collection.label_snapshot().version
    asked = audience.public, audience.abstracts, selection, sort, by_week
    key = hashlib.sha256(repr((state, asked)).encode()).hexdigest()
    summary = _kept.get(key) or _summarise(audience, selection, sort, by_week)
    if len(summary.ids) >= MANY:
        _kept.add(key, summary)
    return summary


def _summarise(audience: Audience, selection: Selection, sort: str, by_week: bool) -> Summary:
    collection = audience.collection
    columns = selected_items(audience, selection).aggregate(
        ids=_joined("pk"), articles=_joined("article"), lists=_joined("labels")
    )
    if not columns["ids"]:
        return Summary(np.empty(0, np.int64), {}, {}, {})
    ids = _numbers(columns["ids"])
    years = _years(collection, _numbers(columns["articles"]))
    direction = 1 if sort == "oldest" else -1
    ids = ids[np.lexsort([direction * ids, direction * years, years == NO_YEAR])]  # The last counts most.
    if sort == "relevance":
        ids[:MOST_RANKED] = _by_relevance(ids[:MOST_RANKED].tolist(), selection.q)
    by_year = _counted(years[years != NO_YEAR])
    weeks = _count_weeks(collection, ids) if by_week or len(by_year) < 2 else {}
    return Summary(ids, count_labels(Hierarchy(collection), columns["lists"]), by_year, weeks)


def _joined(column: str) -> StringAgg:
    """Read a whole column as one text, which is several times quicker than a tuple for each row."""
    return StringAgg(Cast(column, TextField()), Value(","))


def _numbers(text: str) -> Ids:
    return np.fromstring(text, np.int64, sep=",")


def _counted(numbers: Ids) -> dict[int, int]:
    distinct, counts = np.unique(numbers, return_counts=True)
    return dict(zip(distinct.tolist(), counts.tolist(), strict=True))


def _by_relevance(ids: list[int], search: str) -> list[int]:
    """Sort by how many of the search's words a title has. Neither database's index can rank that cheaply."""
    matcher = Matcher(search)
    titles = Item.objects.filter(pk__in=listed(ids)).values_list("pk", "article__title")
    found = {pk: {title[start:end].casefold() for start, end in matcher.spans(title)} for pk, title in titles}
    return sorted(ids, key=lambda pk: -len(found.get(pk, ())))


def _years(collection: Collection, articles: Ids) -> Ids:
    """Return each article's year. Articles are wide, so the years are read from their index."""
    dated = collection.articles.filter(year__isnull=False)
    if len(articles) < MANY:
        dated = dated.filter(pk__in=listed(articles.tolist()))
    columns = dated.aggregate(ids=_joined("pk"), years=_joined("year"))
    years = np.full(len(articles), NO_YEAR)
    if columns["ids"]:
        _, wanted, found = np.intersect1d(articles, _numbers(columns["ids"]), True, return_indices=True)
        years[wanted] = _numbers(columns["years"])[found]
    return years


def count_labels(tree: Hierarchy, lists: str) -> dict[int, int]:
    """Count the lists that hold each label, or one below it. They are JSON, joined by commas."""
    numbers = _numbers(lists.replace("[]", "0").replace("[", "0,").replace("]", ""))  # 0 begins a list.
    rows = np.cumsum(numbers == 0)[numbers > 0]
    if not len(rows):
        return {}
    # Each label stands for its whole lineage, of which a list counts each member once.
    distinct, which = np.unique(numbers[numbers > 0], return_inverse=True)
    lineages = [tree.with_ancestors([label]) for label in distinct.tolist()]
    members = np.fromiter(chain.from_iterable(lineages), np.int64)
    lengths = np.array([len(lineage) for lineage in lineages])
    spread = lengths[which]
    places = np.repeat(lengths.cumsum()[which] - spread.cumsum(), spread) + np.arange(spread.sum())
    bits = int(rows[-1]).bit_length()
    pairs = np.sort((members << bits)[places] | np.repeat(rows, spread))
    return _counted(pairs[np.diff(pairs, prepend=-1) > 0] >> bits)


def labellings(decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    """Keep the standing decisions that give labels."""
    return not_undone(decisions.filter(action=Decision.Action.LABEL, outdated_text__isnull=True))


def _count_weeks(collection: Collection, ids: Ids) -> dict[datetime, int]:
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    mondays = [today - timedelta(days=today.weekday(), weeks=back) for back in range(WEEKS)]
    week = Case(*(When(created_at__gte=monday, then=back) for back, monday in enumerate(mondays)))
    # Given the collection, SQLite reads its whole log, even for one item.
    log = Decision.objects.filter(item__in=listed(ids.tolist())) if len(ids) < MANY else collection.decisions
    recent = labellings(log.filter(created_at__gte=mondays[-1]))
    columns = recent.annotate(back=week).aggregate(items=_joined("item"), weeks=_joined("back"))
    items, weeks = (_numbers(columns[name] or "") for name in ("items", "weeks"))
    counts = {}
    for back, monday in enumerate(mondays):  # An article counts in the latest of its weeks.
        is_then = np.isin(ids, items[weeks == back])
        counts[monday] = int(is_then.sum())
        ids = ids[~is_then]
    return dict(reversed(counts.items()))
