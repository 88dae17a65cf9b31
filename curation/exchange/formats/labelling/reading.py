"""Recognises a product's prescribing information by its content, and reads it."""

import io
import re
import zipfile
import zlib
from pathlib import Path

from classifiers.promotion.reference.labelling import SECTION_KINDS, Labelling
from curation.exchange.formats.documents import limits
from curation.exchange.formats.documents.file import PASSWORD, WHAT_TO_SEND, DocumentFile
from curation.exchange.formats.documents.html import WHOLE_PAGE
from curation.exchange.formats.documents.pdf import reading as pdf
from curation.exchange.formats.documents.reading import read_document
from curation.exchange.formats.labelling import openfda, printed, spl
from curation.exchange.formats.record import UnreadableFile
from curation.exchange.formats.streams.xml_stream import root_name

MAX_CHARACTERS = 1_000_000
FORMATS = "Send the prescribing information as SPL XML, openFDA JSON, PDF or Word."
# A promotional piece can be split, pasted or sent in other formats. Prescribing information cannot.
_ADVICE_ON_COPY = re.compile(
    rf"{re.escape(WHAT_TO_SEND)}|Split it into smaller[^.]*\.|(?:[A-Z][^.]*)?\b(?:paste|split it)\b[^.]*\."
)
_RISKS = ("contraindications", "warnings", "adverse-reactions")


def read_labelling(path: Path, name: str) -> Labelling:
    """Read the file, which the user knows as `name`. Raises UnreadableFile with the cause."""
    try:
        labelling = _read(path, name)
    except UnreadableFile as error:
        cause, advised = _ADVICE_ON_COPY.subn("", str(error))
        if advised:
            raise UnreadableFile(f"{cause.strip()} {FORMATS}") from error
        raise
    if sum(len(section.text) for section in labelling.sections) > MAX_CHARACTERS:
        raise UnreadableFile(f"The labelling has more than the limit of {MAX_CHARACTERS:,} characters.")
    kinds = {section.kind for section in labelling.sections}
    if "indication" not in kinds:
        raise UnreadableFile(f"The file has no {SECTION_KINDS['indication']} section. {FORMATS}")
    if kinds.isdisjoint(_RISKS):
        raise UnreadableFile(
            f"The file has no section of contraindications, warnings or adverse reactions. {FORMATS}"
        )
    return labelling


def _read(path: Path, name: str) -> Labelling:
    try:
        limits.check_size(path.stat().st_size, limits.MAX_FILE_BYTES, "The file")
        file = DocumentFile(path.read_bytes(), Path(name).suffix.lower())
    except OSError as error:
        raise UnreadableFile(f"The file cannot be opened: {error.strerror}.") from error
    if not file.data.strip():
        raise UnreadableFile(f"The file is empty. {FORMATS}")
    if file.data.startswith(b"PK\x03\x04"):
        if packed := _xml_in_archive(file.data):
            return spl.read(DocumentFile(packed, ".xml").text)
    elif not pdf.recognises(file):
        text = file.text.lstrip("\ufeff \t\r\n")
        if re.match(r'\{|\[\s*[\[{"\]]', text) or '"indications_and_usage"' in text:
            return openfda.read(text)
        if not WHOLE_PAGE.match(text) and (text.startswith("<?xml") or root_name(text) == "document"):
            return spl.read(text)
    return printed.read(read_document(path, name))


def _xml_in_archive(data: bytes) -> bytes | None:
    """Unpack the label of a ZIP from DailyMed, which also holds its pictures. None for an office file."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if not {"[Content_Types].xml", "_rels/.rels", "mimetype"}.isdisjoint(archive.namelist()):
                return None
            found = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith(".xml") and not member.filename.startswith("__MACOSX")
            ]
            if len(found) != 1:
                raise UnreadableFile(
                    f"The ZIP archive holds {len(found):,} XML files. Unpack it and send one product's label."
                )
            if found[0].flag_bits & 1:
                raise UnreadableFile(PASSWORD)
            if found[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise UnreadableFile("The ZIP archive is packed in an unusual way. Send its XML file.")
            limits.check_size(found[0].file_size, limits.MAX_MARKUP_BYTES, "Unpacked, the label")
            with archive.open(found[0]) as stream:
                return stream.read(found[0].file_size)  # Never more than it declares.
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, UnicodeError) as error:
        raise UnreadableFile("The file is cut off or damaged. Download or save it again.") from error
