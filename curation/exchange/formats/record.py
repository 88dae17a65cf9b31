"""What every reader yields."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import TypedDict


class UnreadableFile(Exception):
    """The file as a whole cannot be used. The message names the cause, for the person who sent it."""


class Sentence(TypedDict):
    """A sentence that a record gives as evidence for a label. Its text counts, and its offsets are a hint."""

    field: str
    start: int
    end: int
    text: str
    status: str
    chosen_by: str


@dataclass(slots=True)
class Record:
    position: str = ""  # Where it stands in its source: "line 12", "record 3".
    id: str = ""  # The file's own id, else the PMID, accession number or DOI, else the record's number.
    local_id: str = ""  # The file's own id, else a vendor's accession number.
    pmid: str = ""
    doi: str = ""
    title: str = ""
    abstract: str = ""
    text: str = ""  # A lone sentence, in place of title and abstract.
    group: str = ""  # Sentences of one document, product or company: they stay on one side of every split.
    document: str = ""  # The document that a sentence stands in.
    journal: str = ""
    year: int | None = None
    authors: list[str] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    publication_types: list[str] = field(default_factory=list)
    labels: list[str] | None = None  # None: nobody judged it. Empty: judged, and no label applies.
    decided_by: str = ""  # In Litcurate's own exports: how the labels were decided.
    unjudged_labels: list[str] = field(default_factory=list)  # Those that nobody considered.
    retired_labels: list[str] = field(default_factory=list)  # In our exports: which of `labels` are.
    label_identifiers: dict[str, str] = field(default_factory=dict)  # In our exports: by name.
    state: str = ""  # In our exports: "out-of-scope", "disputed" and so on.
    reason: str = ""  # For a sentence's verdict, or a screening decision.
    note: str = ""  # Likewise, and for any decision in our exports.
    evidence: dict[str, list[Sentence]] = field(default_factory=dict)  # By label.
    decision: str = ""  # In a screening program's own words. See `formats.screening`.
    screened_in: str = ""  # That program, if the file's columns tell.
    retracted: bool = False
    deleted: bool = False  # PubMed has withdrawn this PMID. Without text, the record is only that notice.

    @property
    def has_text(self) -> bool:
        """Tell whether there is anything to read, unlike in a notice of deletion or a bare PMID."""
        return bool(self.title or self.abstract or self.text)

    def __reduce__(self) -> tuple[type[Record], tuple[object, ...]]:
        """Pickle the values as a tuple, which is several times faster than the default for slots."""
        return Record, _values(self)


_values = attrgetter(*(field.name for field in fields(Record)))


@dataclass(frozen=True, slots=True)
class Rejection:
    """A record that cannot be used, though the rest of its source can."""

    position: str
    reason: str


type Entries = Iterator[Record | Rejection]


def at_least_one[Value](values: Iterable[Value], refusal: str) -> Iterator[Value]:
    """Yield the values, and refuse the file if there are none."""
    is_empty = True
    for value in values:
        is_empty = False
        yield value
    if is_empty:
        raise UnreadableFile(refusal)
