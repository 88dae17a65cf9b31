"""A record of openFDA's drug labels, which gives each section as one run of text."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from lxml import etree

from classifiers.promotion.reference.labelling import SECTION_KINDS, Labelling, Section
from curation.exchange.formats.documents import limits
from curation.exchange.formats.documents.characters import BULLETS, clean
from curation.exchange.formats.labelling.lines import narrative_lines
from curation.exchange.formats.labelling.titles import NUMBER, kind_of, opening_title, product_name, words_of
from curation.exchange.formats.record import UnreadableFile
from curation.exchange.formats.streams.json_stream import DECODER, explain
from curation.exchange.formats.streams.xml_stream import parse_document

# In the label's order. The other fields mostly repeat a part of one of these.
_MAIN_FIELDS = (
    "boxed_warning",
    "indications_and_usage",
    "dosage_and_administration",
    "dosage_forms_and_strengths",
    "contraindications",
    "warnings_and_cautions",
    "warnings",
    "precautions",
    "adverse_reactions",
    "drug_interactions",
    "use_in_specific_populations",
    "drug_abuse_and_dependence",
    "overdosage",
    "description",
    "clinical_pharmacology",
    "nonclinical_toxicology",
    "clinical_studies",
    "how_supplied",
)
_LEFT_OUT = ("package_label_principal_display_panel", "recent_major_changes")
# Labels use the boxed warning's code to frame tables and figures in these.
_WITH_FRAMES = ("dosage_and_administration", "adverse_reactions", "clinical_pharmacology", "clinical_studies")
_ONE_LABEL = "Send one product's label, such as the reply to a search with limit=1."
_REFERENCE = r"\( ?\d{1,2}(?:\.\d{1,2})?(?: ?, ?\d{1,2}(?:\.\d{1,2})?){0,9} ?\)"
# A bullet, or the cross-reference that ends one. A Cyrillic letter is used for a hollow bullet.
_LINE_END = re.compile(rf"[{BULLETS}]| \u043e |((?:{_REFERENCE}|\) ?\])\.?) (?=[A-Z])")
_MINOR_WORDS = frozenset(
    "a an and as at by due for from in including of on or plus the to versus with without".split()  # noqa: SIM905
)
_OPENING_WORDS = _MINOR_WORDS | {"no", "not", "all", "take", "avoid", "administer", "discontinue"}
# Words in capitals between the end of one sentence and the opening of the next.
_SUBHEADING = re.compile(
    r"[.)\]] [A-Z][\w-]+(?: (?:[A-Z][\w-]*|and|of|in|with|for)){0,8}"
    r"(?<! and)(?<! of)(?<! in)(?<! with)(?<! for)"
    r" (?:The|There|In|An?|Of|Among|If|For|Because|No|Patients|Cases|Avoid|Do) (?:[a-z\d]{2}|a |[A-Z]{2})"
)
_STANDARD_TITLE = re.compile(
    r"(?:6\.\d (?:Clinical (?:Trials?|Stud(?:y|ies))|Post-?[Mm]arketing) Experience"
    r"|8\.\d (?:Pregnancy|Lactation|Labor and Delivery|Nursing Mothers|(?:Pedi|Geri)atric Use"
    r"|Females and Males of Reproductive Potential)"
    r"|12\.\d (?:Mechanism of Action|Pharmaco(?:dynam|kinet|genom)ics|Microbiology))(?= [A-Z])"
)
_LONGEST_TITLE = 20  # Words.
_MOST_ENTRIES = 1000


def read(text: str) -> Labelling:
    record = _record(text)
    fields = {key: _texts(value) for key, value in record.items() if kind_of(key.removesuffix("_table"))}
    limits.check(sum(map(len, fields.values())), _MOST_ENTRIES, "sections and tables")
    texts = {key: list(map(clean, entries)) for key, entries in fields.items() if not key.endswith("_table")}
    for entries in texts.values():
        limits.check(sum(map(len, entries)), limits.MAX_CHARACTERS, "characters in one section")
    framed = " ".join(entry for key in _WITH_FRAMES for entry in texts.get(key, []))
    texts["boxed_warning"] = [entry for entry in texts.get("boxed_warning", []) if entry not in framed]
    others = sorted(
        texts.keys() - {*_MAIN_FIELDS, *_LEFT_OUT}, key=lambda key: (-len("".join(texts[key])), key)
    )
    sections: list[Section] = []
    taken = ""
    for key in (*_MAIN_FIELDS, *others):
        may_repeat = key in others or key == "drug_interactions"  # An older label's is within Precautions.
        entries = [entry for entry in texts.get(key, []) if not (may_repeat and entry in taken)]
        if entries:
            taken += " ".join(entries)
            whole = "\n".join(dict.fromkeys(entries))
            parts = _precautions(whole, texts) if key == "precautions" else _numbered(key, whole)
            sections += _with_tables(list(parts), fields.get(f"{key}_table", []))
    return Labelling(_name(record), tuple(section for section in sections if section.text))


def _record(text: str) -> dict[str, Any]:
    try:
        found, end = DECODER.raw_decode(text)
    except (ValueError, RecursionError) as error:
        line = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise UnreadableFile(f"The JSON is cut off or not valid{line}: {explain(error)}.") from error
    if text[end:].strip():
        raise UnreadableFile(f"The JSON goes on after its first record. {_ONE_LABEL}")
    if isinstance(found, dict) and "error" in found:
        raise UnreadableFile("The JSON is an error message from openFDA, and holds no label.")
    records = found.get("results", found) if isinstance(found, dict) else found
    records = records if isinstance(records, list) else [records]
    if len(records) != 1:
        raise UnreadableFile(f"The JSON holds {len(records):,} records. {_ONE_LABEL}")
    if not isinstance(record := records[0], dict) or record.keys().isdisjoint(_MAIN_FIELDS):
        raise UnreadableFile("The JSON is not a drug label from openFDA: it has none of a label's sections.")
    return record


def _texts(value: object) -> list[str]:
    return [
        text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str) and text
    ]


def _name(record: dict[str, Any]) -> str:
    names = record.get("openfda")
    brand, generic = (
        "".join(_texts(names.get(key))[:1]) if isinstance(names, dict) else ""
        for key in ("brand_name", "generic_name")
    )
    # Many records lack those. This field runs the brand, the generic name and the ingredients together.
    listed = "".join(_texts(record.get("spl_product_data_elements"))[:1]).split()
    return product_name(clean(brand), clean(generic)) or product_name(clean("".join(listed[:1])), "")


def _titled(key: str, text: str) -> Section:
    """Take the section's title from the start of its text."""
    kind = kind_of(key) or "other"
    title = opening_title(text, in_capitals=False)
    if kind_of(title) == kind:
        return Section(kind, title.rstrip(":"), text[len(title) :].lstrip())
    return Section(kind, SECTION_KINDS[kind] if kind != "other" else words_of(key).capitalize(), text)


def _numbered(key: str, text: str) -> Iterator[Section]:
    """Divide a section where its numbered subsections begin."""
    whole = _titled(key, text)
    starts = []
    if number := NUMBER.match(whole.title):
        last = 0
        for found in re.finditer(rf"(?<!\S)(?<![(,] ){number[1]}\.(\d{{1,2}}) (?=[A-Z][A-Za-z])", whole.text):
            if last < int(found[1]) <= last + 3:
                starts.append(found.start())
                last = int(found[1])
    ends = [*starts, len(whole.text)]
    yield Section(whole.kind, whole.title, whole.text[: ends[0]])
    for start, end in pairwise(ends):
        yield _subsection(whole, whole.text[start:end])


def _subsection(whole: Section, text: str) -> Section:
    """Take a subsection's title from its text. If it may run on into a subheading, cite only its number."""
    if standard := _STANDARD_TITLE.match(text):
        return Section(whole.kind, standard[0], text[standard.end() :])
    title = _subsection_title(text)
    number, *words = title.split(" ")
    rest = text[len(title) :]
    if len(words) > 1 and (whole.kind == "studies" or _SUBHEADING.search(rest)):
        return Section(whole.kind, f"{whole.title} ({number})", f"{' '.join(words)}\n{rest}")
    return Section(whole.kind, title, rest)


def _subsection_title(text: str) -> str:
    """Find where a title in capitals ends: the last capital before ordinary words opens a sentence."""
    words = text.split(" ", _LONGEST_TITLE)[:_LONGEST_TITLE]
    count = 1
    for place, (before, word) in enumerate(pairwise(words), 1):
        if word.islower() and word not in _MINOR_WORDS:
            break
        in_name = before.isalpha() and (before + word).isupper()
        goes_on = before.lower() in _OPENING_WORDS or before.endswith(",") or in_name
        if word[:1] in BULLETS or word == "Table":
            return " ".join(words[:place])
        if word[:1].isupper() and not goes_on:
            count = place
        if word.endswith((".", ":")):
            break
    return " ".join(words[:count])


def _precautions(text: str, texts: dict[str, list[str]]) -> Iterator[Section]:
    """Divide an older label's Precautions where the fields that repeat its parts begin and end."""
    places = sorted(
        (start, -len(entry), key)
        for key, entries in texts.items()
        for entry in entries
        if (key == "drug_interactions" or key not in _MAIN_FIELDS) and (start := text.find(entry)) > 0
    )
    position = 0
    for start, negative_length, key in places:
        if start >= position:
            yield _titled("precautions", text[position:start].strip())
            position = start - negative_length
            yield _titled(key, text[start:position])
    yield _titled("precautions", text[position:].strip())


def _with_tables(sections: list[Section], tables: list[str]) -> Iterator[Section]:
    """Break the sections into lines, and put each table's rows in place of its run-together text."""
    pieces: list[list[str | list[str]]] = [[section.text] for section in sections]
    for markup in tables:
        try:
            table = parse_document(markup.encode(errors="replace"))
        except etree.XMLSyntaxError:
            continue  # Its words are in the section's text all the same.
        flat = "".join(clean("".join(map(str, table.itertext()))).split())
        if (rows := narrative_lines(table)) and not any(_replace(own, flat, rows) for own in pieces):
            pieces[-1].append(rows)
    for section, own in zip(sections, pieces, strict=True):
        lines = (line for piece in own for line in (_lines(piece) if isinstance(piece, str) else piece))
        yield Section(section.kind, section.title, "\n".join(lines))


def _replace(pieces: list[str | list[str]], flat: str, rows: list[str]) -> bool:
    """Put the rows where the text `flat` stands, whatever its spaces."""
    for index, text in enumerate(pieces):
        if isinstance(text, str) and (start := "".join(text.split()).find(flat)) >= 0:
            places = [place for place, character in enumerate(text) if not character.isspace()]
            pieces[index : index + 1] = [
                text[: places[start]],
                rows,
                text[places[start + len(flat) - 1] + 1 :],
            ]
            return True
    return False


def _lines(text: str) -> list[str]:
    return [line.strip() for line in _LINE_END.sub("\\1\n", text).split("\n") if re.search(r"\w", line)]
