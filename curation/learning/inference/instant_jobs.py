"""Asking a warm worker for scores, and waiting for the answer: the web process holds no model."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, TypedDict

from django.db.models.functions import Now

from curation.accounts.models import User
from curation.jobs.models import Job, JobKind, Queue, Worker
from curation.jobs.services import enqueue
from curation.jobs.sweeping import ANSWERS_KEPT
from curation.library.models import Collection
from curation.library.views.serializers import LabelNames, SpanReply
from curation.review.audit_text import refuse_audit_text
from curation.web.errors import Conflict, Unavailable

SECONDS_TO_WAIT = 60
SECONDS_BETWEEN_LOOKS = 0.02


class PredictionReply(TypedDict):
    labels: LabelNames
    scores: Annotated[dict[str, float], "Of over 50 labels, the likeliest, unless `all_scores` was sent."]
    evidence: Annotated[dict[str, list[SpanReply]], "Phrases, then the sentence. For 25 of over 50."]


class PredictionsReply(TypedDict):
    results: list[PredictionReply]
    thresholds: Annotated[dict[str, float], "Of each label that has a score in the results."]
    quick_version: int
    deep_version: int | None


def question_path(job: Job) -> Path:
    return job.folder / "question.json"


def answer_path(job: Job) -> Path:
    return job.folder / "answer.json"


def ask(
    collection: Collection, user: User, records: Sequence[dict[str, Any]], *, all_scores: bool = False
) -> PredictionsReply:
    """Score the records, and wait for the answer."""
    if not collection.quick_version:
        raise Conflict("This collection has no model yet. One appears seconds after its first import.")
    refuse_audit_text(collection, user, records)
    question = {"records": records, "all_scores": all_scores}
    return await_answer(put_question(collection, user, JobKind.PREDICT, question))


def put_question(collection: Collection, user: User, kind: JobKind, question: object) -> Job:
    """Queue a question. The text goes through files, never the database."""
    abandoned = collection.jobs.filter(kind=kind, ended_at__lt=Now() - ANSWERS_KEPT)
    for old in abandoned:
        _forget(old)
    job = Job(collection=collection, created_by=user, kind=kind, queue=Queue.INSTANT, title="Check text")
    job.folder.mkdir(parents=True)
    try:
        question_path(job).write_text(json.dumps(question))
        return enqueue(job)
    except BaseException:
        job.remove_folder()
        raise


def await_answer(job: Job) -> Any:
    """Wait for the answer, and keep neither it nor the question."""
    try:
        _wait_for(job)
        return json.loads(answer_path(job).read_text())
    finally:
        _forget(job)


def has_no_worker(job: Job) -> bool:
    return bool(job.notice) and job.queue not in Worker.served_queues()


def _forget(job: Job) -> None:
    Job.objects.filter(pk=job.pk).delete()
    job.remove_folder()


def _wait_for(job: Job) -> None:
    deadline = time.monotonic() + SECONDS_TO_WAIT
    job.refresh_from_db(fields=["state", "error"])
    while job.is_active:
        if time.monotonic() > deadline:
            raise Unavailable("The worker did not answer in time. Try again, or send less text.")
        if has_no_worker(job):
            raise Unavailable(job.notice)
        time.sleep(SECONDS_BETWEEN_LOOKS)
        job.refresh_from_db(fields=["state", "error"])
    if job.state != Job.State.DONE:
        raise Unavailable(job.error or "The scoring was cancelled.")
