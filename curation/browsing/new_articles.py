"""Ranks the articles that the saved PubMed queries have brought in the last week."""

from collections import defaultdict
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import Case, F, Q, Value, When
from django.utils import timezone

from curation.browsing.audience import Audience
from curation.browsing.selection import Selection, selected_items
from curation.exchange.models import ImportEvent
from curation.jobs.models import JobKind
from curation.library.models import Collection, Item
from curation.library.search.fields import listed

PERIOD = timedelta(days=7)
UNCONCLUDED = (*Item.SEALED, Item.State.DISPUTED)


class NewArticle(NamedTuple):
    item: int
    queries: int  # How many of the saved queries found it.


def rank_new_articles(audience: Audience, *, by_model: bool = False) -> list[NewArticle]:
    """Put the labelled ones first, and then those not concluded. Those that were set aside are left out.

    Only `by_model` lets a suggestion, or the queue's order, have a say. All states short of a conclusion
    rank alike, so the order gives away no curator's answer.
    """
    collection = audience.collection
    found_by = _queries_by_article(collection)
    place = _place_by_model(collection) if by_model else Value(0)
    new = list(
        Item.objects.filter(article__in=listed(list(found_by))).values_list("pk", "article", "state", place)
    )
    decided = listed([pk for pk, _, state, _ in new if state == Item.State.DECIDED])
    labelled = selected_items(audience, Selection()).filter(pk__in=decided).exclude(labels=[])
    rows = [(0, 0, *row) for row in labelled.values_list("pk", "article")]
    if not audience.public:
        rows += [(1, place, pk, article) for pk, article, state, place in new if state in UNCONCLUDED]
    retracted = set(collection.articles.filter(retracted=True).values_list("pk", flat=True))
    ranked = sorted(
        (article in retracted, part, place, -len(found_by[article]), -pk) for part, place, pk, article in rows
    )
    return [NewArticle(-pk, -queries) for *_, queries, pk in ranked]


def _place_by_model(collection: Collection) -> Any:
    """Return a number that is lowest for the likeliest to be included, or for the surest suggestion."""
    if collection.task.seeks_positives:
        return F("rank")
    is_current = Q(suggestion__revision=F("revision"), suggestion__confidence__isnull=False, audit=False)
    return Case(When(is_current, then=-F("suggestion__confidence")), default=0.0)


def _queries_by_article(collection: Collection) -> dict[int, set[int]]:
    """Return the saved queries that found each new article. An undone run has no events."""
    recent = Q(ended_at__gte=timezone.now() - PERIOD) | Q(ended_at=None)
    runs = collection.jobs.filter(recent, kind=JobKind.IMPORT, params__has_key="saved")
    queries = dict(runs.values_list("pk", "params__saved__pk"))
    events = ImportEvent.objects.filter(job__in=listed(list(queries)))
    # A copy that has been merged away does not make an older article new.
    new = events.filter(is_new=True, copy_id=None).values("article")
    found_by = defaultdict(set)
    for article, job in events.filter(article__in=new).values_list("article", "job"):
        found_by[article].add(queries[job])
    return found_by
