"""Reads records from a file of any supported format."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

from curation.exchange.formats import (
    bioc,
    delimited,
    json_records,
    medline,
    pmid_list,
    pubmed_xml,
    ris,
    unsupported,
    web_of_science,
    xlsx,
)
from curation.exchange.formats.columns import field_for
from curation.exchange.formats.layouts import Table
from curation.exchange.formats.mapping import IGNORE
from curation.exchange.formats.options import Options
from curation.exchange.formats.record import Record, Rejection, UnreadableFile
from curation.exchange.formats.source import Source
from curation.exchange.formats.tables import TableReader, read_tables

_SAMPLES_SHOWN = 3
_SAMPLE_LENGTH = 200


class Reader(Protocol):
    """What a reader's module provides."""

    NAME: str

    def recognises(self, source: Source) -> bool: ...

    def read(self, source: Source, options: Options) -> Iterator[Record | Rejection]: ...


# The first to recognise a text reads it. What none recognises is taken for a table, which has no signature.
READERS: list[Reader] = [pubmed_xml, bioc, json_records, ris, medline, web_of_science, pmid_list]


@dataclass(frozen=True)
class _Opened:
    format: str
    entries: Iterator[Record | Rejection]
    table: TableReader | None = None


def read_file(
    path: Path,
    *,
    labels: bool = True,
    deletions: bool = False,
    mapping: Mapping[str, str] | None = None,
    known_labels: Sequence[str] = (),
    other_names: Mapping[str, str] | None = None,
) -> Iterator[Record | Rejection]:
    """Streams the file's records. UnreadableFile can come after any number of them.

    A list, row or JSON object can give a PMID without text: see `Record.has_text`.
    With labels=False, the file's labels are ignored, bad ones too.
    With deletions=True, each PMID that PubMed XML deletes gives a record with `deleted` set and no text.
    `mapping` gives any of a table's columns, named as `preview` names them, one of `mapping.ROLES`.
    `known_labels` are the collection's. 0/1 columns of those names are labels, and the rest stay unjudged.
    `other_names` are labels too. Each maps to the known label that its column fully stands for, or to "".
    """
    options = Options(labels, deletions, mapping or {}, known_labels, other_names or {})
    yield from _numbered(_open(Source(path), options).entries)


def preview(
    path: Path,
    *,
    mapping: Mapping[str, str] | None = None,
    known_labels: Sequence[str] = (),
    other_names: Mapping[str, str] | None = None,
    count: int = 5,
) -> dict[str, Any]:
    """How `read_file` would begin, as data for JSON. Raises UnreadableFile only if no mapping could help.

    format: its name.
    columns: for a table, each column's `name`, `role` and first `samples`. Otherwise empty.
    mapping: each column's role by its name, to change and pass back.
    records, rejections: the first `count` of the two together, with the fields of Record and Rejection.
    error: why the table cannot be read with this mapping, or None.
    """
    options = Options(
        labels=True,
        deletions=False,
        mapping=mapping or {},
        known_labels=known_labels,
        other_names=other_names or {},
    )
    opened = _open(Source(path, glance=True), options)
    entries, error = [], None
    try:
        entries = list(islice(_numbered(opened.entries), count))
    except UnreadableFile as problem:
        if not opened.table:
            raise
        error = str(problem)
    columns = _columns(opened.table, options) if opened.table else []
    return {
        "format": opened.format,
        "columns": columns,
        "mapping": {column["name"]: column["role"] for column in columns},
        "records": [asdict(entry) for entry in entries if isinstance(entry, Record)],
        "rejections": [asdict(entry) for entry in entries if isinstance(entry, Rejection)],
        "error": error,
    }


def _columns(table: TableReader, options: Options) -> list[dict[str, Any]]:
    try:
        roles = table.roles
    except UnreadableFile:  # Rival columns all show their claim, for the user to settle.
        roles = [options.mapping.get(key) or field_for(key) or IGNORE for key in table.keys]
    return [
        {"name": key, "role": role, "samples": list(map(_shown, samples[:_SAMPLES_SHOWN]))}
        for key, role, samples in zip(table.keys, roles, table.samples, strict=True)
    ]


def _shown(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text[:_SAMPLE_LENGTH])


def _open(source: Source, options: Options) -> _Opened:
    if xlsx.recognises(source):
        return _open_tables(xlsx.NAME, xlsx.tables(source), options)
    unsupported.refuse_binary(source)
    if not source.head:
        raise UnreadableFile("The file is empty.")
    for reader in READERS:
        if reader.recognises(source):
            return _Opened(reader.NAME, reader.read(source, options))
    unsupported.refuse_text(source)
    return _open_tables(delimited.NAME, delimited.tables(source), options)


def _open_tables(name: str, tables: Iterator[Table], options: Options) -> _Opened:
    first = TableReader(next(tables), options)
    return _Opened(name, read_tables(first, tables, options), first)


def _numbered(entries: Iterator[Record | Rejection]) -> Iterator[Record | Rejection]:
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, Record) and not entry.id:
            entry.id = str(number)
        yield entry
