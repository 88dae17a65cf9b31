"""Claiming a job, running it, and recording how it ended."""

import logging
import time
import uuid
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from curation.jobs.models import Job
from curation.jobs.presence import worker_name
from curation.jobs.services import end

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_REPORTS = 0.5
SECONDS_BEFORE_ESTIMATE = 3


class JobFailed(Exception):
    """Ends a job with a message in plain words."""


class ClaimLost(BaseException):
    """The job was cancelled or given to another worker. No `except Exception` may swallow that."""


class Run:
    """One attempt at a job, as its runner sees it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._reported_at = 0.0
        self._first_report: tuple[float, float] | None = None

    @property
    def claimed(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, claim=self.job.claim)

    def record(self, **fields: Any) -> None:
        """Inside a transaction, this lets the other writes commit only while the job is still ours."""
        if not self.claimed.update(heartbeat_at=timezone.now(), **fields):
            raise ClaimLost

    def report(self, progress: float, step: str) -> None:
        now = time.monotonic()
        if now - self._reported_at >= SECONDS_BETWEEN_REPORTS:
            self._reported_at = now
            self.record(progress=progress, step=step, seconds_left=self._seconds_left(now, progress))

    def stage(self, start: float, stop: float) -> Callable[[float, str], None]:
        """A `report` for work that makes up one stretch of the job."""
        return lambda progress, step: self.report(start + progress * (stop - start), step)

    def _seconds_left(self, now: float, progress: float) -> float | None:
        # The pace counts from the first real progress, so downloads and resumed work do not distort it.
        if not progress:
            return None
        self._first_report = self._first_report or (now, progress)
        since, baseline = self._first_report
        if now - since < SECONDS_BEFORE_ESTIMATE or progress <= baseline:
            return None
        return (now - since) * (1 - progress) / (progress - baseline)


def claim(job_id: int) -> Run | None:
    now, ticket = timezone.now(), uuid.uuid4()
    # Of two workers that got the same message, only one finds the job still queued.
    Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(
        state=Job.State.RUNNING,
        claim=ticket,
        worker=worker_name(),
        attempts=F("attempts") + 1,
        started_at=now,
        heartbeat_at=now,
    )
    job = Job.objects.select_related("collection").filter(pk=job_id, claim=ticket).first()
    return Run(job) if job else None


def run_job(job_id: int) -> None:
    run = claim(job_id)
    if run is None:
        return
    name = f"Job {job_id} ({run.job.kind}, {run.job.collection.slug})"
    try:
        result = import_string(settings.JOB_RUNNERS[run.job.kind])(run)
    except ClaimLost:
        logger.info("%s was cancelled or handed on", name)
    except (InterfaceError, OperationalError):
        logger.exception("%s lost the database; the sweep will queue it again", name)
    except JobFailed as failure:
        logger.warning("%s failed: %s", name, failure)
        end(run.claimed, Job.State.FAILED, error=str(failure))
    except Exception as error:
        logger.exception("%s failed", name)
        end(run.claimed, Job.State.FAILED, error=_in_plain_words(error))
    else:
        end(run.claimed, Job.State.DONE, progress=1, result=result)
        if run.job.created_by_id:
            logger.info("%s is done", name)


def _in_plain_words(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "The worker ran out of memory."
    if isinstance(error, OSError) and error.strerror:
        return f"The worker could not read or write a file: {error.strerror}."
    return f"The job hit an unexpected error ({type(error).__name__}). The worker's log has the details."
