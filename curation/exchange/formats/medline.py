"""MEDLINE format: PubMed's .nbib and .txt exports, and those of PubMed Central and Ovid."""

import re
from collections.abc import Iterator

from curation.exchange.formats.fields import record_from_fields
from curation.exchange.formats.options import Options
from curation.exchange.formats.record import Record, Rejection
from curation.exchange.formats.source import Source
from curation.exchange.formats.tagged import Tags, as_typed, cut_off, tagged_lines

NAME = "MEDLINE"
_TAG = re.compile(r"(?=[A-Z ]{4}-)([A-Z]{2,4}) *-(?=\s|$)")
_SIGNATURE = re.compile(r"^(PMID|PMC |UI  |OWN )- .*+\s++^([A-Z][A-Z ]{3}-\s|[A-Z ]{,5}\Z)", re.MULTILINE)
_PLACEHOLDER = re.compile(r"(Publisher: )?Abstract available from the publisher\.?")


def recognises(source: Source) -> bool:
    return _SIGNATURE.search(as_typed(source.head)) is not None


def read(source: Source, options: Options) -> Iterator[Record | Rejection]:
    for tags in _records(source):
        yield record_from_fields(_fields(tags), tags.position)


def _records(source: Source) -> Iterator[Tags]:
    record = None
    first_tag = ""
    after_gap = all_ended = True
    count = 0
    for number, tag, text in tagged_lines(source, _TAG):
        if not tag and re.fullmatch(r"(<\d+>)?", text):  # Ovid numbers its records.
            after_gap = True
            continue
        # A gap alone ends nothing: stray blank lines turn up inside records.
        if record is not None and ((tag == "PMID" and tag in record) or (tag == first_tag and after_gap)):
            yield record
            count, all_ended, record = count + 1, all_ended and _has_ended(record), None
        if record is None and tag:
            record, first_tag = Tags(number), first_tag or tag
        if record is not None:
            record.add(tag, text)
        after_gap = False
    assert record is not None
    # The format has no end mark, but every record of NLM's ends with its citation.
    from_nlm = all_ended if count else "LR" in record and "IS" in record
    added_by_hand = "TI" in record and not any(tag in record for tag in ("OWN", "STAT", "PMC"))
    if from_nlm and not (added_by_hand or "UI" in record or _has_ended(record)):
        raise cut_off(record, "complete SO line")
    yield record


def _has_ended(record: Tags) -> bool:
    return record.text("SO").endswith((".", ")", "]")) or ("BTI" in record and "AID" in record)


def _fields(tags: Tags) -> dict[str, object]:
    title = tags.text("TI", "TT", "BTI")
    abstracts = (
        tags.texts("AB") or [text for text in tags.texts("OAB") if not _PLACEHOLDER.fullmatch(text)][:1]
    )
    dois = [text for text in tags.texts("AID") + tags.texts("LID") if text.endswith("[doi]")]
    return {
        "pmid": tags.text("PMID"),
        "accession": tags.text("UI"),
        "database": tags.text("DB", "ST", "STAT"),
        "doi": dois[0].removesuffix("[doi]") if dois else tags.text("DO"),
        "title": tags.text("TT", "TI") if title.startswith("[Not Available]") else title,
        "abstract": abstracts,
        "journal": tags.text("TA", "JT", "BTI"),
        "year": tags.text("DP", "YR", "SO"),
        "authors": tags.texts("FAU", "AU") + tags.texts("CN"),
        "keywords": tags.texts("OT"),
        "publication_types": tags.texts("PT"),
        "retracted": "RIN" in tags,
    }
