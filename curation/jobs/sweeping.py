"""Recovery from lost messages and dead workers."""

import socket
from datetime import timedelta

import psutil
from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from curation.jobs.models import SILENCE_MEANS_DEAD, Job, Queue, Worker
from curation.jobs.presence import worker_name
from curation.jobs.services import end, ring

MAX_ATTEMPTS = 3
RING_AGAIN_AFTER = timedelta(seconds=20)


def sweep() -> None:
    now = timezone.now()
    silent = Job.objects.filter(state=Job.State.RUNNING, heartbeat_at__lt=now - SILENCE_MEANS_DEAD)
    if silent.exists():  # A read first, since even an empty write takes SQLite's only write lock.
        _requeue(silent)
    gone = Worker.objects.filter(seen_at__lt=now - SILENCE_MEANS_DEAD)
    if gone.exists():
        gone.delete()
    unheard = Q(rung_at=None) | Q(rung_at__lt=now - RING_AGAIN_AFTER)
    for job in Job.objects.filter(unheard, state=Job.State.QUEUED).order_by("pk"):
        ring(job)
    _remove_ended_folders()


def release_worker(name: str, *, crashed: bool) -> None:
    """Frees the job of a worker known to be gone. Only a crash counts against the job."""
    jobs = Job.objects.filter(state=Job.State.RUNNING, worker=name)
    if not crashed:
        jobs.update(attempts=F("attempts") - 1)
    _requeue(jobs)
    Worker.objects.filter(name=name).delete()


def release_dead_local_workers() -> None:
    """After a crash of everything, this saves waiting for the heartbeats to go stale."""
    processes = psutil.process_iter(["status"])
    alive = {worker_name(each.pid) for each in processes if each.info["status"] != psutil.STATUS_ZOMBIE}
    for name in set(Job.objects.filter(state=Job.State.RUNNING).values_list("worker", flat=True)) - alive:
        if name.startswith(f"{socket.gethostname()}:"):
            release_worker(name, crashed=True)


def _requeue(jobs: QuerySet[Job]) -> None:
    end(
        jobs.filter(attempts__gte=MAX_ATTEMPTS),
        Job.State.FAILED,
        error=f"The worker died {MAX_ATTEMPTS} times during this job. It may be out of memory or disk.",
    )
    jobs.update(state=Job.State.QUEUED, claim=None, rung_at=None, seconds_left=None, step="")


def _remove_ended_folders() -> None:
    names = [folder.name for folder in (settings.HOME / "jobs").glob("*-*-*-*-*")]
    ended = Job.objects.filter(folder_name__in=names).exclude(state__in=Job.ACTIVE)
    # Whoever asked for an instant job reads its answer and removes it, unless they died first.
    for job in ended.exclude(queue=Queue.INSTANT, ended_at__gt=timezone.now() - SILENCE_MEANS_DEAD):
        job.remove_folder()
