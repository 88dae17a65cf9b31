"""Spare workers: starting them while a worker is at a long job, and what they do."""

import logging
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import Error, connection

from curation.cli.runtime.children import Child, release_tagged
from curation.jobs.models import HOSTS
from curation.jobs.overtaking import is_held_up, long_jobs, next_for_spare
from curation.jobs.presence import TAG, Heartbeat
from curation.jobs.running import run_job, stopping

logger = logging.getLogger(__name__)

MOST_SPARES = 4  # For each worker. This bounds their memory.
SECONDS_BETWEEN_LOOKS = 0.2
SECONDS_BETWEEN_HOSTED_LOOKS = 1  # These are made even while the worker is idle.
SECONDS_KEPT = 300  # After a spare was last needed, so that the next long job finds it warm.


class SpareWorkers(threading.Thread):
    """Keeps one spare free for as long as the queue is held up."""

    def __init__(self, queue: str) -> None:
        super().__init__(daemon=True)
        self.queue = queue
        self.tag_prefix = f"{TAG}-"  # So whoever releases this worker's jobs releases theirs too.
        self.children: list[Child] = []

    def run(self) -> None:
        host = HOSTS.get(self.queue)
        while not stopping.wait(SECONDS_BETWEEN_HOSTED_LOOKS if host else SECONDS_BETWEEN_LOOKS):
            with _surviving_outages():
                self._remove_ended()
                may_be_needed = host or Heartbeat.job
                if may_be_needed and len(self.children) < MOST_SPARES and self._all_are_at_long_jobs():
                    served = (host, "--hosted", self.queue) if host else (self.queue,)
                    self.children.append(Child(self.tag_prefix, "worker", *served, "--spare"))

    def close(self) -> None:
        """End the spares, and hand their jobs back."""
        stopping.set()
        self.join()
        for child in self.children:
            child.kill()
            release_tagged(child.tag, crashed=False)

    def _remove_ended(self) -> None:
        for child in [child for child in self.children if child.failure()]:
            self.children.remove(child)
            child.kill()
            release_tagged(child.tag, crashed=True)

    def _all_are_at_long_jobs(self) -> bool:
        of_spares = long_jobs(self.queue).filter(worker__contains=f":{self.tag_prefix}")
        return is_held_up(self.queue) and of_spares.count() >= len(self.children)


def work_as_spare(queue: str) -> None:
    """Run the jobs that would wait. They come from the database: a busy worker may hold their messages."""
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    needed_at = time.monotonic()
    while not stopping.is_set() and time.monotonic() - needed_at < SECONDS_KEPT:
        with _surviving_outages():
            if is_held_up(queue):
                needed_at = time.monotonic()
                if job_id := next_for_spare(queue):
                    run_job(job_id)
                    continue
        time.sleep(SECONDS_BETWEEN_LOOKS)


@contextmanager
def _surviving_outages() -> Iterator[None]:
    try:
        yield
    except (Error, OSError) as error:
        logger.warning("No spare worker can help for now: %s", str(error).partition("\n")[0])
        connection.close()
        stopping.wait(5)
