"""Starting the jobs that preview, import and take back a vocabulary."""

import uuid
from dataclasses import asdict
from typing import IO, Any

from django.http import Http404

from curation.accounts.models import User
from curation.exchange.imports.services import enqueue_with
from curation.jobs.models import Job, Queue
from curation.jobs.services import enqueue
from curation.labels.places import refuse_if_labels_are_flat
from curation.labels.vocabularies import uploads
from curation.labels.vocabularies.applying import CHANGED_MEANWHILE
from curation.labels.vocabularies.planning import Choices
from curation.labels.vocabularies.plans import basis_of
from curation.library.labels.adding import IMPORT_LABELS, PREVIEW_LABELS, UNDO_LABELS
from curation.library.locking import writing
from curation.library.models import Collection
from curation.web.errors import Conflict, Refused


def find_import(collection: Collection, job_id: int) -> Job:
    """Find the job of an import, of a preview or of an undo."""
    job = collection.jobs.filter(pk=job_id, kind__in=(IMPORT_LABELS, PREVIEW_LABELS, UNDO_LABELS)).first()
    if job is None:
        raise Http404("This collection has no such import of a vocabulary.")
    return job


def preview_file(
    collection: Collection, user: User, file: IO[bytes], name: str, choices: Choices, *, encoding: str = ""
) -> Job:
    job = _job(collection, user, PREVIEW_LABELS, name, choices, encoding=encoding, upload=str(uuid.uuid4()))
    return _enqueue_with(job, file)


def preview_again(preview: Job, user: User, choices: Choices) -> Job:
    """Preview an earlier preview's file with other choices, or against the labels as they are now."""
    params = _file_of(preview)
    return enqueue(_job(preview.collection, user, PREVIEW_LABELS, choices=choices, **params))


def import_file(
    collection: Collection,
    user: User,
    file: IO[bytes],
    name: str,
    choices: Choices,
    *,
    encoding: str = "",
    confirm: bool = False,
) -> Job:
    return _enqueue_with(
        _job(collection, user, IMPORT_LABELS, name, choices, encoding=encoding, confirm=confirm), file
    )


def import_previewed(preview: Job, user: User) -> Job:
    """Start doing just what the preview showed. Asking again gives the same job, unless that failed."""
    with writing(preview.collection) as collection:
        earlier = collection.jobs.filter(kind=IMPORT_LABELS, params__preview=preview.pk).order_by("pk").last()
        if earlier and (earlier.is_active or is_in_force(earlier)):
            return earlier
        params = _file_of(preview)
        if preview.state != Job.State.DONE:
            raise Conflict("This preview did not succeed, so there is nothing to import.", field="preview")
        if preview.params["labels"] != basis_of(collection, collection.label_snapshot()):
            raise Conflict(CHANGED_MEANWHILE, field="preview")
        choices = Choices(**preview.params["choices"])
        # Articles may have been labelled since, so a preview that sent none to a reviewer agrees to nothing.
        params |= {
            "preview": preview.pk,
            "labels": preview.params["labels"],
            "confirm": preview.result["to_review"] > 0,
        }
        return enqueue(_job(collection, user, IMPORT_LABELS, choices=choices, **params))


def undo_import(imported: Job, user: User) -> Job:
    """Start undoing an import. Asking again gives the same job or, if that failed, a new one."""
    with writing(imported.collection):
        if undoing := imported.undoing:
            return undoing
        check_undo(imported)
        shared = {"collection": imported.collection, "created_by": user, "queue": Queue.DEFAULT}
        return enqueue(Job(kind=UNDO_LABELS, title=f"Undo: {imported.title}", undoes=imported, **shared))


def check_undo(imported: Job) -> None:
    if imported.kind != IMPORT_LABELS or "record" not in imported.params:
        raise Refused("This job has changed no labels, so there is nothing to undo.")
    if imported.undoing:
        raise Conflict("This import has been undone already.")
    later = imported.collection.jobs.filter(kind=IMPORT_LABELS, pk__gt=imported.pk).order_by("-pk")
    if job := next((job for job in later if job.is_active or is_in_force(job)), None):
        raise Conflict(f"A later import builds on this one. First undo “{job.title}”.")


def is_in_force(imported: Job) -> bool:
    return "record" in imported.params and not imported.undoing


def _file_of(preview: Job) -> dict[str, Any]:
    if preview.kind != PREVIEW_LABELS:
        raise Refused("That job is not the preview of a vocabulary.", field="preview")
    if preview.is_active:
        raise Conflict("This preview is still being made.", field="preview")
    if not uploads.is_kept(preview.params["upload"]):
        raise Refused("That file could not be read, or is over a day old. Upload it again.", field="preview")
    return {"name": preview.params["name"], "upload": preview.params["upload"]}


def _job(collection: Collection, user: User, kind: str, name: str, choices: Choices, **params: Any) -> Job:
    refuse_if_labels_are_flat(collection)
    part = f" ({'; '.join(choices.branch)})" if choices.branch else ""
    title = f"{'Preview' if kind == PREVIEW_LABELS else 'Import'} the vocabulary {name}{part}"
    params |= {"name": name, "choices": asdict(choices)}
    return Job(
        collection=collection, created_by=user, kind=kind, queue=Queue.DEFAULT, title=title, params=params
    )


def _enqueue_with(job: Job, file: IO[bytes]) -> Job:
    job.folder.mkdir(parents=True)
    return enqueue_with(job, file)
