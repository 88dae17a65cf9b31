"""How a worker shows that it, and the job in its hands, are alive."""

import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable
from pathlib import Path

from django.db import Error, connection
from django.db.models.functions import Now

from curation.jobs.models import HEARTBEAT, SILENCE_MEANS_DEAD, Job, Worker

logger = logging.getLogger(__name__)

SUPERVISED = "LITCURATE_SUPERVISED"  # Holds the tag that `serve`, or a worker, gives its children.
SECONDS_OF_GRACE = SILENCE_MEANS_DEAD.total_seconds() / 3
TAG = os.environ.get(SUPERVISED) or secrets.token_hex(3)


def worker_name(pid: int | None = None, tag: str = TAG) -> str:
    """Name a worker by its host and process, and by a tag, since containers repeat those two."""
    return f"{socket.gethostname()}:{pid or os.getpid()}:{tag}"


class Heartbeat(threading.Thread):
    """Records signs of life from its own thread, so that a long step does not look like death."""

    job: Job | None = None

    def __init__(
        self, queue: str | None, alive_file: Path | None = None, machine: Callable[[], object] = lambda: None
    ) -> None:
        """Beat for a worker of this queue. A spare gives none, and beats only for its job."""
        super().__init__(daemon=True)
        self.queue = queue
        self.alive_file = alive_file
        self.machine = machine
        self._beat_at = self._unbroken_since = 0.0

    def run(self) -> None:
        while True:
            try:
                self.beat()
            except (Error, OSError) as error:
                logger.warning("The heartbeat could not be recorded: %s", str(error).partition("\n")[0])
                connection.close()
            time.sleep(HEARTBEAT.total_seconds())

    def beat(self) -> None:
        if self.queue:
            Worker(name=worker_name(), queue=self.queue, seen_at=Now(), machine=self.machine()).save()
        if job := Heartbeat.job:
            Job.objects.filter(pk=job.pk, claim=job.claim).update(heartbeat_at=Now())
        if self.alive_file:
            self.alive_file.touch()
        now = time.time()  # The monotonic clock does not count a suspended machine's sleep.
        if abs(now - self._beat_at) > SECONDS_OF_GRACE:
            self._unbroken_since = now
        self._beat_at = now

    def is_steady(self) -> bool:
        """Say whether these beats have been getting through for a while, so that others' could have too."""
        return abs(time.time() - self._beat_at) <= SECONDS_OF_GRACE < self._beat_at - self._unbroken_since
