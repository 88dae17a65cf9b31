"""Slow per-item work, done in shifts so that neither a training nor another collection waits long."""

import time
from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet

from classifiers.model import Progress
from curation.jobs.models import Job
from curation.jobs.running import Run
from curation.library.locking import note_change
from curation.library.models import Item
from curation.library.selectors import in_chunks

SHIFT_SECONDS = 180
CHUNK = 500


def catch_up(
    run: Run, pending: QuerySet[Item], work: Callable[[list[Item], Progress], None]
) -> dict[str, Any]:
    total, done, deadline = pending.count(), 0, time.monotonic() + SHIFT_SECONDS
    someone_waits = Job.objects.filter(queue=run.job.queue, state=Job.State.QUEUED, created_by__isnull=False)
    cut_short = False
    for chunk in in_chunks(pending, CHUNK):
        total = max(total, done + len(chunk))  # An import may be adding more.
        work(chunk, run.stage(done / total, (done + len(chunk)) / total))
        done += len(chunk)
        if cut_short := time.monotonic() > deadline or someone_waits.exists():
            break
    note_change(run.job.collection)  # The suggestions can now be better.
    return {"items": done, "more": cut_short}
