"""Reads records from a file of any supported format."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from curation.exchange.formats import json_records, pubmed_xml, table, unsupported
from curation.exchange.formats.record import Record, Rejection, UnreadableFile
from curation.exchange.formats.source import Source


class Reader(Protocol):
    """What a reader's module provides."""

    def recognises(self, source: Source) -> bool: ...

    def read(self, source: Source, *, labels: bool) -> Iterator[Record | Rejection]: ...


# The first to recognise a file reads it. Tables have no signature, so they come last.
READERS: list[Reader] = [pubmed_xml, json_records, unsupported, table]


def read_file(path: Path, *, labels: bool = True) -> Iterator[Record | Rejection]:
    """Streams the file's records. UnreadableFile can come after any number of them.

    With labels=False, the file's labels are ignored, bad ones too.
    """
    source = Source(path)
    for number, entry in enumerate(_reader_for(source).read(source, labels=labels), 1):
        if isinstance(entry, Record) and not entry.id:
            entry.id = str(number)
        yield entry


def _reader_for(source: Source) -> Reader:
    unsupported.refuse_binary(source)
    if not source.head:
        raise UnreadableFile("The file is empty.")
    for reader in READERS:
        if reader.recognises(source):
            return reader
    raise UnreadableFile(
        "The file has no column of text. It needs a header row with a column named title, abstract or text, "
        f"but it begins “{_excerpt(source.head)}”."
    )


def _excerpt(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text.splitlines()[0][:120])
