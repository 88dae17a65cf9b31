"""Queueing the learning jobs whose inputs have changed since they last ran."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Exists, Max, OuterRef, Q, Subquery
from django.utils import timezone

from curation.jobs.models import Job, JobKind, Queue, Worker
from curation.jobs.services import enqueue
from curation.learning.chunked_jobs import could_use_help
from curation.learning.job_state import Inputs, has_more, update_queue
from curation.learning.models import Automation, ModelVersion
from curation.learning.training.scheduled import start_due_trainings
from curation.library.locking import writing
from curation.library.models import Collection, Item

AUTOMATIC: dict[JobKind, tuple[str, str]] = {
    JobKind.UPDATE: (Queue.INTERACTIVE, "Update the quick model"),
    JobKind.REBUILD: (Queue.GPU, "Rebuild the quick model"),
    JobKind.CHECK_DOCUMENTS: (Queue.GPU, "Check documents against the rules and labelling"),
    JobKind.CHECK_SENTENCES: (Queue.GPU, "Check imported sentences against the rules"),
    JobKind.SCORE: (Queue.GPU, "Make suggestions with the deep model"),
    JobKind.EMBED: (Queue.GPU, "Prepare new text for the models"),
    JobKind.AUTOMATE: (Queue.GPU, "Label automatically"),
    JobKind.WARM: (Queue.INSTANT, "Load the models for checking text"),
}
SHARED = (JobKind.SCORE, JobKind.EMBED, JobKind.CHECK_SENTENCES)  # Among all free workers.
RETRY_FAILED_AFTER = timedelta(minutes=10)
WAIT_FOR_IMPORT = timedelta(seconds=15)  # A model fitted on half a file would be replaced at once.
REST = 3  # Times the last job's length, for work that every decision asks for but that need not be prompt.
SMALL_CHANGE = 0.01  # Of the examples. Adjustments cope with fewer decisions, so their rebuild rests longer:
LONGER_REST = 30
LONGEST_REST = timedelta(minutes=30)


def enqueue_due_work() -> None:
    start_due_trainings()
    wanted = Q(created_by=None, kind__in=AUTOMATIC) | Q(state__in=Job.ACTIVE)
    jobs = list(Job.objects.filter(wanted).order_by("pk"))
    passes: dict[tuple[int, str], list[Job]] = defaultdict(list)
    for job in jobs:
        if job.created_by_id is None:
            passes[job.collection_id, job.kind].append(job)
    training = any(job.kind == JobKind.TRAIN and job.state == Job.State.RUNNING for job in jobs)
    recently = timezone.now() - WAIT_FOR_IMPORT
    importing = {
        job.collection_id for job in jobs if job.queue == Queue.DEFAULT and job.created_at > recently
    }
    editions = Collection.objects.filter(pk=OuterRef("pk")).annotate(newest=Max("products__versions"))
    in_use = Collection.objects.annotate(
        has_items=Exists(Item.objects.filter(collection=OuterRef("pk"))),
        newest_labelling=Subquery(editions.values("newest")),
    ).filter(Q(has_items=True) | Q(newest_labelling__isnull=False))
    automations = Automation.objects.filter(collection=OuterRef("pk"))
    live = ModelVersion.objects.filter(collection=OuterRef("pk"), number=OuterRef("quick_version"))
    collections = in_use.exclude(pk__in=importing).annotate(
        automates=Exists(automations.filter(state__in=Automation.CURRENT)),
        has_automated=Exists(automations),
        is_incremental=Exists(live.incremental()),
    )
    under_way = []
    for collection in collections:
        for kind, inputs in _inputs(collection).items():
            its_jobs = passes[collection.pk, kind]
            previous = max(its_jobs, key=_precedence, default=None)
            if previous is None or _is_due(previous, inputs, training):
                _start_pass(collection, kind, previous, inputs)
            elif kind in SHARED and Inputs.of(previous).model == inputs.model and could_use_help(its_jobs):
                under_way.append(its_jobs)
    if under_way:
        _add_help(min(under_way, key=lambda its_jobs: sum(job.is_active for job in its_jobs))[0])


def _precedence(job: Job) -> tuple[bool, bool, bool, int]:
    """Rank the jobs of a pass: one under way speaks for it, or else one that failed, or reached the end."""
    return job.is_active, job.state != Job.State.DONE, not has_more(job), job.pk


def _add_help(first: Job) -> None:
    """Add one job to the pass that `first` began, if a worker has nothing else to do."""
    waiting = Job.objects.filter(queue=first.queue, state=Job.State.QUEUED)
    if Worker.idle().filter(queue=first.queue).exists() and not waiting.exists():
        with writing(first.collection):
            if Job.objects.filter(pk=first.pk).exists():  # A second scheduler may have begun another pass.
                enqueue(_job(first.collection, JobKind(first.kind), Inputs.of(first)))


def _inputs(collection: Any) -> dict[JobKind, Inputs]:
    """List the kinds of job that the annotated collection needs, and what each depends on."""
    if not collection.has_items:  # It has a product, against which drafts may be checked.
        return {JobKind.WARM: _warming_inputs(collection)}
    inputs = {JobKind.UPDATE: Inputs(collection.changes, collection.deep_version)}
    if collection.task.seeks_positives:  # Its order is learnt from words alone.
        return inputs
    if collection.is_incremental:
        inputs[JobKind.REBUILD] = Inputs(collection.changes, collection.text_changes)
    if collection.by_sentence:
        models = [settings.EMBEDDER, settings.ENTAILMENT]
        claims = collection.newest_labelling and collection.changes  # Any verdict may clear a claim.
        inputs[JobKind.CHECK_DOCUMENTS] = Inputs(
            collection.text_changes, [*models, claims], _workers(Queue.GPU)
        )
    if collection.deep_version:
        inputs[JobKind.SCORE] = Inputs(collection.text_changes, collection.deep_version)
    if collection.by_sentence and collection.quick_version:
        inputs[JobKind.WARM] = _warming_inputs(collection)
    inputs[JobKind.EMBED] = Inputs(collection.text_changes, settings.EMBEDDER)
    if collection.by_sentence:  # It can take long, and adds less than the embeddings do.
        inputs[JobKind.CHECK_SENTENCES] = Inputs(collection.text_changes, models)
    if collection.automates:
        inputs[JobKind.AUTOMATE] = Inputs(collection.changes)
    elif collection.has_automated:  # A changed text loses its automatic label.
        inputs[JobKind.AUTOMATE] = Inputs(collection.text_changes, model="off")
    return inputs


def _warming_inputs(collection: Any) -> Inputs:
    embeds = collection.versions.filter(number=collection.quick_version).exclude(encoder="").exists()
    models = [collection.deep_version, embeds, collection.newest_labelling]
    return Inputs(model=models, workers=_workers(Queue.INSTANT))  # One that has just started has none loaded.


def _workers(queue: Queue) -> list[str]:
    return sorted(Worker.objects.filter(queue=queue).values_list("name", flat=True))


def _is_due(previous: Job, inputs: Inputs, training: bool) -> bool:
    if previous.ended_at is None:
        return False
    idle = timezone.now() - previous.ended_at
    can_wait = (
        previous.kind == JobKind.REBUILD
        or (previous.kind == JobKind.UPDATE and training)
        or (previous.kind == JobKind.AUTOMATE and not previous.result)  # It had nothing to score.
    )
    if can_wait and idle.total_seconds() < REST * previous.seconds_taken:
        return False
    if Inputs.of(previous) != inputs:
        return not (previous.kind == JobKind.REBUILD and _rests_longer(previous, inputs, idle))
    return has_more(previous) if previous.state == Job.State.DONE else idle > RETRY_FAILED_AFTER


def _rests_longer(rebuild: Job, inputs: Inputs, idle: timedelta) -> bool:
    """Say whether so little has changed since a rebuild that the next is not yet worth its time."""
    rest = min(timedelta(seconds=LONGER_REST * rebuild.seconds_taken), LONGEST_REST)
    if idle >= rest or Inputs.of(rebuild).model != inputs.model:
        return False
    live = rebuild.collection.versions.numbered(rebuild.collection.quick_version)
    if not live or live.lineage["fitted_by"] != rebuild.pk:
        return False
    few = int(SMALL_CHANGE * live.examples)
    since = rebuild.collection.decisions.filter(created_at__gte=rebuild.started_at)
    jobs = list(since.values_list("job", flat=True)[: few + 1])
    return 0 < len(jobs) <= few and not any(jobs)  # Adjustments learn nothing from imports.


def _start_pass(collection: Collection, kind: JobKind, previous: Job | None, inputs: Inputs) -> None:
    """Queue a job in place of the last pass of its kind."""
    job = _job(collection, kind, inputs)
    if previous and Inputs.of(previous) == inputs:
        job.params["continues"] = previous.result  # For `continued_update`.
    with writing(collection):
        automatic = collection.jobs.filter(kind=kind, created_by=None)
        if not automatic.filter(state__in=Job.ACTIVE).exists():  # A second scheduler may have been first.
            if previous:
                previous.remove_folder()
            automatic.delete()
            enqueue(job)


def _job(collection: Collection, kind: JobKind, inputs: Inputs) -> Job:
    queue, title = AUTOMATIC[kind]
    if kind == JobKind.UPDATE:
        queue = update_queue(collection)
    return Job(collection=collection, kind=kind, queue=queue, title=title, params={"inputs": inputs})
