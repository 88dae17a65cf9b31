"""Background jobs, and the workers that run them."""

import shutil
import uuid
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef
from django.db.models.functions import Now
from django.utils import timezone

# Signs of life are stamped and judged by the database's clock, so the hosts' clocks need not agree.
SILENCE_MEANS_DEAD = timedelta(seconds=settings.WORKER_TIMEOUT)
HEARTBEAT = SILENCE_MEANS_DEAD / 18
SCHEDULER = "scheduler"
OUTSIDE = "outside"  # The queue of jobs that wait on another server,
LARGE_UPDATES = "large-updates"  # and that of updates with many labels, which would hold up the others.
PICKUP_GRACE = timedelta(seconds=8)


class Queue(models.TextChoices):
    INSTANT = "instant"  # Someone waits for these, so they never queue behind an update.
    INTERACTIVE = "interactive"
    DEFAULT = "default"
    GPU = "gpu"


# These queues have no worker. That of another queue starts spare workers for them when they are needed.
HOSTS: dict[str, str] = {OUTSIDE: Queue.DEFAULT.value, LARGE_UPDATES: Queue.INTERACTIVE.value}


class JobKind(models.TextChoices):
    """The kinds of job that learning starts or looks for. `settings.JOB_RUNNERS` lists every kind."""

    IMPORT = "import"
    UNDO = "undo"
    BULK = "bulk"
    UPDATE = "refit"  # `curation.learning.training` says how these three differ.
    REBUILD = "relearn"
    TRAIN = "train"
    EMBED = "embed"
    SCORE = "score"
    AUTOMATE = "automate"
    CHECK_DOCUMENTS = "check-documents"
    CHECK_SENTENCES = "check-sentences"
    PREDICT = "predict"
    CHECK = "check"  # Of a draft.
    WARM = "warm"


class Job(models.Model):
    """A piece of background work. This row is the truth, and a message only points a worker at it."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    collection = models.ForeignKey("library.Collection", models.CASCADE, related_name="jobs")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    kind = models.CharField(max_length=20)
    title = models.TextField()
    queue = models.CharField(max_length=20, choices=Queue)
    params = models.JSONField(default=dict)
    undoes = models.ForeignKey("self", models.CASCADE, null=True, related_name="undoings")
    folder_name = models.UUIDField(default=uuid.uuid4, unique=True)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    step = models.TextField(default="")
    seconds_left = models.FloatField(null=True)
    result = models.JSONField(default=dict)
    error = models.TextField(default="")

    attempts = models.PositiveIntegerField(default=0)
    claim = models.UUIDField(null=True)  # Changes hands with the job, which fences out a stalled worker.
    worker = models.TextField(default="")
    created_at = models.DateTimeField(auto_now_add=True)
    rung_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    @classmethod
    def behind_others(cls) -> models.QuerySet[Job]:
        """Return the queued jobs that must let an earlier one end first.

        A collection's changes of one kind keep their order, since one file may correct another. A document
        stands alone.
        """
        documents = cls.objects.filter(state__in=cls.ACTIVE, params__source="document")
        changes = cls.objects.filter(queue=Queue.DEFAULT, state__in=cls.ACTIVE).exclude(pk__in=documents)
        earlier = changes.filter(
            collection=OuterRef("collection"), kind=OuterRef("kind"), pk__lt=OuterRef("pk")
        )
        return changes.filter(Exists(earlier), state=cls.State.QUEUED)

    @classmethod
    def ready(cls) -> models.QuerySet[Job]:
        return cls.objects.filter(state=cls.State.QUEUED).exclude(pk__in=cls.behind_others())

    @property
    def log_name(self) -> str:
        return f"Job {self.pk} ({self.kind}, {self.collection.slug})"

    @property
    def folder(self) -> Path:
        """Return its folder for uploads and checkpoints, which the sweep removes once it has ended."""
        return settings.HOME / "jobs" / str(self.folder_name)

    def remove_folder(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def undoing(self) -> Job | None:
        """Find the job that has undone this one, or is at it."""
        return next(
            (job for job in self.undoings.all() if job.is_active or job.state == Job.State.DONE), None
        )

    @property
    def seconds_taken(self) -> float:
        return (self.ended_at - self.started_at).total_seconds() if self.started_at and self.ended_at else 0

    @property
    def notice(self) -> str:
        """Say why a queued job has not started."""
        if self.state != self.State.QUEUED or timezone.now() - self.created_at < PICKUP_GRACE:
            return ""
        queue = HOSTS.get(self.queue, self.queue)
        if queue in Worker.served_queues():
            if self.behind_others().filter(pk=self.pk).exists():
                return "Waiting for an earlier change to this collection, so that they are made in order."
            if Job.objects.filter(queue=self.queue, state=self.State.RUNNING).exists():
                return "Waiting for a worker to finish another job."
            return "The broker has not delivered this yet."
        return (
            f"No worker has picked this up: none is running for the {queue} queue. "
            f"Start one with `litcurate worker {queue}`, or everything with `litcurate serve`."
        )


class Worker(models.Model):
    """The sign of life of a worker, or of the scheduler."""

    name = models.TextField(primary_key=True)
    queue = models.CharField(max_length=20)
    seen_at = models.DateTimeField()
    machine = models.JSONField(null=True)  # What a `gpu` worker can train with.

    @classmethod
    def alive(cls) -> models.QuerySet[Worker]:
        return cls.objects.filter(seen_at__gt=Now() - 4 * HEARTBEAT)

    @classmethod
    def idle(cls) -> models.QuerySet[Worker]:
        return cls.alive().exclude(name__in=Job.objects.filter(state=Job.State.RUNNING).values("worker"))

    @classmethod
    def served_queues(cls) -> set[str]:
        return set(cls.alive().values_list("queue", flat=True))
