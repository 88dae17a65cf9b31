"""Cleans the values from any source into a Record."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from urllib.parse import unquote

from classifiers.text.characters import normalized
from curation.exchange.formats.accessions import (
    LINK_AFTER_PMID,
    other_accession,
    pmid_in,
    pmid_in_extra,
    pmid_in_links,
)
from curation.exchange.formats.columns import (
    LABEL_LISTS,
    TEXT_FIELDS,
    AmbiguousColumns,
    find_columns,
    normalized_name,
)
from curation.exchange.formats.evidence import BadEvidence, read_evidence
from curation.exchange.formats.limits import MAX_NESTING, MAX_PMID_DIGITS
from curation.exchange.formats.placeholders import is_placeholder
from curation.exchange.formats.record import Record, Rejection
from curation.exchange.formats.screening.columns import screening_fields
from curation.exchange.formats.tables.yes_no import says_unjudged, yes_or_no
from curation.library.limits import MAX_LENGTH, MAX_LIST_ITEMS

# Control characters other than whitespace, lone surrogates, and characters that take no space.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\u200b\u2060\ufeff\ufffe\uffff]")
_PRINTABLE_ASCII = bytes(range(0x20, 0x7F))
_LONG_TEXT = 200
_CLUES_TO_PMID = ("accession", "database", "link")
_CANONICAL_PMID = re.compile(rf"[1-9][0-9]{{,{MAX_PMID_DIGITS - 1}}}")
_PMID = re.compile(
    r"""(?:' | (?:pmid|pubmed)\ ?:?\ ? | (?:https?://)?[a-z.]*ncbi\.nlm\.nih\.gov/(?:pubmed/)?)?
        (?: (?P<digits>\d+ | \d{1,3}(?:[,.'\ ]\d{3})+) (?:[.,]00?)? /?
          | (?P<scientific>\d[.,]\d+e\+?\d\d?) )"""
    + LINK_AFTER_PMID,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_PMC_LINK = re.compile(r"https?://\S*/articles/PMC\d+/?")  # What `PM` holds in Ovid MEDLINE.
_DOI = re.compile(r"(?<![\d.])10\.\d{4,9}(?:\.\d+)*/\S+", re.ASCII)
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)", re.ASCII)
_RETRACTED_TITLE = re.compile(
    r"^\[?retracted( article)? ?[:\]]|\(retracted article\b|\[retracted\]\.?$", re.IGNORECASE
)
_NAME_AND_INITIALS = re.compile(r"[^,]+ (?:[A-Z]\.?-?){1,4}\.?")
_WHOLE_NAME = ("name", "fullname", "displayname", "literal", "collectivename")
_NAME_PARTS = (
    ("family", "familyname", "lastname", "surname"),
    ("given", "givenname", "firstname", "forename"),
)
_QUOTED = r"""'[^']*'|"[^"]*\""""
_PRINTED_LIST = re.compile(rf"\[(?:(?:{_QUOTED})(?:, ?(?:{_QUOTED}))*)?\]")
_CHOICES = re.compile(r'\{"choices": ?(\[.*\])\}')  # Label Studio's CSV holds several labels in this way.


class BadValue(ValueError):
    """A value that cannot be used. The message is the reason for rejecting the record."""


def record_from_json(
    value: object,
    position: str,
    *,
    labels: bool = True,
    known_labels: Sequence[str] = (),
    screening: bool = False,
) -> Record | Rejection:
    if not isinstance(value, dict):
        return Rejection(position, 'It is not a JSON object such as {"title": "...", "abstract": "..."}.')
    if _nested_too_deeply(value):
        return Rejection(position, f"It is nested more than {MAX_NESTING} levels deep.")
    try:
        columns = find_columns(tuple(map(str, value)), labels=labels)
    except AmbiguousColumns as error:
        return Rejection(position, f"The keys {error}")
    values = list(value.values())
    fields = {field: values[index] for field, index in columns.items()}
    if screening:
        fields |= screening_fields(value)
    return record_from_fields(fields, position, pmid_suffices=True, known_labels=known_labels)


def record_from_fields(
    fields: Mapping[str, object],
    position: str,
    *,
    pmid_suffices: bool = False,
    known_labels: Sequence[str] = (),
) -> Record | Rejection:
    """Clean raw values, which are keyed as in columns.NAMES, into a record."""
    record = Record(position=position)
    try:
        for field, value in fields.items():
            if value is None or value == "" or field in _CLUES_TO_PMID or field == "label_identifiers":
                continue
            if field == "evidence":
                record.evidence = read_evidence(value, fields, _one_line)
            elif field in LABEL_LISTS:
                if isinstance(value, str):
                    value = _label_names(value, known_labels, is_own_export="decided_by" in fields)
                setattr(record, field, _distinct(value, field))
            elif not is_placeholder(cleaned := _CLEANERS[field](value, field), field):
                setattr(record, field, cleaned)
        if identifiers := fields.get("label_identifiers"):
            _take_identifiers(record, identifiers, is_only_list="labels" not in fields)
    except (BadValue, BadEvidence) as error:
        return Rejection(position, str(error))
    accession = str(fields.get("accession") or "").strip()
    if not record.pmid:
        database = str(fields.get("database") or "").strip()
        links = str(fields.get("link") or "")
        record.pmid = (
            (accession and (pmid_in(accession, database) or pmid_in_extra(accession)))
            or (record.local_id and pmid_in(record.local_id))
            # A sentence's link is only where it was found.
            or (pmid_in_links(links) if links and not record.text else "")
        )
    if not (record.has_text or (pmid_suffices and record.pmid)):
        only_pmid = "pmid" in fields and fields.keys().isdisjoint(TEXT_FIELDS)
        return Rejection(position, "It has no PMID." if only_pmid else "It has no title, abstract or text.")
    record.deleted = record.deleted and record.has_text  # Only PubMed itself gives notice of a deletion.
    record.retracted = record.retracted or _shows_retraction(record)
    # It tells apart conference abstracts that share their supplement's DOI.
    accession = accession and other_accession(accession, record.pmid)
    record.id = record.local_id or record.pmid or accession or record.doi
    record.local_id = record.local_id or accession
    if not record.labels:
        has_list = "labels" in fields or "label_identifiers" in fields
        record.labels = [] if record.decided_by and has_list else None
    return record


def _take_identifiers(record: Record, value: object, *, is_only_list: bool) -> None:
    """Pair the identifiers with the labels, in order. Without a list of names, they name the labels."""
    if isinstance(value, dict):  # By name, as a preview gives them.
        value = [value.get(name) for name in record.labels or ()]
    identifiers = [_line(each, "labels") for each in _joined(value, "label_identifiers", ";").split(";")]
    if is_only_list:
        if not all(identifiers):
            raise BadValue("One of its labels has no identifier, so it needs the field “labels”.")
        record.labels = _distinct(identifiers, "labels")
    elif record.labels and len(identifiers) == len(record.labels):  # Or else the names have been edited.
        pairs = zip(record.labels, identifiers, strict=True)
        record.label_identifiers = {name: identifier for name, identifier in pairs if identifier}


def _label_names(cell: str, known_labels: Sequence[str], *, is_own_export: bool) -> object:
    """Prepare a cell of labels for splitting. A label's name may look like a list, or a missing value."""
    if chosen := _CHOICES.fullmatch(cell):
        return chosen[1]
    name = _one_line(cell).casefold()
    is_missing = says_unjudged(name)
    if is_missing or name.startswith("["):
        if name in _folded(tuple(known_labels)):
            return [cell]
        if is_own_export and not known_labels and name.startswith('["'):  # pandas prefers single quotes.
            return [cell]
    return "" if is_missing else cell


@lru_cache(maxsize=1)
def _folded(labels: tuple[str, ...]) -> frozenset[str]:
    return frozenset(_one_line(label).casefold() for label in labels)


def _shows_retraction(record: Record) -> bool:
    """Tell whether the types or title say "retracted". A notice's "Retraction of Publication" does not."""
    types = " ".join(record.publication_types).lower()
    return "retracted" in types or (
        "retracted" in record.title.lower() and _RETRACTED_TITLE.search(record.title) is not None
    )


def clean_pmid(value: object, field: str = "pmid") -> str:
    """Return canonical digits, or "" where the value says that there is no PMID."""
    if isinstance(value, str) and _CANONICAL_PMID.fullmatch(value):
        return value
    text = _one_line(_numeral(value, field))
    if text in ("", "0", "0.0") or is_placeholder(text, field) or _PMC_LINK.fullmatch(text):
        return ""
    match = _PMID.fullmatch(text)
    if not match:
        raise BadValue(f"“{text[:40]}” is not a PMID.")
    digits = re.sub(r"\D", "", match["digits"]) if match["digits"] else _whole_number(match["scientific"])
    digits = digits.lstrip("0")
    if len(digits) > MAX_PMID_DIGITS:
        raise BadValue(f"“{text[:40]}” is not a PMID: it has more than {MAX_PMID_DIGITS} digits.")
    return digits


def _whole_number(scientific: str) -> str:
    number = Decimal(scientific.replace(",", "."))
    if number.as_tuple().exponent != 0:
        raise BadValue(
            f"The PMID “{scientific[:40]}” may have lost digits in a spreadsheet. Format the column as text."
        )
    return str(number)


def _string(value: object, field: str) -> str:
    if isinstance(value, str):
        return value
    if value is None or value == {} or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    kind = {dict: "an object", list: "a list", bool: "true or false"}.get(type(value), "something else")
    raise BadValue(f"The field “{field}” holds {kind} where text is expected.")


def _joined(value: object, field: str, separator: str) -> str:
    if isinstance(value, list):
        return separator.join(_string(part, field) for part in value)
    return _string(value, field)


def _numeral(value: object, field: str) -> str:
    """Return the value as text with ordinary digits. East Asian keyboards type full-width ones."""
    return normalized("NFKC", _string(value, field))


def _is_tidy(text: str) -> bool:
    """Tell whether the text needs no cleaning, as most does. Finding out is far quicker than cleaning."""
    if "  " in text:
        return False
    if text.isascii() and len(text) > _LONG_TEXT:
        return not text.encode().translate(None, _PRINTABLE_ASCII)  # As `isprintable`, in half the time.
    return text.isprintable() and unicodedata.is_normalized("NFC", text)


def _one_line(text: str) -> str:
    if _is_tidy(text):
        return text.strip()
    return normalized("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def _within_limit(text: str, field: str) -> str:
    if len(text) > MAX_LENGTH[field]:
        name = "id" if field == "local_id" else field
        raise BadValue(
            f"The field “{name}” has {len(text):,} characters; the limit is {MAX_LENGTH[field]:,}."
        )
    return text


def _line(value: object, field: str) -> str:
    return _within_limit(_one_line(_string(value, field)), field)


def _word(value: object, field: str) -> str:
    return _one_line(str(value)[:_LONG_TEXT])


def _paragraphs(value: object, field: str) -> str:
    text = _joined(value, field, "\n")
    if _is_tidy(text):
        return _within_limit(text.strip(), field)
    lines = map(_one_line, text.splitlines())
    return _within_limit("\n".join(filter(None, lines)), field)


def _doi(value: object, field: str) -> str:
    text = _one_line(_string(value, field))
    match = _DOI.search(_one_line(unquote(text)) if "doi.org/" in text[:30].lower() else text)
    return _within_limit(match[0].rstrip(".,;"), field) if match else ""


def _year(value: object, field: str) -> int | None:
    match = _YEAR.search(_numeral(value, field))
    return int(match[0]) if match else None


def _list(value: object, field: str) -> list[str]:
    text = _one_line(value if isinstance(value, str) else _joined(value, field, ";"))
    # A list as pandas writes it into a cell.
    if text[:1] == "[" and isinstance(value, str) and _PRINTED_LIST.fullmatch(text):
        text = ";".join(item[1:-1] for item in re.findall(_QUOTED, text))
    items = list(filter(None, map(str.strip, text.split(";"))))
    if len(items) > MAX_LIST_ITEMS:
        raise BadValue(f"The field “{field}” has {len(items):,} items; the limit is {MAX_LIST_ITEMS:,}.")
    if len(text) > MAX_LENGTH[field]:
        _within_limit(max(items, key=len, default=""), field)
    return items


def _authors(value: object, field: str) -> list[str]:
    """Split the authors at semicolons, or else as in "Li A, Ng B" and "Li, A and Ng, B"."""
    if isinstance(value, str) and ";" not in value:
        text = _one_line(value)
        if len(names := text.split(" and ")) > 1 and all(name.count(",") == 1 for name in names):
            return _list(names, field)
        if len(names := text.split(", ")) > 1 and all(map(_NAME_AND_INITIALS.fullmatch, names[:2])):
            return _list(names, field)
    if isinstance(value, list):
        value = [_name(author) if isinstance(author, dict) else author for author in value]
    return _list(value, field)


def _name(author: dict[str, object]) -> object:
    """Spell an author's name from an object. One that names nobody is left as it is, to be reported."""
    given = {normalized_name(key): part for key, part in author.items() if part and isinstance(part, str)}
    whole, *parts = (next(filter(None, map(given.get, keys)), "") for keys in (_WHOLE_NAME, *_NAME_PARTS))
    return whole or ", ".join(filter(None, parts)) or author


def _flag(value: object, field: str) -> bool:
    return bool(yes_or_no(value))


def _distinct(value: object, field: str) -> list[str]:
    return list(dict.fromkeys(_list(value, field)))


def _nested_too_deeply(value: dict[object, object]) -> bool:
    level: list[dict[object, object] | list[object]] = [value]
    for _ in range(MAX_NESTING):
        children = (parent.values() if isinstance(parent, dict) else parent for parent in level)
        level = [child for siblings in children for child in siblings if isinstance(child, dict | list)]
        if not level:
            return False
    return True


_CLEANERS: dict[str, Callable[[object, str], object]] = {
    "local_id": _line,
    "group": _line,
    "document": _line,
    "reason": _line,
    "note": _paragraphs,
    "pmid": clean_pmid,
    "doi": _doi,
    "title": _line,
    "abstract": _paragraphs,
    "text": _paragraphs,
    "journal": _line,
    "year": _year,
    "authors": _authors,
    "keywords": _distinct,
    "publication_types": _distinct,
    "retracted": _flag,
    "deleted": _flag,
    "decided_by": _line,
    "state": _line,
    "decision": _word,
    "screened_in": _word,
}
