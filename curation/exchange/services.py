"""Starting imports. What is to be imported waits in the job's folder."""

import io
import json
import shutil
from pathlib import Path
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile

from curation.accounts.models import User
from curation.exchange.datasets import DATASETS, Dataset
from curation.jobs.models import Job, Queue
from curation.jobs.services import enqueue
from curation.library.documents import refuse_if_superseded
from curation.library.models import Collection
from curation.library.schemes import SCHEMES, comparable
from curation.web.errors import Refused


def upload_path(job: Job) -> Path:
    return job.folder / "upload"


def pmids_path(job: Job) -> Path:
    return job.folder / "pmids.json"


def import_file(
    collection: Collection, user: User, file: IO[bytes], name: str, *, ignore_labels: bool = False
) -> Job:
    job = _new_job(collection, user, name, source="file", file_name=name, ignore_labels=ignore_labels)
    return _enqueue_with(job, file)


def import_document(
    collection: Collection,
    user: User,
    *,
    file: UploadedFile | None = None,
    text: str = "",
    title: str = "",
    revises: int | None = None,
) -> Job:
    """A file or pasted text, perhaps as the next version of the document `revises`."""
    if not collection.is_compliance:
        raise Refused("Only a compliance collection takes documents.")
    if bool(file) == bool(text.strip()):
        raise Refused("Give either a file or pasted text.")
    if revises:
        previous = collection.articles.filter(pk=revises).first()
        if previous is None:
            raise Refused(f"This collection has no document {revises}.", field="revises")
        refuse_if_superseded(previous)
        title = title or ("" if file else previous.title)
    name = str(file.name) if file else ""
    params = {"source": "document", "file_name": name, "title": title, "revises": revises}
    job = _new_job(collection, user, title or name or "pasted text", **params)
    return _enqueue_with(job, file or io.BytesIO(text.encode()))


def import_from_collection(
    collection: Collection, user: User, source: Collection, *, item: int | None = None, **search: str
) -> Job:
    if source.is_compliance:
        raise Refused("Only the articles of a topics collection can be sent on.", field="collection")
    params = {"source": "collection", "collection": source.pk, "item": item, "search": search}
    return enqueue(_new_job(collection, user, f"articles from {source.name}", **params))


def import_records(
    collection: Collection, user: User, records: list[Any], *, ignore_labels: bool = False
) -> Job:
    params = {"source": "file", "file_name": "records.json", "ignore_labels": ignore_labels}
    job = _new_job(collection, user, f"JSON records ({len(records):,})", **params)
    upload_path(job).write_text(json.dumps({"records": records}))
    return enqueue(job)


def import_pmids(collection: Collection, user: User, pmids: list[str]) -> Job:
    job = _new_job(collection, user, f"PMIDs from PubMed ({len(pmids):,})", source="pubmed")
    pmids_path(job).write_text(json.dumps(pmids))
    return enqueue(job)


def import_query(collection: Collection, user: User, query: str) -> Job:
    return enqueue(_new_job(collection, user, f"PubMed's results for {query}", source="pubmed", query=query))


def datasets_for(collection: Collection) -> dict[str, Dataset]:
    """Those whose labels the collection has."""
    names = {comparable(name) for name in collection.label_names().values()}
    return {
        name: dataset
        for name, dataset in DATASETS.items()
        if {*map(comparable, SCHEMES[name].labels)} <= names
    }


def import_dataset(collection: Collection, user: User, name: str) -> Job:
    if name not in datasets_for(collection):
        raise Refused(f"This collection lacks the labels of the data set {name}.", field="dataset")
    return enqueue(
        _new_job(collection, user, f"the public {name} set", source="dataset", name=name, ignore_labels=False)
    )


def _enqueue_with(job: Job, file: Any) -> Job:
    with upload_path(job).open("wb") as upload:
        shutil.copyfileobj(file, upload)
    return enqueue(job)


def _new_job(collection: Collection, user: User, what: str, /, **params: Any) -> Job:
    title = f"Import {what}"
    job = Job(
        collection=collection, created_by=user, kind="import", queue=Queue.DEFAULT, title=title, params=params
    )
    job.folder.mkdir(parents=True)
    return job
