"""A vocabulary as its file gives it."""

from collections.abc import Callable
from dataclasses import dataclass, field

type Progress = Callable[[int], None]  # Is told how many terms have been read.


@dataclass(slots=True)
class Term:
    """One term. A field is None where the file has no place for it, which is not the same as empty."""

    position: str
    name: str
    identifier: str = ""
    description: str = ""
    synonyms: list[str] | None = None
    parents: list[str] | None = None  # Identifiers, or in a table also names.
    other_identifiers: list[str] | None = None
    obsolete: bool | None = None
    replaced_by: list[str] | None = None
    tree_numbers: list[str] | None = None  # MeSH's.

    # Only a table has these.
    group: str | None = None
    required: bool | None = None  # Whether its group is.
    key: str | None = None
    colour: str = ""


@dataclass
class Vocabulary:
    format: str
    terms: list[Term] = field(default_factory=list)
    release: str = ""
    notes: list[str] = field(default_factory=list)  # What the person who imports it should know.
    is_table: bool = False  # Someone may have typed it, so a parent that it lacks is a mistake.
    lists_retired: bool = False  # Its obsolete terms are a collection's retired labels, to be made as such.
