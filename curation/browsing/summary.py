"""A selection's order and counts, all from one reading of its items, so that the search runs once."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import chain
from typing import NamedTuple

import numpy as np
from django.core.cache.backends.locmem import LocMemCache
from django.db.models import Case, Max, QuerySet, When
from django.utils import timezone
from numpy.typing import NDArray

from curation.browsing.audience import Audience
from curation.browsing.selection import Selection, selected_items
from curation.insight.label_sets import unparsed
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
    key = hashlib.sha256(repr((state, audience.abstracts, selection, sort, by_week)).encode()).hexdigest()
    summary = _kept.get(key) or _summarise(audience, selection, sort, by_week)
    if len(summary.ids) >= MANY:
        _kept.add(key, summary)
    return summary


def _summarise(audience: Audience, selection: Selection, sort: str, by_week: bool) -> Summary:
    collection = audience.collection
    rows = list(selected_items(audience, selection).values_list("pk", "article", unparsed("labels")))
    if not rows:
        return Summary(np.empty(0, np.int64), {}, {}, {})
    ids, articles = (np.array([row[column] for row in rows]) for column in (0, 1))
    years = _years(collection, articles)
    direction = 1 if sort == "oldest" else -1
    ids = ids[np.lexsort([direction * ids, direction * years, years == NO_YEAR])]  # The last counts most.
    if sort == "relevance":
        ids[:MOST_RANKED] = _by_relevance(ids[:MOST_RANKED].tolist(), selection.q)
    by_year = Counter(years[years != NO_YEAR].tolist())
    weeks = _count_weeks(collection, ids) if by_week or len(by_year) < 2 else {}
    labels = count_labels(Hierarchy(collection), [row[2] for row in rows])
    return Summary(ids, labels, by_year, weeks)


def _by_relevance(ids: list[int], search: str) -> list[int]:
    """Sort by how many of the search's words a title has. Neither database's index can rank that cheaply."""
    matcher = Matcher(search)
    titles = Item.objects.filter(pk__in=listed(ids)).values_list("pk", "article__title")
    found = {pk: {title[start:end].casefold() for start, end in matcher.spans(title)} for pk, title in titles}
    return sorted(ids, key=lambda pk: -len(found.get(pk, ())))


def _years(collection: Collection, articles: Ids) -> Ids:
    """Return each article's year. Articles are wide, so many are read from the index of years."""
    dated = collection.articles.filter(year__isnull=False)
    if len(articles) < MANY:
        dated = dated.filter(pk__in=listed(articles.tolist()))
    years = dict(dated.values_list("pk", "year"))
    return np.array([years.get(article, NO_YEAR) for article in articles.tolist()])


def count_labels(tree: Hierarchy, lists: Sequence[str]) -> dict[int, int]:
    """Count the JSON lists that hold each label or one below it. With 5,000 labels, few lists are alike."""
    sizes = Counter(text for text in lists if text != "[]")
    if not sizes:
        return {}
    given = np.fromstring(",".join(text[1:-1] for text in sizes), np.int64, sep=",")
    rows = np.repeat(np.arange(len(sizes)), [text.count(",") + 1 for text in sizes])
    # Each label stands for its whole lineage, of which a list counts each member once.
    distinct, which = np.unique(given, return_inverse=True)
    lineages = [tree.with_ancestors([label]) for label in distinct.tolist()]
    labels, members = np.unique(list(chain.from_iterable(lineages)), return_inverse=True)
    lengths = np.array([len(lineage) for lineage in lineages])
    spread = lengths[which]
    places = np.repeat(lengths.cumsum()[which] - spread.cumsum(), spread) + np.arange(spread.sum())
    pairs = np.sort(np.repeat(rows, spread) * len(labels) + members[places])
    row, column = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(labels))
    counts = np.bincount(column, np.array(list(sizes.values()))[row]).astype(int)
    return dict(zip(labels.tolist(), counts.tolist(), strict=True))


def labellings(collection: Collection) -> QuerySet[Decision]:
    """Return the standing decisions that give labels."""
    return not_undone(collection.decisions.filter(action=Decision.Action.LABEL, outdated_text__isnull=True))


def _count_weeks(collection: Collection, ids: Ids) -> dict[datetime, int]:
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    mondays = [today - timedelta(days=today.weekday(), weeks=back) for back in range(WEEKS)]
    week = Case(*(When(created_at__gte=monday, then=-back) for back, monday in enumerate(mondays)))
    recent = labellings(collection).filter(created_at__gte=mondays[-1], item__in=listed(ids.tolist()))
    counts = Counter(last for _, last in recent.values_list("item").annotate(last=Max(week)))
    return {mondays[back]: counts[-back] for back in reversed(range(WEEKS))}
