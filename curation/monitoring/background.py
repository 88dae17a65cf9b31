"""The metrics of jobs, workers and webhooks, which each scrape reads from the database."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import product

from django.conf import settings
from django.db import Error
from django.db.models import Count, F, Min
from django.db.models.functions import Now
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from curation.jobs.models import HOSTS, SCHEDULER, Job, Queue, Worker
from curation.monitoring.models import JobCount, KnownWorker
from curation.monitoring.recording import DEAD_WORKERS_KEPT
from curation.webhooks.models import Delivery

QUEUES = (*Queue.values, *HOSTS)
OUTCOMES = [state for state in Job.State.values if state not in Job.ACTIVE]


class BackgroundWork(Collector):
    """Gives every series that can exist, even at zero, or Prometheus would miss its first increase."""

    def collect(self) -> Iterator[Metric]:
        try:
            metrics = [*_queues(), _webhook_queue(), _outcomes(), _workers_alive(), _heartbeat_ages()]
        except Error:
            metrics = []
        yield GaugeMetricFamily("litcurate_database_up", "Whether the database answers.", int(bool(metrics)))
        yield from metrics


def _queues() -> Iterator[Metric]:
    active = Job.objects.filter(state__in=Job.ACTIVE).values("queue", "state")
    rows = active.annotate(count=Count("pk"), age=Now() - Min("created_at"))
    found = {(row["queue"], row["state"]): (row["count"], row["age"].total_seconds()) for row in rows}
    lengths = GaugeMetricFamily(
        "litcurate_jobs", "Jobs that are queued or running.", labels=["queue", "state"]
    )
    ages = GaugeMetricFamily(
        "litcurate_oldest_job_age_seconds", "The age of the oldest such job.", labels=["queue", "state"]
    )
    for labels in product(QUEUES, [state.value for state in Job.ACTIVE]):
        count, age = found.get(labels, (0, 0))
        lengths.add_metric(labels, count)
        ages.add_metric(labels, age)
    yield from (lengths, ages)


def _webhook_queue() -> Metric:
    waiting = Delivery.objects.filter(due_at__isnull=False).count()
    return GaugeMetricFamily("litcurate_webhook_messages_waiting", "Messages yet to be delivered.", waiting)


def _outcomes() -> Metric:
    counts = {(row.kind, row.outcome): row.count for row in JobCount.objects.all()}
    metric = CounterMetricFamily("litcurate_jobs_ended", "Jobs that have ended.", labels=["kind", "outcome"])
    for labels in product(settings.JOB_RUNNERS, OUTCOMES):
        metric.add_metric(labels, counts.get(labels, 0))
    return metric


def _workers_alive() -> Metric:
    alive = list(Worker.alive().values_list("queue", flat=True))
    metric = GaugeMetricFamily("litcurate_workers", "Workers with a recent heartbeat.", labels=["queue"])
    for queue in (*Queue.values, SCHEDULER):
        metric.add_metric([queue], alive.count(queue))
    return metric


def _heartbeat_ages() -> Metric:
    # In this order, so that a worker whose row is deleted between the two queries is in one of them.
    present = list(Worker.objects.exclude(queue="").values_list("queue", "name", Now() - F("seen_at")))
    dead = KnownWorker.objects.exclude(last_seen_at=None).values_list(
        "queue", "name", Now() - F("last_seen_at")
    )
    ages: dict[tuple[str, str], timedelta] = {(queue, name): age for queue, name, age in [*dead, *present]}
    metric = GaugeMetricFamily(
        "litcurate_worker_heartbeat_age_seconds",
        "The time since a worker's last heartbeat.",
        labels=["queue", "worker"],
    )
    for (queue, name), age in ages.items():
        if age < DEAD_WORKERS_KEPT or age == min(ages[other] for other in ages if other[0] == queue):
            metric.add_metric([queue, name], max(0, age.total_seconds()))
    return metric
