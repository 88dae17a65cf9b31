"""Counting the jobs that end, and remembering the workers that die."""

from datetime import timedelta
from typing import Any

from django.db.models import Exists, F, OuterRef, Q
from django.db.models.functions import Now

from curation.jobs.models import Job, Worker
from curation.monitoring.models import JobCount, KnownWorker

DEAD_WORKERS_KEPT = timedelta(days=7)


def count_job(job: Job, **_: Any) -> None:
    outcome = {"kind": job.kind, "outcome": job.state}
    counter = JobCount.objects.filter(**outcome)
    if not counter.update(count=F("count") + 1):
        JobCount.objects.bulk_create([JobCount(**outcome)], ignore_conflicts=True)
        counter.update(count=F("count") + 1)


def note_worker_started(instance: Worker, created: bool, **_: Any) -> None:
    if created and instance.queue:  # The health check writes a row with no queue.
        _remember(instance, last_seen_at=None)


def note_worker_gone(instance: Worker, **_: Any) -> None:
    if instance.queue:
        _remember(instance, last_seen_at=instance.seen_at)


def _remember(worker: Worker, **fields: Any) -> None:
    """Record the worker, and forget the dead of its queue that were replaced on their host, or are old."""
    first = {"queue": worker.queue, "host": worker.name.partition(":")[0], "started_at": worker.seen_at}
    KnownWorker.objects.update_or_create(name=worker.name, defaults=fields, create_defaults=first | fields)
    of_queue = KnownWorker.objects.filter(queue=worker.queue)
    successors = of_queue.filter(host=OuterRef("host"), started_at__gt=OuterRef("last_seen_at"))
    old = Q(last_seen_at__lt=Now() - DEAD_WORKERS_KEPT) & ~Q(name=worker.name)
    of_queue.filter(Exists(successors) | old).delete()
