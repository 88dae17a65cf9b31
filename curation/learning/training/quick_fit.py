"""Updating and rebuilding the quick model. The package's docstring says how the two differ."""

import time
from contextlib import suppress
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import Q

from classifiers.data import Floats
from classifiers.labels.groups import groups_of
from classifiers.labels.scale import are_many
from classifiers.model import ModelError, Options
from classifiers.quick.model import QuickModel
from classifiers.unlabelled import unlabelled_wanted
from curation.jobs.models import JobKind
from curation.jobs.running import Run
from curation.learning.datasets import TrainingSet, decided_by_people, documents_of, trainable_items
from curation.learning.evaluation.audits import Audits
from curation.learning.evaluation.label_errors import renew_doubts
from curation.learning.models import Lineage, ModelVersion
from curation.learning.registry.columns import present_ids
from curation.learning.registry.promotion import has_collapsed
from curation.learning.registry.versions import publish
from curation.library.locking import note_change
from curation.library.models import Collection
from curation.review.decisions.final_labels import last_decision_id

PROMPT_WORK = 200_000  # Examples times labels that are fitted in seconds.
PROMPT_LABELS = 600  # With more, even a fit without examples is too slow to follow each decision.
READING = 5  # What it costs to read an example, in labels.
MOST_EXAMPLES = 100_000  # Bounds a rebuild's time and memory.
COLLAPSED = (
    "The latest update of the quick model did far worse than the one before, so it is not used. Look for "
    "wrong labels in recent imports. If they are right, choose the quick model under Options and press "
    "Retrain."
)


class Fitted(NamedTuple):
    version: ModelVersion
    quick: QuickModel
    notice: str = ""
    data: TrainingSet | None = None  # What a fit from scratch read.
    audit_scores: Floats | None = None  # If the model is new, and so has just been measured.


def update_quick_model(run: Run, audits: Audits) -> Fitted:
    """Bring the quick model up to date within seconds, however many decisions there are."""
    collection = run.job.collection
    count = trainable_items(collection).count()
    labels = collection.label_snapshot().offered
    prompt = PROMPT_WORK // (len(labels) + READING)
    if count <= prompt and len(labels) <= PROMPT_LABELS:
        return _fit_from_scratch(run, audits, TrainingSet.current(collection))
    if run.job.created_by_id:
        return _fit_sample(run, audits, MOST_EXAMPLES)
    if are_many(labels):  # Examples then cost little more than the unlabelled documents that they replace.
        prompt = max(prompt, unlabelled_wanted(0, labels))
    return _fit_incrementally(run, audits, count) or _fit_sample(run, audits, prompt)


def run_rebuild(run: Run) -> dict[str, Any]:
    """Fit a large collection's quick model from scratch, which may take minutes."""
    collection = run.job.collection
    fitted = _fit_sample(run, Audits(collection), MOST_EXAMPLES)
    if fitted.data and fitted.version.lineage["fitted_by"] == run.job.pk:
        renew_doubts(fitted.version, fitted.quick, fitted.data)
        note_change(collection)  # An update now renews the suggestions.
    return {"version": fitted.version.number, "examples": fitted.version.examples, "notice": fitted.notice}


def _fit_sample(run: Run, audits: Audits, size: int) -> Fitted:
    """Fit from scratch on a random sample of this size, and on what people have decided lately."""
    collection = run.job.collection
    lineage = Lineage(fitted_by=run.job.pk, until=last_decision_id(collection))
    items = trainable_items(collection)
    for cutoff in items.order_by("draw").values_list("draw", flat=True)[size : size + 1]:
        items = items.filter(Q(draw__lt=cutoff) | Q(pk__in=decided_by_people(collection)))
    return _fit_from_scratch(run, audits, TrainingSet.current(collection, items), lineage)


def _fit_from_scratch(run: Run, audits: Audits, data: TrainingSet, lineage: Lineage | None = None) -> Fitted:
    """Fit and publish a model, unless the live one has read the same data or the new one is far worse."""
    started = time.monotonic()
    collection = run.job.collection
    version = collection.versions.numbered(collection.quick_version)
    live = _load(version)
    inputs = data.fingerprint, data.embeddings, collection.recall
    if version and live and (version.fingerprint, version.embeddings, version.recall) == inputs:
        return Fitted(version, live, data=data)
    options = Options(encoder=settings.EMBEDDER, recall=collection.recall)
    model = QuickModel.fit(data.examples, options, run.stage(0, 0.7))
    if version and live and not run.job.created_by_id and has_collapsed(collection, model, live):
        return Fitted(version, live, COLLAPSED)
    model.details |= lineage or {}
    return _publish(run, audits, model, data, started)._replace(data=data)


def _fit_incrementally(run: Run, audits: Audits, count: int) -> Fitted | None:
    """Adjust the newest version to what people have decided since, or return None if no version will do.

    Imported labels wait for a rebuild, which is checked for collapse.
    """
    started = time.monotonic()
    collection = run.job.collection
    until = last_decision_id(collection)
    base = _adjustable_version(collection)
    if base is None or (quick := _load(base)) is None:
        return None
    news = trainable_items(collection).filter(pk__in=decided_by_people(collection, base.lineage["until"]))
    data = TrainingSet.current(collection, news, alone=True)
    if data.label_ids != present_ids(collection, base):
        return None
    rebuild = collection.jobs.filter(kind=JobKind.REBUILD).last()
    notice = rebuild.result.get("notice", "") if rebuild else ""
    scheme_is_same = (quick.labels, list(quick.groups)) == (
        data.examples.names,
        groups_of(data.examples.labels),
    )
    if not data.size and base.number == collection.quick_version and scheme_is_same:
        return Fitted(base, quick, notice)
    model = quick.adjusted(data.examples)
    model.details |= base.lineage | {"until": until}
    data.size = min(base.examples + data.size, count)
    data.embeddings = base.embeddings
    return _publish(run, audits, model, data, started)._replace(notice=notice)


def _adjustable_version(collection: Collection) -> ModelVersion | None:
    """Find the newest that stems from the last fit. An adjustment of an older fit may have gone live."""
    versions = collection.versions.incremental().filter(
        adopted=False, recall=collection.recall, embeddings__endswith=f" by {settings.EMBEDDER}"
    )
    return max(versions, key=lambda version: (version.lineage["fitted_by"], version.number), default=None)


def _load(version: ModelVersion | None) -> QuickModel | None:
    with suppress(ModelError):  # A damaged folder is simply made again.
        return QuickModel.load(version.folder) if version else None
    return None


def _publish(run: Run, audits: Audits, model: QuickModel, data: TrainingSet, started: float) -> Fitted:
    audits.picked_files = model.details.get("picked_files", [])
    scores = model.scores(documents_of(audits.items))
    measured = audits.measure(data.label_ids, model.labels, scores, model.choose(scores))
    version = publish(run, model, data, measured, started, embeddings=data.embeddings)
    return Fitted(version, model, audit_scores=scores)
