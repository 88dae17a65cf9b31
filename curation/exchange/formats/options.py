"""What a caller can say about how a file is read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from curation.exchange.formats.record import Record, Rejection


@dataclass(frozen=True)
class ReadingOptions:
    labels: bool = True  # If False, the file's labels are ignored, bad ones too.
    # Each PMID that PubMed XML deletes gives a record with `deleted` set and no text.
    deletions: bool = False
    encoding: str = ""  # A key of encodings.ENCODINGS. By default it is detected.
    mapping: Mapping[str, str] = field(default_factory=dict)  # One of mapping.ROLES for any column's key.
    known_labels: Sequence[str] = ()  # The collection's. 0/1 columns of those names are labels.
    # These are labels too. Each maps to the known label that its column fully stands for, or to "".
    other_names: Mapping[str, str] = field(default_factory=dict)
    # Gives the label that a column's name is an identifier or a synonym of.
    find_alias: Callable[[str], str | None] = lambda name: None
    # Gives a record's labels the names that their identifiers have in the collection.
    rename_labels: Callable[[Record], Record | Rejection] = lambda record: record
    screening: bool = False  # Look for screening decisions, with their reasons and notes.
    decisions: bool = False  # Give the records those that other programs made.
    decision_for_all: str = ""  # The one that the caller will give every record.

    @cached_property
    def label_headers(self) -> tuple[str, ...]:
        return (*self.known_labels, *self.other_names)
