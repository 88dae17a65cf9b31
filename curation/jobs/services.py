"""Putting jobs on a queue, and taking them off."""

import logging
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from curation.celery import RUN_JOB, app
from curation.jobs.models import Job

logger = logging.getLogger(__name__)


def enqueue(job: Job) -> Job:
    job.save()
    transaction.on_commit(lambda: ring(job))
    return job


def ring(job: Job) -> None:
    """Tells a worker to look at the job. A lost or repeated message is harmless."""
    Job.objects.filter(pk=job.pk).update(rung_at=timezone.now())
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            app.send_task(RUN_JOB, [job.pk], queue=job.queue, connection=connection)
    except Exception as error:  # Each transport has its own errors, and the sweep will ring again.
        logger.warning("Job %s waits for the broker: %s", job.pk, error)


def end(jobs: QuerySet[Job], state: Job.State, **fields: Any) -> int:
    return jobs.update(state=state, ended_at=timezone.now(), claim=None, seconds_left=None, step="", **fields)


def cancel(job: Job) -> None:
    """Takes effect at once: without its claim, the worker can write nothing more, and stops."""
    end(Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE), Job.State.CANCELLED)
    job.refresh_from_db()
