"""The import job."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.conf import settings

from curation.exchange.formats.reading import read_file
from curation.exchange.formats.record import Record, Rejection, UnreadableFile
from curation.exchange.models import RejectedRecord
from curation.exchange.pubmed.client import PubMed, PubMedError
from curation.exchange.services import pmids_path, upload_path
from curation.jobs.running import JobFailed, Run
from curation.library.locking import writing
from curation.library.models import Article
from curation.library.services import LabelIndex
from curation.library.storing import derive_fields, store_articles
from curation.review.decisions import record_imported_labels
from curation.web.errors import Refused

BATCH = 500  # Small enough that a curator's decision never waits long for the lock.
COUNTS = ("created", "updated", "unchanged", "rejected")
REJECTIONS_IN_RESULT = 20

Entry = Record | Rejection


def run_import(run: Run) -> dict[str, Any]:
    importer = Importer(run)
    try:
        if run.job.params["source"] == "pubmed":
            _import_from_pubmed(importer)
        else:
            _import_from_file(importer)
    except (UnreadableFile, PubMedError) as error:
        raise JobFailed(str(error)) from error
    return importer.result


def _import_from_file(importer: "Importer") -> None:
    """Reads the file through before storing any of it, so that a broken file changes nothing."""
    job = importer.run.job
    total = 0
    for total, _ in enumerate(read_file(upload_path(job), labels=not job.params["ignore_labels"]), 1):
        importer.run.report(0, f"Checking the file: {total:,} records so far")
    importer.store(read_file(upload_path(job), labels=not job.params["ignore_labels"]), total)


def _import_from_pubmed(importer: "Importer") -> None:
    job, pace_file = importer.run.job, settings.HOME / "pubmed.pace"
    with PubMed(
        settings.EUTILS_URL, settings.NCBI_API_KEY, email=settings.NCBI_EMAIL, pace_file=pace_file
    ) as pubmed:
        if not pmids_path(job).exists():  # Kept, so that another attempt carries on with the same list.
            importer.run.report(0, "Searching PubMed")
            pmids_path(job).write_text(json.dumps(pubmed.search(job.params["query"])))
        pmids = json.loads(pmids_path(job).read_text())
        importer.store(pubmed.fetch(pmids), len(pmids))


class Importer:
    """Commits each batch together with the counts, so a later attempt resumes where this one died."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.labels = LabelIndex(run.job.collection)
        self.result: dict[str, Any] = run.job.result or {**dict.fromkeys(COUNTS, 0), "rejections": []}

    def store(self, entries: Iterator[Entry], total: int) -> None:
        done = sum(self.result[count] for count in COUNTS)
        entries = islice(entries, done, None)
        while batch := list(islice(entries, BATCH)):
            self._store_batch(batch)
            done += len(batch)
            self.run.report(done / total, f"Stored {done:,} of {total:,} records")
        if done and self.result["rejected"] == done and self.run.job.params["source"] == "file":
            first = self.result["rejections"][0]
            raise JobFailed(
                f"No record could be imported. The first, at {first['position']}: {first['reason']}"
            )

    def _store_batch(self, batch: list[Entry]) -> None:
        articles, label_sets, rejections = [], [], []
        for entry in batch:
            try:
                if isinstance(entry, Rejection):
                    raise Refused(entry.reason)
                label_sets.append(None if entry.labels is None else self.labels.ids(entry.labels))
                articles.append(_as_article(entry))
            except Refused as refusal:
                rejections.append({"position": entry.position, "reason": str(refusal)})
        job = self.run.job
        with writing(job.collection) as collection:
            stored = store_articles(collection, articles)
            labelled = [
                (item, labels)
                for (item, _), labels in zip(stored, label_sets, strict=True)
                if labels is not None
            ]
            relabelled = record_imported_labels(job, labelled, sorted(self.labels.names))
            for item, outcome in stored:
                self.result["updated" if outcome == "unchanged" and item.pk in relabelled else outcome] += 1
                relabelled.discard(item.pk)
            RejectedRecord.objects.bulk_create(RejectedRecord(job=job, **fields) for fields in rejections)
            self.result["rejected"] += len(rejections)
            self.result["rejections"] = (self.result["rejections"] + rejections)[:REJECTIONS_IN_RESULT]
            self.run.record(result=self.result)


def _as_article(record: Record) -> Article:
    copied = ("doi", "local_id", "title", "journal", "year", "authors", "keywords", "publication_types")
    fields = {name: getattr(record, name) for name in copied}
    return derive_fields(Article(pmid=record.pmid or None, abstract=record.abstract or record.text, **fields))
