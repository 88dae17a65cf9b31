"""Reads records from a file of any supported format."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from curation.exchange.formats.options import ReadingOptions
from curation.exchange.formats.readers import (
    bibtex,
    bioc,
    endnote_xml,
    jats,
    json_records,
    medline,
    pmid_list,
    pubmed_xml,
    ris,
    web_of_science,
)
from curation.exchange.formats.record import Entries, Record, UnreadableFile
from curation.exchange.formats.screening.decisions import DecisionReader, FoundDecisions
from curation.exchange.formats.streams import unsupported
from curation.exchange.formats.streams.encodings import ENCODINGS
from curation.exchange.formats.streams.source import Source
from curation.exchange.formats.tables import delimited, xlsx
from curation.exchange.formats.tables.layouts import Table
from curation.exchange.formats.tables.records import TableReader, read_tables


class Reader(Protocol):
    """What a reader's module provides."""

    NAME: str

    def recognises(self, source: Source) -> bool: ...

    def read(self, source: Source, options: ReadingOptions) -> Entries: ...


# The first to recognise a text reads it. What none recognises is taken for a table, which has no signature.
READERS: list[Reader] = [
    *(pubmed_xml, bioc, jats, endnote_xml, json_records),
    *(ris, medline, web_of_science, bibtex, pmid_list),
]


@dataclass(frozen=True)
class OpenFile:
    format: str
    encoding: str | None  # None for a workbook.
    entries: Entries
    tables: list[TableReader]
    source: Source
    decisions: FoundDecisions | None = None  # In the entries so far, if they are read for screening.

    @property
    def guesses(self) -> list[str]:
        """Warn in a sentence if the encoding is one of those that cannot be told for certain."""
        if not self.encoding or self.source.chosen_encoding or self.encoding.startswith("utf"):
            return []
        return [
            f"The file is not all UTF-8, and was read as {ENCODINGS[self.encoding]}. "
            "If accents or symbols look wrong, choose another encoding."
        ]

    @property
    def left_out(self) -> list[str]:
        """Describe in a sentence each part of the file that the entries so far have passed over."""
        return [
            f"Not read{f' in {count:,} records' if count > 1 else ''}: {part}."
            for part, count in self.source.left_out.items()
        ]


def read_file(path: Path, **options: Any) -> Entries:
    """Stream the file's records, with the given options. UnreadableFile can come after any of them.

    A list, row or JSON object can give a PMID without text: see `Record.has_text`.
    """
    with open_file(path, ReadingOptions(**options)) as file:
        yield from file.entries


@contextmanager
def open_file(path: Path, options: ReadingOptions) -> Iterator[OpenFile]:
    """Recognise the file, and give its entries together with what else is known of it."""
    with _recognised(path, options) as file:
        if options.screening:
            reader = DecisionReader(options, file.source.left_out)
            file = replace(file, entries=reader.read(file.entries), decisions=reader.found)
        entries = (options.rename_labels(each) if isinstance(each, Record) else each for each in file.entries)
        yield replace(file, entries=entries)


@contextmanager
def _recognised(path: Path, options: ReadingOptions) -> Iterator[OpenFile]:
    source = Source(path, options.encoding)
    if xlsx.recognises(source):
        with xlsx.tables(source) as tables:
            yield _of_tables(xlsx.NAME, None, tables, source, options)
        return
    if kind := unsupported.binary_kind(source):
        raise _refusal(kind)
    if not source.head:
        raise UnreadableFile("The file is empty.")
    source.check_encoding()
    if reader := next((reader for reader in READERS if reader.recognises(source)), None):
        entries = _numbered(reader.read(source, options), source)
        yield OpenFile(reader.NAME, source.encoding, entries, [], source)
    elif kind := unsupported.text_kind(source):
        raise _refusal(kind)
    else:
        yield _of_tables(delimited.NAME, source.encoding, [delimited.table(source)], source, options)


def _refusal(kind: str) -> UnreadableFile:
    names = ", ".join([*(reader.NAME for reader in READERS), xlsx.NAME, delimited.NAME])
    return UnreadableFile(f"This file is {kind}. Litcurate reads {names}, gzipped or not.")


def _of_tables(
    name: str, encoding: str | None, tables: list[Table], source: Source, options: ReadingOptions
) -> OpenFile:
    readers = [TableReader(table, options, source.left_out) for table in tables]
    return OpenFile(name, encoding, _numbered(read_tables(readers, options), source), readers, source)


def _numbered(entries: Entries, source: Source) -> Entries:
    """Number the records that have no id, and count those whose text gives way to their abstract."""
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, Record):
            entry.id = entry.id or str(number)
            if entry.abstract and entry.text not in ("", entry.abstract):
                source.left_out["the field “text”, beside an abstract"] += 1
        yield entry
