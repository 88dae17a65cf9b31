"""Counts the decided items that have each label, in all and in each recent year or week."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from typing import NamedTuple

from django.db.models import Case, Count, Q, Value, When
from django.utils import timezone

from curation.insight.label_sets import unparsed
from curation.insight.recent import by_people, not_undone
from curation.library.labels.hierarchy import Hierarchy
from curation.library.models import Collection, How, Item, Label
from curation.library.views.listed_labels import COMMONEST
from curation.review.models import Decision

PERIODS = 6


class Period(NamedTuple):
    name: str
    items: Q
    year: int | None = None


@dataclass
class LabelCount:
    label: Label
    total: int = 0
    automatic: int = 0
    by_period: Counter[str] = field(default_factory=Counter)
    narrower: int = 0  # How many labels lie below it, whose items count for it too.


class Found(NamedTuple):
    counts: list[LabelCount]  # The commonest first.
    unlisted: int


def publication_years(collection: Collection) -> list[Period]:
    """Return the latest years in which any article was published, oldest first."""
    years = collection.articles.filter(year__isnull=False).values_list("year", flat=True)
    return [
        # Articles are wide, so a year is looked up in its index rather than joined.
        Period(str(year), Q(article__in=collection.articles.filter(year=year).values("pk")), year)
        for year in reversed(list(years.order_by("-year").distinct()[:PERIODS]))
    ]


def review_weeks(collection: Collection) -> list[Period]:
    """Return the latest weeks, oldest first. Each begins on a Monday, in UTC."""
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    answers = not_undone(by_people(collection).filter(action=Decision.Action.LABEL))
    weeks = []
    for back in reversed(range(PERIODS)):
        monday = today - timedelta(days=today.weekday(), weeks=back)
        if monday + timedelta(weeks=1) <= collection.created_at:
            continue
        made = answers.filter(created_at__gte=monday, created_at__lt=monday + timedelta(weeks=1))
        weeks.append(Period(f"{monday.day} {monday:%b}", Q(pk__in=made.values("item"))))
    return weeks


def count_labels(collection: Collection, periods: list[Period], within: int | None = None) -> Found:
    """Count the offered labels, or those `within` one label's branch.

    An item counts once for each of its labels and for all that are broader, in the last period that holds it.
    Only decided items are read, so no count depends on an answer that is still hidden.
    """
    tree = Hierarchy(collection)
    tallies = _tally(collection, periods, tree)
    totals = sum(tallies.values(), Counter())
    offered = tree.snapshot.offered
    wanted = offered & tree.with_descendants([within]) if within else offered
    listed = sorted(wanted, key=lambda label: (-totals[label], label != within, label))[:COMMONEST]
    if len(wanted) > COMMONEST:
        listed = [label for label in listed if totals[label]]
    counts = []
    for label in listed:
        count = LabelCount(tree.snapshot.labels[label], totals[label], narrower=len(tree.descendants(label)))
        for (period, is_automatic), tally in tallies.items():
            count.by_period[period] += tally[label]
            count.automatic += tally[label] * is_automatic
        counts.append(count)
    return Found(counts, len(wanted) - len(listed))


def _tally(
    collection: Collection, periods: list[Period], tree: Hierarchy
) -> dict[tuple[str, bool], Counter[int]]:
    """Count the items under each label, by period and by whether they were labelled automatically."""
    last_period = Case(*(When(period.items, then=Value(period.name)) for period in reversed(periods)))
    decided = collection.items.filter(state=Item.State.DECIDED)
    groups = decided.values_list(unparsed("labels"), "decided_by", last_period).annotate(Count("pk"))
    lineage = cache(lambda label: tree.with_ancestors([label]))
    tallies: dict[tuple[str, bool], Counter[int]] = defaultdict(Counter)
    for labels, how, period, size in groups:
        counted = set().union(*map(lineage, json.loads(labels)))
        # With many labels nearly every item is alone in its group, and counting a set is far quicker.
        tallies[period, how == How.AUTOMATIC].update(counted if size == 1 else dict.fromkeys(counted, size))
    return tallies
