"""Slow per-item work, in chunks that any number of workers share.

The jobs of one kind in a collection make one pass over its items, in order of id. Each notes its chunk in
its own row, and takes the next from beyond all of those. So no chunk is done twice, and the chunk of a
worker that dies is handed on with its job. A job ends after a time slice, so that neither a training nor
another collection waits long. `schedule` adds jobs to the pass while workers are free. One of them
also looks, before each chunk, for urgent items that the pass has not reached.
"""

import time
from collections.abc import Callable, Sequence

from django.db.models import Model, QuerySet

from classifiers.model import Progress
from curation.jobs.models import Job
from curation.jobs.running import Run
from curation.learning.job_state import Cursor, has_more
from curation.library.bulk import upsert
from curation.library.locking import note_change, writing
from curation.library.models import Collection, Item

TIME_SLICE = 180  # Seconds.
CHUNK = 500


def process_in_chunks(
    run: Run,
    pending: QuerySet[Item],
    work: Callable[[list[Item], Progress], Sequence[Model]],
    urgent: Callable[[Collection], list[int]] | None = None,
) -> Cursor:
    """Run `work` on the pending items, the `urgent` ids first, and store the rows that it returns."""
    chunks = Chunks(run, pending)
    deadline = time.monotonic() + TIME_SLICE
    someone_waits = Job.objects.filter(queue=run.job.queue, state=Job.State.QUEUED, created_by__isnull=False)
    cut_short = False
    announced = False
    while not cut_short:
        if urgent and (ahead := chunks.take_urgent(urgent)):
            chunks.store_urgent(work(ahead, chunks.progress(len(ahead))), len(ahead))
            if not announced:  # Only once, since the update that follows changes what is urgent.
                note_change(run.job.collection)
                announced = True
        if not (chunk := chunks.take()):
            break
        chunks.store(work(chunk, chunks.progress(len(chunk))), len(chunk))
        cut_short = time.monotonic() > deadline or someone_waits.exists()
    note_change(run.job.collection)  # The suggestions can now be better.
    return chunks.cursor | {"more": cut_short}


def could_use_help(jobs: Sequence[Job]) -> bool:
    """Say whether the pass that these jobs make has enough left for one more."""
    if any(job.ended_at and not has_more(job) for job in jobs):  # It has reached the end, or failed.
        return False
    running: list[Cursor] = [job.result for job in jobs if job.state == Job.State.RUNNING]
    return any(cursor.get("left", 0) > CHUNK for cursor in running)


class Chunks:
    """Hands one job its chunks of a pass."""

    def __init__(self, run: Run, pending: QuerySet[Item]) -> None:
        self.run = run
        self.pending = pending.order_by("pk")
        self.cursor: Cursor = {"items": 0, "after": 0, "until": 0} | run.job.result
        self.total = pending.count()
        self.done_before = self._done_by_all()
        self.done = 0

    def take(self) -> list[Item]:
        """Return the chunk that an earlier attempt left unfinished, or else reserve the next."""
        while not (items := self._items()):
            after = max(self._furthest(), self.cursor["until"])
            ids = list(self.pending.filter(pk__gt=after).values_list("pk", flat=True)[:CHUNK])
            if not ids:
                break
            with writing(self.run.job.collection):  # Not held for the search, which may take a scan.
                if self._furthest() > after:  # Another job was quicker.
                    continue
                self.done = self._done_by_all() - self.done_before
                self.total = max(self.total, self.done + len(ids))  # An import may be adding more.
                self._move({"after": after, "until": ids[-1], "left": self.total - self.done - len(ids)})
        return items

    def take_urgent(self, urgent: Callable[[Collection], list[int]]) -> list[Item]:
        """Return the urgent items that no job has reserved. Only the oldest running job gets any."""
        if (
            self.total <= CHUNK
            or self._jobs().filter(state=Job.State.RUNNING, pk__lt=self.run.job.pk).exists()
        ):
            return []
        return list(self.pending.filter(pk__in=urgent(self.run.job.collection), pk__gt=self._furthest()))

    def progress(self, size: int) -> Progress:
        total = max(self.total, self.done + size)
        return self.run.stage(self.done / total, (self.done + size) / total)

    def store(self, rows: Sequence[Model], size: int) -> None:
        self._store(rows, {"after": self.cursor["until"], "items": self.cursor["items"] + size})

    def store_urgent(self, rows: Sequence[Model], size: int) -> None:
        self._store(rows, {"items": self.cursor["items"] + size})
        self.done += size

    def _store(self, rows: Sequence[Model], changes: Cursor) -> None:
        """Save the rows, unless the job was handed on: they could overwrite newer ones."""
        with writing(self.run.job.collection):
            self._move(changes)
            upsert(rows)

    def _items(self) -> list[Item]:
        return list(self.pending.filter(pk__gt=self.cursor["after"], pk__lte=self.cursor["until"])[:CHUNK])

    def _move(self, changes: Cursor) -> None:
        self.cursor |= changes
        self.run.record(result=self.cursor)

    def _furthest(self) -> int:
        return max((cursor.get("until", 0) for cursor in self._cursors()), default=0)

    def _done_by_all(self) -> int:
        return sum(cursor.get("items", 0) for cursor in self._cursors())

    def _cursors(self) -> list[Cursor]:
        return list(self._jobs().values_list("result", flat=True))

    def _jobs(self) -> QuerySet[Job]:
        return self.run.job.collection.jobs.filter(kind=self.run.job.kind, created_by=None)
