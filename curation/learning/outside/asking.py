"""The job that asks a collection's LLM, one item at a time, within its daily budget."""

import time
from datetime import timedelta
from typing import Never

from django.utils import timezone

from classifiers.outside.chat import Chat, ChatError, Unsupported
from curation.jobs.running import Run
from curation.learning.models import Endpoint, OutsideScore
from curation.learning.outside.endpoints import key_of
from curation.learning.outside.pending import RETRY_AFTER, next_items
from curation.learning.outside.questions import Questions
from curation.learning.outside.sources import by_key, find_quotes
from curation.library.locking import note_change, writing
from curation.library.models import Item

BATCH = 20  # Then the head of the queue is looked up again.
TIME_SLICE = 30  # Seconds, after which the suggestions take in what has come.
SET_ASIDE_FOR = timedelta(days=1)  # After nonsense or a second failure, which would likely come again.
FAILURES_BEFORE_A_PAUSE = 3  # In a row, so that one awkward article stops no other.
FIRST_PAUSE = timedelta(seconds=30)  # It doubles with each further failure.
MOST_DOUBLINGS = 7
NONSENSE = "The model's reply was not in the form that it was asked for."
NO_KEY = "The stored key is from another installation. Enter it again."


def run_asking(run: Run) -> dict[str, Never]:
    collection = run.job.collection
    endpoints = Endpoint.objects.filter(collection=collection).select_related("collection", "source")
    deadline = time.monotonic() + TIME_SLICE
    answers = 0
    while time.monotonic() < deadline and (endpoint := endpoints.first()) and endpoint.may_be_asked:
        if not (ids := next_items(endpoint, BATCH)):
            break
        questions = Questions(endpoint.collection, ids, endpoint.examples)
        for item in filter(None, map(questions.items.get, ids)):
            if time.monotonic() < deadline:
                answers += _ask(run, questions, item)
    if answers:
        note_change(collection)
    return {}  # Any curator may read a job.


def _ask(run: Run, questions: Questions, item: Item) -> bool:
    """Ask about one item if the budget allows, and say whether an answer was stored."""
    question, label_ids = questions.about(item)
    if not (reserved := _reserve(run, item)):
        return False
    chat, row, has_failed = reserved
    try:
        opinion = question.read(chat.ask(question))
    except ChatError as error:
        _note_failure(run, chat, row, error, SET_ASIDE_FOR if has_failed else RETRY_AFTER)
        return False
    if opinion is None:
        _note_failure(run, chat, row, ChatError(NONSENSE), SET_ASIDE_FOR)
        return False
    scores = by_key({label_ids[name]: score for name, score in opinion.scores.items()})
    evidence, _ = find_quotes(
        question.document, {label_ids[name]: its for name, its in opinion.quotes.items()}
    )
    with writing(run.job.collection):
        run.record()
        Endpoint.objects.filter(source=row.source_id).update(failures=0, problem="")
        # The row has gone if the item or the source has, or if the model was changed meanwhile.
        stored = OutsideScore.objects.filter(pk=row.pk)
        guidelines = questions.labels.version
        return bool(stored.update(scores=scores, evidence=evidence, guidelines=guidelines, retry_at=None))


def _reserve(run: Run, item: Item) -> tuple[Chat, OutsideScore, bool] | None:
    """Spend one request, and mark the item as asked about, before anything is sent.

    So neither a second worker nor a retry after a crash can exceed the budget. The settings are read afresh.
    Also say whether the last question about the item failed.
    """
    with writing(run.job.collection) as collection:
        run.record(step="Waiting for the LLM")
        endpoint = Endpoint.objects.filter(collection=collection).first()
        is_current = collection.items.filter(pk=item.pk, revision=item.revision).exists()
        if not (endpoint and endpoint.may_be_asked and is_current):
            return None
        if (key := key_of(endpoint)) is None:
            Endpoint.objects.filter(pk=endpoint.pk).update(enabled=False, problem=NO_KEY)
            return None
        endpoint.requests = endpoint.requests_today + 1
        endpoint.day = timezone.now().date()
        endpoint.save(update_fields=["requests", "day"])
        scores = endpoint.source.scores
        scores.filter(item=item).exclude(revision=item.revision).delete()
        has_failed = scores.filter(item=item, retry_at__isnull=False).exists()
        row, _ = scores.update_or_create(
            item=item, revision=item.revision, defaults={"retry_at": timezone.now() + RETRY_AFTER}
        )
        return Chat(endpoint.url, endpoint.model, key, endpoint.unsupported), row, has_failed


def _note_failure(run: Run, chat: Chat, row: OutsideScore, error: ChatError, wait: timedelta) -> None:
    with writing(run.job.collection):
        run.record()
        endpoint = Endpoint.objects.filter(source=row.source_id, url=chat.url, model=chat.model).first()
        if endpoint is None:
            return
        if isinstance(error, Unsupported):
            endpoint.unsupported.append(error.name)
            wait = timedelta(0)
        else:
            endpoint.failures += 1
            endpoint.problem = str(error)
            if (beyond := endpoint.failures - FAILURES_BEFORE_A_PAUSE) >= 0:
                endpoint.paused_until = timezone.now() + FIRST_PAUSE * 2 ** min(beyond, MOST_DOUBLINGS)
        endpoint.save()
        OutsideScore.objects.filter(pk=row.pk).update(retry_at=timezone.now() + wait)
