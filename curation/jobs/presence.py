"""How a worker shows that it, and the job in its hands, are alive."""

import logging
import os
import socket
import threading
import time

from django.db import Error, close_old_connections
from django.utils import timezone

from curation.jobs.models import HEARTBEAT, Job, Worker

logger = logging.getLogger(__name__)


def worker_name(pid: int | None = None) -> str:
    return f"{socket.gethostname()}:{pid or os.getpid()}"


class Heartbeat(threading.Thread):
    """A thread of its own, so that a long step inside a library does not look like death."""

    job_id: int | None = None

    def __init__(self, queue: str) -> None:
        super().__init__(daemon=True)
        self.queue = queue

    def run(self) -> None:
        while True:
            try:
                close_old_connections()
                self.beat()
            except Error as error:
                logger.warning("The heartbeat could not reach the database: %s", error)
            time.sleep(HEARTBEAT.total_seconds())

    def beat(self) -> None:
        now, name = timezone.now(), worker_name()
        Worker(name=name, queue=self.queue, seen_at=now).save()
        if job_id := Heartbeat.job_id:
            Job.objects.filter(pk=job_id, worker=name, state=Job.State.RUNNING).update(heartbeat_at=now)
