"""The import job: where its records come from."""

import hashlib
import pickle
from collections.abc import Iterator, Sequence
from itertools import batched, chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

from classifiers.download import DownloadFailed
from curation.exchange.formats.reading import open_file
from curation.exchange.formats.record import Record, UnreadableFile
from curation.exchange.imports.batches import BATCH, Importer
from curation.exchange.imports.datasets import get_dataset
from curation.exchange.imports.documents import import_document, is_document
from curation.exchange.imports.params import ImportParams, ImportResult
from curation.exchange.imports.services import reading_options, upload_path
from curation.exchange.pubmed.client import PubMedError
from curation.exchange.pubmed.fetching import Entry
from curation.exchange.pubmed.queries.importing import import_from_pubmed
from curation.jobs.models import Job
from curation.jobs.running import JobFailed, Run
from curation.library.models import Collection, Item
from curation.library.selectors import in_chunks
from curation.library.views.serializers import article_fields
from curation.review.search.filters import find_items


def run_import(run: Run) -> ImportResult:
    params: ImportParams = run.job.params
    try:
        match params["source"]:
            case (
                "known" | "included" as source
            ):  # The screening package, which is above this one, runs these.
                return import_string(settings.IMPORT_RUNNERS[source])(run)
            case "pubmed":
                return _unless_all_rejected(import_from_pubmed(run))
            case "dataset":
                return _import_dataset(run, params["name"])
            case "collection":
                return _import_from_collection(run)
            case "file" if not _is_document(run.job):
                return _import_files(run, [upload_path(run.job)])
        return import_document(run)
    except (UnreadableFile, PubMedError, DownloadFailed) as error:
        raise JobFailed(str(error)) from error


def _is_document(job: Job) -> bool:
    may_be = job.collection.by_sentence and not job.params.get("mapping")
    return may_be and is_document(upload_path(job), job.params["file_name"])


def _import_dataset(run: Run, name: str) -> ImportResult:
    paths = get_dataset(name, run.job.folder, lambda done, step: run.report(0, f"{step}: {done:.0%}"))
    return _import_files(run, paths)


def _import_files(run: Run, paths: Sequence[Path]) -> ImportResult:
    """Read the files through and only then store their records, so that a broken file changes nothing."""
    options = reading_options(run.job.collection, run.job.params)
    notes = ImportResult()
    if options.screening:
        with paths[0].open("rb") as first:
            notes["checksum"] = hashlib.file_digest(first, "sha256").hexdigest()

    def read() -> Iterator[Entry]:
        for path in paths:
            with open_file(path, options) as file:
                yield from file.entries
            if file.left_out:
                notes.setdefault("left_out", []).extend(file.left_out)
            if file.guesses:
                notes.setdefault("guesses", []).extend(file.guesses)

    total = batches = 0
    labels_used: set[str] = set()
    with TemporaryFile(dir=run.job.folder) as spool:  # Far quicker to read back than the files are to parse.
        for batch in batched(read(), BATCH, strict=False):
            pickle.dump(batch, spool)
            total += len(batch)
            batches += 1
            labels_used.update(*(entry.labels or () for entry in batch if isinstance(entry, Record)))
            run.report(0, f"Checking the file: {total:,} records so far")
        spool.seek(0)
        checked = chain.from_iterable(pickle.load(spool) for _ in range(batches))
        importer = Importer(run, labels_used)
        if labels_used and (about_groups := importer.converter.notes):
            notes.setdefault("left_out", []).extend(about_groups)
        importer.result |= notes
        return _unless_all_rejected(importer.store(checked, total))


def _unless_all_rejected(result: ImportResult) -> ImportResult:
    if 0 < result["read"] == result["rejected"]:
        first = result["rejections"][0]
        raise JobFailed(f"No record could be imported. The first, at {first['position']}: {first['reason']}")
    return result


def _import_from_collection(run: Run) -> ImportResult:
    """Copy another collection's articles, without its labels, which mean nothing here."""
    params: ImportParams = run.job.params
    items = find_items(Collection.objects.get(pk=params["collection"]), **params["search"])
    items = (items.filter(pk=params["item"]) if params["item"] else items).select_related("article")
    records = (as_record(item) for chunk in in_chunks(items, BATCH) for item in chunk)
    return Importer(run, labels_used=set()).store(records, items.count())


def as_record(item: Item) -> Record:
    fields: dict[str, Any] = {name: value for name, value in article_fields(item.article).items() if value}
    return Record(f"article {item.pk}", **fields)
