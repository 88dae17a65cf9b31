"""What importing a staged file would do."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, TypedDict, cast
from uuid import UUID

from rest_framework.serializers import UUIDField

from curation.exchange.formats.options import ReadingOptions
from curation.exchange.formats.preview import SECONDS, column_names, preview
from curation.exchange.formats.record import Record, Rejection, UnreadableFile
from curation.exchange.imports.converting import Converter
from curation.exchange.imports.documents import is_document
from curation.exchange.imports.params import RejectionReply
from curation.exchange.imports.services import reading_options
from curation.exchange.models import StagedFile
from curation.library.services import LabelIndex
from curation.web.errors import Refused

DOCUMENT = "Document"
UNKNOWN_LABELS_NAMED = 50
_OF_A_DOCUMENT: dict[str, Any] = {
    "format": DOCUMENT,
    "read": 1,
    "complete": True,
    "mapping": {},
    **dict.fromkeys(("encoding", "decisions", "error")),
    **dict.fromkeys(("rejected", "garbled"), 0),
    **dict.fromkeys(("columns", "records", "rejections", "left_out", "unknown_labels"), ()),
}


class ColumnReply(TypedDict):
    name: str
    role: Annotated[str, "Empty until a `mapping` chooses one."]
    samples: list[str]


class FoundDecisionsReply(TypedDict):
    """Screening decisions that an import brings only with `decisions`."""

    program: Annotated[str, "ASReview, Rayyan or Covidence. Empty if the file does not tell."]
    include: int
    exclude: int
    maybe: Annotated[int, "Or the screeners disagree. These go to a reviewer."]


class PreviewReply(TypedDict):
    upload: Annotated[UUID, UUIDField(), "Stands for the file for a day."]
    name: str
    format: str
    encoding: Annotated[str | None, "Null for a workbook or a document."]
    read: Annotated[int, "How many records were checked."]
    rejected: Annotated[int, "How many of those an import would reject."]
    garbled: Annotated[int, "How many show signs of a wrong encoding."]
    complete: Annotated[bool, "Whether they are the whole file."]
    left_out: Annotated[list[str], "Parts that are not read."]
    columns: list[ColumnReply]
    mapping: Annotated[dict[str, str], "The columns' roles, to change and send back."]
    records: Annotated[list[dict[str, Any]], "The first few."]
    rejections: Annotated[list[RejectionReply], "The first few."]
    unknown_labels: Annotated[list[str], "In the records that were checked."]
    decisions: FoundDecisionsReply | None
    error: Annotated[str | None, "Why it cannot be read with these options."]


def preview_staged(staged: StagedFile, choices: Mapping[str, Any], seconds: float = SECONDS) -> PreviewReply:
    """Check the file's first records as an import with these `ImportChoices` would."""
    about = {"upload": staged.pk, "name": staged.name}
    if _is_document(staged):
        return cast(PreviewReply, about | _OF_A_DOCUMENT)
    index = LabelIndex(staged.collection)
    options = reading_options(staged.collection, choices)
    used = _labels_used(staged, options, seconds) if staged.collection.required_groups else set()
    converter = Converter(staged.collection, used, choices.get("label", ""))
    unknown: set[str] = set()

    def check(record: Record) -> Record | Rejection:
        try:
            converter.convert(record)
        except Refused as refusal:
            named = set(record.labels or ()).difference(record.retired_labels)
            unknown.update(name for name in named if name not in index and not index.ambiguity(name))
            return Rejection(record.position, str(refusal))
        return record

    with _refusing_unreadable():
        found = preview(staged.path, options, check=check, seconds=seconds)
    if used:
        found["left_out"] += converter.notes
    return cast(PreviewReply, about | found | {"unknown_labels": sorted(unknown)[:UNKNOWN_LABELS_NAMED]})


def _labels_used(staged: StagedFile, options: ReadingOptions, seconds: float) -> set[str]:
    """Return the labels in the file's first records, which tell whether it answers a required group."""
    used: set[str] = set()

    def note(record: Record) -> Record:
        used.update(record.labels or ())
        return record

    with _refusing_unreadable():
        preview(staged.path, options, check=note, seconds=seconds)
    return used


def staged_columns(staged: StagedFile, encoding: str) -> list[str]:
    """Return the names of the columns that the file's preview lists."""
    with _refusing_unreadable():
        return [] if _is_document(staged) else column_names(staged.path, ReadingOptions(encoding=encoding))


def _is_document(staged: StagedFile) -> bool:
    return staged.collection.by_sentence and is_document(staged.path, staged.name)


@contextmanager
def _refusing_unreadable() -> Iterator[None]:
    try:
        yield
    except UnreadableFile as error:
        raise Refused(str(error), field="file") from error
