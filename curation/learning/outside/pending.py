"""Which items the LLM is asked about next, and queueing the job that asks."""

from datetime import timedelta
from itertools import chain, zip_longest

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from curation.jobs.models import OUTSIDE, Job
from curation.jobs.services import enqueue
from curation.learning.datasets import trainable_items
from curation.learning.models import Endpoint
from curation.library.locking import writing
from curation.library.models import Collection, How, Item
from curation.library.selectors import items_of, open_items
from curation.review.queue.head import head_of_queue

ASK = "ask-llm"  # The kind of job.
MOST_DECIDED = 300  # Enough to weigh it by. As many audit items are enough to measure it.
SHARE_FOR_THE_REST = 0.5  # Of the budget. Curators' decisions will change the head all day.
RETRY_FAILED_AFTER = timedelta(minutes=1)  # A job.
RETRY_AFTER = timedelta(minutes=10)  # An item.


def next_items(endpoint: Endpoint, count: int) -> list[int]:
    """Return the most urgent items that have no cached answer: the head, decided ones, then the rest."""
    if not (endpoint.collection.quick_version or endpoint.collection.task.seeks_positives):
        return []  # The queue has no order yet, and nothing can tell the likeliest labels.
    cached = endpoint.source.scores.filter(item=OuterRef("pk"), revision=OuterRef("revision"))
    waits = Q(retry_at__gt=timezone.now())
    is_cached = Exists(cached.filter(waits | Q(retry_at=None)))
    guidelines = endpoint.collection.label_snapshot().version
    is_fresh = Exists(cached.filter(waits | Q(retry_at=None, guidelines=guidelines)))
    # Only the head is asked again when the labels or their guidelines change.
    for select, is_done in ((head_of_queue, is_fresh), (_decided, is_cached)):
        wanted = select(endpoint.collection)
        done = set(Item.objects.filter(is_done, pk__in=wanted).values_list("pk", flat=True))
        if found := [pk for pk in wanted if pk not in done]:
            return found[:count]
    spare = int(SHARE_FOR_THE_REST * endpoint.daily_budget) - endpoint.requests_today
    rest = open_items(endpoint.collection, audit=False).exclude(is_cached).order_by("rank", "draw")
    return _first(rest, min(count, spare)) if spare > 0 else []


def _decided(collection: Collection) -> list[int]:
    """Return items whose answers can weigh or measure the LLM. No question holds its item's own answer."""
    samples = [
        _first(
            items.filter(state=Item.State.DECIDED).exclude(decided_by=How.BULK).order_by("draw"), MOST_DECIDED
        )
        for items in (trainable_items(collection), items_of(collection, audit=True))
    ]
    return [pk for pk in chain.from_iterable(zip_longest(*samples)) if pk]


def _first(items: QuerySet[Item], count: int) -> list[int]:
    return list(items.values_list("pk", flat=True)[:count])


def count_set_aside(endpoint: Endpoint) -> int:
    """Count the items that are not asked about for a day, since they got no usable reply."""
    return endpoint.source.scores.filter(retry_at__gt=timezone.now() + RETRY_AFTER).count()


def ask_where_due() -> None:
    """Queue a job for each LLM that has something to be asked, and may be."""
    for endpoint in Endpoint.objects.filter(enabled=True).select_related("collection", "source"):
        collection = endpoint.collection
        jobs = collection.jobs.filter(kind=ASK)
        has_just_failed = ~Q(state=Job.State.DONE) & Q(ended_at__gt=timezone.now() - RETRY_FAILED_AFTER)
        in_the_way = jobs.filter(Q(state__in=Job.ACTIVE) | has_just_failed)
        if not endpoint.may_be_asked or in_the_way.exists() or not next_items(endpoint, 1):
            continue
        with writing(collection):
            if not in_the_way.exists():  # A second scheduler may have been first.
                jobs.delete()
                enqueue(Job(collection=collection, kind=ASK, queue=OUTSIDE, title="Ask the LLM"))
