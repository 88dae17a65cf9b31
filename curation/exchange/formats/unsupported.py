"""Names the kinds of file that curators have and no reader takes."""

import re
from typing import NoReturn

from curation.exchange.formats.record import UnreadableFile
from curation.exchange.formats.source import Source

_BINARY = {
    rb"%PDF-": "a PDF document",
    rb"PK\x03\x04.*xl/": "an Excel workbook (XLSX)",
    rb"PK\x03\x04.*word/": "a Word document",
    rb"PK\x03\x04.*opendocument": "an OpenDocument file",
    rb"PK\x03\x04": "a ZIP archive",
    rb"\xd0\xcf\x11\xe0": "an old Excel or Word file (XLS, DOC)",
    rb".{257}ustar[\x00 ][0 ][0\x00]": "a tar archive",
    rb"\x1f\x8b": "gzipped twice",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "compressed with something other than gzip",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"PAR1\x15": "a Parquet table",
    rb"SQLite format 3": "an SQLite database",
    rb"\{\\rtf": "a rich text document (RTF)",
}
_TEXT = {
    r"^TY  - .*\n[A-Z][A-Z0-9]  -": "in RIS format",
    r"^(PMID|PMC )- \w+\s*\n[A-Z][A-Z ]{3}- ": "in MEDLINE format (.nbib)",
    r"^%0 .*\n%": "in EndNote's tagged format",
    r"\AFN .*\nVR ": "in Web of Science's tagged format",
    r"^@\w+\{": "in BibTeX format",
    r'\A(```|//|/\*|#).*\s+(\[\s*)?\{\s*"': "JSON with a comment or other text before it",
    r"\A(\d+[\s,;]+)+\d*\Z": "a list of PMIDs or other numbers",
}


def refusal(kind: str) -> UnreadableFile:
    return UnreadableFile(
        f"This file is {kind}. Litcurate reads CSV, TSV, PubMed XML, JSON and JSON Lines, gzipped or not."
    )


def refuse_binary(source: Source) -> None:
    for signature, kind in _BINARY.items():
        if re.match(signature, source.first_bytes, re.DOTALL):
            raise refusal(kind)
    if source.encoding is None:
        raise refusal("binary, or full of control characters")


def recognises(source: Source) -> bool:
    return _text_kind(source) != ""


def read(source: Source, *, labels: bool) -> NoReturn:
    raise refusal(_text_kind(source))


def _text_kind(source: Source) -> str:
    kinds = (kind for signature, kind in _TEXT.items() if re.search(signature, source.head, re.MULTILINE))
    return next(kinds, "")
