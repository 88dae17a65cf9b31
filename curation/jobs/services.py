"""Putting jobs on a queue, and taking them off."""

import logging
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from curation.celery import RUN_JOB, app, broker_connection
from curation.jobs.models import HOSTS, Job
from curation.jobs.signals import job_ended

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3


def enqueue(job: Job) -> Job:
    job.save()
    transaction.on_commit(lambda: notify_worker(job))
    return job


def notify_worker(job: Job) -> None:
    """Tell a worker to look at the job. A lost or repeated message is harmless."""
    try:
        Job.objects.filter(pk=job.pk).update(rung_at=Now())
        if job.queue in HOSTS:  # Spare workers find their jobs in the database.
            return
        with broker_connection() as connection:
            app.send_task(RUN_JOB, [job.pk], queue=job.queue, connection=connection)
    except Exception as error:  # Each transport has its own errors, and the sweep will try again.
        logger.warning("%s waits for the broker: %s", job.log_name, error)


def end(jobs: QuerySet[Job], state: Job.State, **fields: Any) -> int:
    """End these jobs, and return how many there were."""
    with transaction.atomic():
        # Locked, so that of a worker and someone who cancels, only one ends the job.
        ids = list(jobs.select_for_update(of=["self"], no_key=True).values_list("pk", flat=True))
        ended = Job.objects.filter(pk__in=ids)
        ended.update(state=state, ended_at=Now(), claim=None, seconds_left=None, step="", **fields)
        for job in ended:
            job_ended.send(Job, job=job)
    return len(ids)


def requeue(jobs: QuerySet[Job], *, blame: str = "") -> None:
    """Take jobs from their worker. With `blame` the attempt counts, and after the last it is the error."""
    if blame:
        end(jobs.filter(attempts__gte=MAX_ATTEMPTS), Job.State.FAILED, error=blame)
    attempts = F("attempts") - int(not blame)
    jobs.update(
        state=Job.State.QUEUED, attempts=attempts, claim=None, rung_at=None, seconds_left=None, step=""
    )


def cancel(job: Job) -> None:
    """Cancel a job at once: without its claim, the worker can write nothing more, and stops."""
    end(Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE), Job.State.CANCELLED)
    job.refresh_from_db()
