"""Recognising a vocabulary's format, and reading it."""

from collections.abc import Callable, Iterator
from pathlib import Path

from curation.exchange.formats import limits
from curation.exchange.formats.record import UnreadableFile
from curation.exchange.formats.streams import unsupported
from curation.exchange.formats.streams.encodings import ENCODINGS
from curation.exchange.formats.streams.source import Source
from curation.exchange.formats.tables import delimited, xlsx
from curation.exchange.formats.vocabularies import mesh, obo, table
from curation.exchange.formats.vocabularies.terms import Progress, Term, Vocabulary

type Reader = Callable[[Source, Vocabulary], Iterator[Term]]


def read_vocabulary(path: Path, *, encoding: str = "", progress: Progress = lambda count: None) -> Vocabulary:
    """Read the whole file as a stream, and keep only its terms. Raise UnreadableFile if it is unusable."""
    source = Source(path, encoding)
    name, read = _recognised(source)
    vocabulary = Vocabulary(name)
    if name != xlsx.NAME and not encoding and not str(source.encoding).startswith("utf"):
        vocabulary.notes.append(
            f"The file is not all UTF-8, and was read as {ENCODINGS[str(source.encoding)]}. "
            "If accents or symbols look wrong, save it as UTF-8."
        )
    for count, term in enumerate(read(source, vocabulary), 1):
        if count > limits.MAX_TERMS:
            raise UnreadableFile(
                f"The file has more than the limit of {limits.MAX_TERMS:,} terms. Use a subset of it."
            )
        vocabulary.terms.append(term)
        progress(count)
    if not vocabulary.terms:
        raise UnreadableFile("The file has no terms.")
    return vocabulary


def _recognised(source: Source) -> tuple[str, Reader]:
    if xlsx.recognises(source):
        return xlsx.NAME, table.read_workbook
    if kind := unsupported.binary_kind(source):
        raise _refusal(kind)
    if not source.head:
        raise UnreadableFile("The file is empty.")
    if mesh.recognises(source):  # Its parser finds a wrong encoding, which saves a pass over 300 MB.
        return mesh.NAME, mesh.read
    source.check_encoding()
    if obo.recognises(source):
        return obo.NAME, obo.read
    if kind := unsupported.text_kind(source) or ("JSON" if source.head.startswith(("{", "[")) else ""):
        raise _refusal(kind)
    return delimited.NAME, table.read_text


def _refusal(kind: str) -> UnreadableFile:
    return UnreadableFile(
        f"This file is {kind}. A vocabulary is read from CSV, TSV, XLSX, OBO or the XML of MeSH's "
        "descriptors, gzipped or not."
    )
