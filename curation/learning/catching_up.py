"""Slow per-item work, done in shifts so that a training never waits long for the same worker."""

import time
from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet

from classifiers.model import Progress
from curation.jobs.running import Run
from curation.library.locking import note_change
from curation.library.models import Item
from curation.library.selectors import in_chunks

SHIFT_SECONDS = 180
CHUNK = 1000


def catch_up(
    run: Run, pending: QuerySet[Item], work: Callable[[list[Item], Progress], None]
) -> dict[str, Any]:
    total, done, deadline = pending.count(), 0, time.monotonic() + SHIFT_SECONDS
    for chunk in in_chunks(pending, CHUNK):
        total = max(total, done + len(chunk))  # An import may be adding more.
        work(chunk, run.stage(done / total, (done + len(chunk)) / total))
        done += len(chunk)
        if time.monotonic() > deadline:
            break
    note_change(run.job.collection)  # The suggestions can now be better.
    return {"items": done, "more": time.monotonic() > deadline}
