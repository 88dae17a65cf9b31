"""Starting imports. What is to be imported waits in the job's folder."""

import json
import shutil
from importlib.resources import files
from pathlib import Path
from typing import IO, Any

from django.db import transaction

from curation.accounts.models import User
from curation.exchange.datasets import DATASETS, Dataset
from curation.jobs.models import Job, Queue
from curation.jobs.services import enqueue
from curation.library.models import Collection
from curation.library.schemes import SCHEMES, comparable
from curation.library.services import create_collection
from curation.web.errors import Refused

DEMO_SLUG = "litcurate-demo"


def upload_path(job: Job) -> Path:
    return job.folder / "upload"


def pmids_path(job: Job) -> Path:
    return job.folder / "pmids.json"


def import_file(
    collection: Collection, user: User, file: IO[bytes], name: str, *, ignore_labels: bool = False
) -> Job:
    job = _new_job(collection, user, name, source="file", ignore_labels=ignore_labels)
    with upload_path(job).open("wb") as upload:
        shutil.copyfileobj(file, upload)
    return enqueue(job)


def import_records(
    collection: Collection, user: User, records: list[Any], *, ignore_labels: bool = False
) -> Job:
    job = _new_job(
        collection, user, f"JSON records ({len(records):,})", source="file", ignore_labels=ignore_labels
    )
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


@transaction.atomic
def ensure_demo(user: User) -> Collection:
    if existing := Collection.objects.filter(slug=DEMO_SLUG).first():
        return existing
    collection = create_collection(slug=DEMO_SLUG, name="Demo (fictional abstracts)", scheme="litcovid")
    with files(__package__).joinpath("demo.csv").open("rb") as file:
        import_file(collection, user, file, "the demo's fictional, model-labelled abstracts")
    return collection


def _new_job(collection: Collection, user: User, what: str, **params: Any) -> Job:
    title = f"Import {what}"
    job = Job(
        collection=collection, created_by=user, kind="import", queue=Queue.DEFAULT, title=title, params=params
    )
    job.folder.mkdir(parents=True)
    return job
