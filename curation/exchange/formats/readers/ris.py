"""RIS, as databases and reference managers write it."""

import re
from collections.abc import Iterator

from curation.exchange.formats.accessions import bare_number, pmid_in
from curation.exchange.formats.columns import LABEL_FIELDS
from curation.exchange.formats.fields import record_from_fields
from curation.exchange.formats.markup_in_text import without_markup
from curation.exchange.formats.options import ReadingOptions
from curation.exchange.formats.readers.tagged import (
    Tags,
    cut_off,
    paragraphs,
    tagged_lines,
    with_ascii_dashes,
)
from curation.exchange.formats.record import Entries, Rejection
from curation.exchange.formats.screening.columns import screening_fields
from curation.exchange.formats.screening.notes import screening_notes
from curation.exchange.formats.streams.joined_files import in_one_format
from curation.exchange.formats.streams.json_stream import DECODER
from curation.exchange.formats.streams.source import Source

NAME = "RIS"
OWN_NOTE = "Litcurate: "  # Starts the note in which our exports keep, as JSON, what RIS has no tags for.
_SIGNATURE = re.compile(r"^TY([ \t]+)-[\w \t-]*(?:\Z|\n\s*(?:^[A-Z][A-Z0-9]{1,4}\1-|\Z))", re.MULTILINE)
_TITLES = ("TI", "T1", "CT", "BT", "TT", "ST")
_NOTICE = re.compile(r"Copyright of .* is the property of|©")
_DOI_LINK = re.compile(r"https?://(dx\.)?doi\.org/")
_VENDOR_ID = re.compile(r"(?:^|[?&]e?id=)(L\d+|2-s2\.0-\d+)(?:&|$)")  # Embase's or Scopus's.
_OVID_LINK = re.compile(r"&AN=(\d+)(?:&|$)")


def recognises(source: Source) -> bool:
    return _SIGNATURE.search(with_ascii_dashes(source.head)) is not None


def read(source: Source, options: ReadingOptions) -> Entries:
    for tags in _records(source):
        try:
            note = _own_note(tags)
        except ValueError, RecursionError:
            yield Rejection(tags.position, "Its Litcurate note, which holds its labels, is damaged.")
            continue
        kept = ("retracted", "deleted", "note", *(LABEL_FIELDS if options.labels else ()))
        fields = article_fields(tags, keep_lines=bool(note)) | {
            name: note[name] for name in kept if name in note
        }
        if options.screening:
            fields |= screening_fields(note) if note else {"note": screening_notes(tags.texts("N1"))}
        yield record_from_fields(
            fields if note else without_markup(fields), tags.position, known_labels=options.label_headers
        )


def _records(source: Source) -> Iterator[Tags]:
    """Yield each record's tags, and pass over what lies between: numbers, links, the search strategy."""
    signature = _SIGNATURE.search(with_ascii_dashes(source.head))
    assert signature is not None
    # The file's own spacing, so that a line such as "IL - 6 rose" continues a field in a standard file.
    tag_pattern = re.compile(
        rf"([A-Z][A-Z0-9]{{1,4}}(?={signature[1]}-(?:\s|$))|ER(?=\s*-\s*(?:$|\ufeff?TY )))\s*-"
    )
    record = None
    for number, tag, text in tagged_lines(in_one_format(source.lines(), NAME), tag_pattern):
        if tag == "TY" and record is not None and "TY" in record:
            yield record
            record = None
        if tag and (record is None or (tag == "TY" and not record.text(*_TITLES))):
            record = Tags(number)
        if record is None:
            continue
        record.add(tag, text)
        if tag == "ER":
            if _has_begun(record):
                yield record
            record = None
    if record is not None and _has_begun(record):
        raise cut_off(record, "ER line")
    if not tag and text in ("T", "TY"):
        raise cut_off(Tags(number), "ER line")


def _has_begun(record: Tags) -> bool:
    return "TY" in record or bool(record.text(*_TITLES))


def _own_note(tags: Tags) -> dict[str, object]:
    for note in tags.texts("N1"):
        if (start := note.find(OWN_NOTE + "{")) >= 0:
            return dict(DECODER.raw_decode(note, start + len(OWN_NOTE))[0])
    return {}


def article_fields(tags: Tags, *, keep_lines: bool) -> dict[str, object]:
    abstracts = ["\n".join(lines) if keep_lines else paragraphs(lines) for lines in tags.values("AB", "N2")]
    dois = tags.lines("DO", "DI", "DOI", "L3") + list(filter(_DOI_LINK.match, tags.lines("M3", "UR", "L2")))
    types = [text for text in tags.lines("PT") or tags.lines("M3") if not re.search(r"10\.\d+/", text)]
    return {
        "local_id": tags.text("ID"),
        "pmid": _pmid(tags),
        "accession": tags.text("AN") or _first_match(_VENDOR_ID, tags.lines("U2", "UR")),
        "link": " ".join(tags.lines("UR", "L1", "L2", "LK")),
        "doi": next((text for text in dois if "10." in text), ""),
        "title": tags.text(*_TITLES),
        "abstract": abstracts[:1] + [text for text in abstracts[1:] if not _NOTICE.match(text)],
        "journal": tags.text("JF", "T2", "JO", "JA", "J2", "J1"),
        "year": tags.text("PY", "Y1", "DA"),
        "authors": tags.lines("AU") or tags.lines("A1"),
        "keywords": tags.lines("KW"),
        "publication_types": types,
        "retracted": "Retracted Publication" in tags.lines("N1"),  # EndNote lists PubMed's types there.
    }


def _pmid(tags: Tags) -> str:
    """Find the PMID. RIS has no tag for it, so each vendor has borrowed another."""
    database = " ".join(tags.lines("DB", "DP"))
    origin = " ".join([database, *tags.lines("UR")]).lower()
    notes = () if OWN_NOTE in tags.text("N1") else ("N1",)  # In our own exports they are a screener's words.
    candidates = [
        bare_number(tags.text("PM", "PMID")),
        pmid_in(tags.text("AN"), database),
        bare_number(tags.text("C5")) if "embase" in origin or "medline" in origin else "",
        bare_number(tags.text("C2")) if "scopus" in origin else "",
        pmid_in(tags.text("ID"), database) if database.startswith("Ovid") and "AN" not in tags else "",
        pmid_in(_first_match(_OVID_LINK, tags.lines("L2", "UR")), database),
        pmid_in(
            "\n".join(tags.lines("C1", "C2", "C3", "C4", "C5", "C6", "U1", "U2", "M2", "ID", *notes, "UR"))
        ),
    ]
    return next(filter(None, candidates), "")


def _first_match(pattern: re.Pattern[str], lines: list[str]) -> str:
    return next((match[1] for line in lines if (match := pattern.search(line))), "")
