"""Starting and undoing imports. What is to be imported waits in the job's folder."""

import io
import json
import shutil
from collections.abc import Callable, Mapping
from datetime import date
from functools import partial
from pathlib import Path
from typing import IO, Any, Unpack

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Q
from django.utils.module_loading import import_string

from curation.accounts.models import User
from curation.exchange.formats.options import ReadingOptions
from curation.exchange.imports import staging
from curation.exchange.imports.datasets import DATASETS, Dataset
from curation.exchange.imports.identifiers import named_as_here
from curation.exchange.imports.params import MAX_SOURCE_NAME, ImportChoices, ImportParams, NamedProduct
from curation.exchange.models import ImportKey, SavedQuery, StagedFile
from curation.jobs.models import Job, Queue
from curation.jobs.services import enqueue
from curation.library.documents import refuse_if_superseded
from curation.library.identity.matching import hashed
from curation.library.labels.aliases import label_named_wholly
from curation.library.labels.schemes import SCHEMES, comparable
from curation.library.locking import writing
from curation.library.models import Article, Collection
from curation.library.services import LabelIndex
from curation.review.search.filters import find_items
from curation.web.errors import Conflict, Refused

MAX_PMIDS = 200_000
JSON_INTEGERS = 2**53  # Larger ones lose digits in some readers of JSON.


def reading_options(collection: Collection, choices: Mapping[str, Any]) -> ReadingOptions:
    """Return how to read a file under the `ImportChoices`, for its preview and its job alike."""
    index = LabelIndex(collection)
    return ReadingOptions(
        labels=not choices.get("ignore_labels"),
        deletions=True,
        encoding=choices.get("encoding") or "",
        mapping=choices.get("mapping") or {},
        known_labels=list(index.names.values()),
        other_names=index.other_names,
        find_alias=partial(_label_for_alias, index),
        rename_labels=partial(named_as_here, index),
        screening=collection.task.has_criteria,
        decisions=bool(choices.get("decisions")),
        decision_for_all=comparable(choices.get("label") or ""),
    )


def _label_for_alias(index: LabelIndex, name: str) -> str | None:
    """Return the label that an identifier or a synonym stands for. The converter judges the doubtful."""
    if label := label_named_wholly(index, name):
        return index.names[label]
    return name if name in index or index.ambiguity(name) else None


def upload_path(job: Job) -> Path:
    return job.folder / "upload"


def pmids_path(job: Job) -> Path:
    return job.folder / "pmids.json"


def import_file(
    collection: Collection, user: User, file: IO[bytes], name: str, **choices: Unpack[ImportChoices]
) -> Job:
    return enqueue_with(new_import(collection, user, name, source="file", file_name=name, **choices), file)


def import_staged(staged: StagedFile, user: User, **choices: Unpack[ImportChoices]) -> Job:
    job = new_import(staged.collection, user, staged.name, source="file", file_name=staged.name, **choices)
    try:
        staged.path.rename(upload_path(job))  # Of two clicks, only one finds the file.
    except FileNotFoundError:
        job.remove_folder()
        raise Refused(staging.GONE, field="upload") from None
    staging.discard(staged)
    return enqueue(job)


def import_document(
    collection: Collection,
    user: User,
    *,
    file: UploadedFile | None = None,
    text: str = "",
    title: str = "",
    revises: int | None = None,
    **named: Unpack[NamedProduct],
) -> Job:
    """Start importing a file or pasted text, perhaps as the next version of the document `revises`."""
    if not collection.by_sentence:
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
    params = ImportParams(source="document", file_name=name, title=title, revises=revises, **named)
    job = new_import(collection, user, title or name or "pasted text", **params)
    return enqueue_with(job, file or io.BytesIO(text.encode()))


def import_from_collection(
    collection: Collection,
    user: User,
    source: Collection,
    *,
    item: int | None = None,
    label_all: str = "",
    source_name: str = "",
    **search: Any,
) -> Job:
    """Start copying one of another collection's articles, or those that a search finds."""
    if source.by_sentence:
        raise Refused(
            "Only articles can be sent on, not the sentences of a compliance collection.", field="collection"
        )
    find_items(source, **search)  # Refuses a bad search now, instead of in the job.
    params = ImportParams(
        source="collection",
        collection=source.pk,
        item=item,
        search=search,
        label=label_all,
        source_name=source_name,
    )
    what = f"articles from {source.name}"
    return enqueue(new_import(collection, user, what, what, **params))


def import_records(
    collection: Collection, user: User, records: list[Any], **choices: Unpack[ImportChoices]
) -> Job:
    what = f"JSON records ({len(records):,})"
    content = json.dumps({"records": records})
    job = new_import(collection, user, what, content, source="file", file_name="records.json", **choices)
    return enqueue_with(job, io.BytesIO(content.encode()))


def import_pmids(
    collection: Collection, user: User, pmids: list[str], **choices: Unpack[ImportChoices]
) -> Job:
    listed = json.dumps(pmids)
    job = new_import(
        collection, user, f"PMIDs from PubMed ({len(pmids):,})", listed, source="pubmed", **choices
    )
    pmids_path(job).write_text(listed)
    return enqueue(job)


def import_query(
    collection: Collection,
    user: User,
    query: str,
    *,
    label: str = "",
    source_name: str = "",
    since: date | None = None,
    saved: SavedQuery | None = None,
) -> Job:
    params = ImportParams(
        source="pubmed", query=query, label=label, since=_as_json(since), source_name=source_name
    )
    if saved:
        names = ("pk", "query", "label", "since", "last_success_at")
        params["saved"] = {name: _as_json(getattr(saved, name)) for name in names}
    return enqueue(new_import(collection, user, f"PubMed's results for {query}", query, **params))


def _as_json(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else value


def pmids_without_abstract(collection: Collection) -> Any:
    # Asked in one query, SQLite goes through the index of PMIDs and reads every article.
    lacking = Article.objects.filter(pk__in=collection.articles.filter(abstract="").values("pk"))
    return lacking.filter(pmid__isnull=False, deleted=False).values_list("pmid", flat=True)


def import_missing_abstracts(collection: Collection, user: User) -> Job:
    job = new_import(collection, user, "missing abstracts from PubMed", source="pubmed", fills_gaps=True)
    pmids_path(job).write_text(json.dumps(list(pmids_without_abstract(collection))))
    return enqueue(job)


def datasets_for(collection: Collection) -> dict[str, Dataset]:
    """Return the public data sets whose labels the collection has."""
    names = {comparable(name) for name in collection.label_names().values()}
    return {
        name: each for name, each in DATASETS.items() if {*map(comparable, SCHEMES[name].labels)} <= names
    }


def import_dataset(collection: Collection, user: User, name: str, **choices: Unpack[ImportChoices]) -> Job:
    if name not in datasets_for(collection):
        raise Refused(f"This collection lacks the labels of the data set {name}.", field="dataset")
    job = new_import(collection, user, f"the public {name} set", source="dataset", name=name, **choices)
    return enqueue(job)


def start_once(
    collection: Collection, user: User, key: str, fingerprint: str, start: Callable[[], Job]
) -> Job:
    """Start an import, or return the job that this key has started, even for a simultaneous request."""
    with writing(collection):
        earlier = ImportKey.objects.filter(key=key, job__collection=collection, job__created_by=user).first()
        if earlier is None:
            return ImportKey.objects.create(job=start(), key=key, fingerprint=fingerprint).job
        if earlier.fingerprint != fingerprint:
            message = f"This key was already used for a different import, job {earlier.pk}."
            raise Conflict(message, field="key")
        return earlier.job


def undo_import(imported: Job, user: User) -> Job:
    """Start undoing an import. Asking again gives the same job or, if that failed, one that carries on."""
    if starter := settings.OTHER_UNDOS.get(imported.kind):
        return import_string(starter)(imported, user)
    if imported.kind != "import":
        raise Refused("Only an import can be undone.")
    if imported.is_active:
        raise Conflict("This import is still under way. Cancel it, or wait for it to end.")
    with writing(imported.collection):
        return imported.undoing or enqueue(
            Job(
                collection=imported.collection,
                created_by=user,
                kind="undo",
                queue=Queue.DEFAULT,
                title=f"Undo: {imported.title}",
                undoes=imported,
            )
        )


def enqueue_with(job: Job, file: IO[bytes]) -> Job:
    with upload_path(job).open("wb") as upload:
        shutil.copyfileobj(file, upload)
    return enqueue(job)


def name_source(imported: Job, name: str) -> None:
    """Say what the flow diagram calls an import. The runs of one PubMed query share their name."""
    with writing(imported.collection) as collection:
        imported.refresh_from_db()
        same = Q(pk=imported.pk)
        if imported.params["source"] == "pubmed" and "origin" in imported.params:
            same |= Q(params__source="pubmed", params__origin=imported.params["origin"])
        for job in collection.jobs.filter(same, kind="import"):
            job.params["source_name"] = _checked_name(name)
            job.save(update_fields=["params"])


def _checked_name(name: str) -> str:
    if len(name) > MAX_SOURCE_NAME:
        raise Refused(f"A source's name has at most {MAX_SOURCE_NAME} characters.", field="source_name")
    return " ".join(name.split())


def new_import(
    collection: Collection, user: User, what: str, origin: str = "", /, **params: Unpack[ImportParams]
) -> Job:
    """Return an import's unsaved job. `origin` is what it asks for, which by default is its file's name."""
    if collection.task.has_criteria:
        params["source_name"] = _checked_name(params.get("source_name", ""))
        if origin := origin or params.get("file_name", ""):
            params["origin"] = hashed(origin) % JSON_INTEGERS
    else:
        for option, value in (
            ("decisions", params.pop("decisions", False)),
            ("source_name", params.pop("source_name", "")),
        ):
            if value:
                raise Refused("Only a screening collection takes this option.", field=option)
    title = f"Import {what}"
    if label := params.get("label"):
        LabelIndex(collection).ids_to_add([label], field="label")
        title += f" as {label}"
    job = Job(
        collection=collection, created_by=user, kind="import", queue=Queue.DEFAULT, title=title, params=params
    )
    job.folder.mkdir(parents=True)
    return job
