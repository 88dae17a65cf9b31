"""The rule that keeps short jobs from waiting behind long ones.

Nobody has to guess a job's length. One that has run for longer than its queue's patience is long, and its
worker then starts a spare worker, which takes the jobs that would wait for it.
"""

from datetime import timedelta

from django.db.models import QuerySet
from django.db.models.functions import Now

from classifiers.kinds import KINDS
from curation.jobs.models import HOSTS, LARGE_UPDATES, OUTSIDE, Job, JobKind, Queue, Worker

# About what a spare needs to load the libraries for such jobs. Any sooner, and waiting would be quicker.
PATIENCE: dict[str, timedelta] = {
    Queue.INSTANT: timedelta(seconds=10),
    Queue.INTERACTIVE: timedelta(seconds=5),
    Queue.DEFAULT: timedelta(seconds=1),
    Queue.GPU: timedelta(seconds=10),
    LARGE_UPDATES: timedelta(seconds=10),
    OUTSIDE: timedelta(seconds=10),
}


def long_jobs(queue: str) -> QuerySet[Job]:
    return Job.objects.filter(queue=queue, state=Job.State.RUNNING, started_at__lt=Now() - PATIENCE[queue])


def is_held_up(queue: str) -> bool:
    """Say whether each of the queue's workers is at a long job or, where it never has any, a job waits."""
    if queue in HOSTS:
        return Job.objects.filter(queue=queue, state=Job.State.QUEUED).exists()
    workers = set(Worker.alive().filter(queue=queue).values_list("name", flat=True))
    return bool(workers) and workers <= set(long_jobs(queue).values_list("worker", flat=True))


def next_for_spare(queue: str) -> int | None:
    """Find the oldest job that may start beside the long ones."""
    kinds = [name for name, kind in KINDS.items() if kind.fine_tuned]  # Each may fill the GPU for long.
    fine_tunings = Job.objects.filter(state=Job.State.QUEUED, kind=JobKind.TRAIN, params__model__in=kinds)
    waiting = Job.ready().filter(queue=queue).exclude(pk__in=fine_tunings)
    return waiting.order_by("pk").values_list("pk", flat=True).first()
