"""Structured Product Labeling, the XML that the FDA and DailyMed publish."""

from collections.abc import Iterator

from classifiers.promotion.reference.labelling import SECTION_KINDS, Labelling, Section
from curation.exchange.formats.documents import limits
from curation.exchange.formats.labelling.lines import narrative_lines
from curation.exchange.formats.labelling.titles import HIGHLIGHTS, NUMBER, kind_of, mixes_kinds, product_name
from curation.exchange.formats.markup import flatten
from curation.exchange.formats.record import UnreadableFile
from curation.exchange.formats.streams.xml_stream import Element, elements, root_name

# By LOINC code. Other sections are known by their code's name or their title.
_KINDS = {
    "34066-1": "boxed-warning",
    "34067-9": "indication",
    "34068-7": "dosage",
    "43678-2": "dosage-forms",
    "34070-3": "contraindications",
    "43685-7": "warnings",
    "34071-1": "warnings",
    "42232-9": "warnings",
    "34084-4": "adverse-reactions",
    "34073-7": "interactions",
    "43684-0": "populations",
    "34088-5": "overdosage",
    "34089-3": "description",
    "34090-1": "pharmacology",
    "34092-7": "studies",
    "34076-0": "patient-information",
    "42230-3": "patient-information",
    "42231-1": "patient-information",
}
_PRECAUTIONS = "42232-9"
_LEFT_OUT = ("48780-1", "51945-4", "43683-2")  # The product's codes, its cartons and the list of changes.
_SUBSECTIONS = "{*}component/{*}section"


def read(text: str) -> Labelling:
    limits.check(text.count("<") - text.count("</"), limits.MAX_TAGS, "tags")
    if (root := root_name(text.lstrip("\ufeff \t\r\n"))) != "document":
        raise UnreadableFile(f"The XML is not Structured Product Labeling (SPL): its root is <{root[:50]}>.")
    # Read to the end, so that a second file that was joined to this one is refused.
    labelling, *_ = (_labelling(document) for document in elements(iter([text]), "{*}document"))
    return labelling


def _labelling(document: Element) -> Labelling:
    top = document.iterfind(f"{{*}}component/{{*}}structuredBody/{_SUBSECTIONS}")
    name = product_name(
        flatten(document.find(".//{*}manufacturedProduct/{*}name"))
        or flatten(document.find(".//{*}manufacturedMedicine/{*}name")),
        flatten(document.find(".//{*}genericMedicine/{*}name")),
    )
    return Labelling(name, tuple(found for section in top for found in _sections(section)))


def _sections(
    section: Element, kind: str = "other", title: str = "", settled: bool = False
) -> Iterator[Section]:
    """Yield a section and those within it.

    Once `settled`, they keep the outer one's kind: labels use the boxed warning's code to frame any table.
    """
    coded = section.find("{*}code")
    code, code_name = ("", "") if coded is None else (coded.get("code", ""), coded.get("displayName", ""))
    if code in _LEFT_OUT:
        return
    own_title = flatten(section.find("{*}title"))
    own_kind = _KINDS.get(code) or kind_of(code_name.lower().removesuffix("section")) or kind_of(own_title)
    if own_kind and (not settled or (kind, own_kind) == ("warnings", "boxed-warning")):
        kind = own_kind
        title = SECTION_KINDS[kind]
        settled = not (code == _PRECAUTIONS or mixes_kinds(own_title))
    title = own_title or title or SECTION_KINDS[kind]
    highlights = narrative_lines(section.find("{*}excerpt/{*}highlight/{*}text"))
    lines = narrative_lines(section.find("{*}text"))
    inner = [
        found for part in section.iterfind(_SUBSECTIONS) for found in _sections(part, kind, title, settled)
    ]
    if highlights:
        yield Section(kind, HIGHLIGHTS + title, "\n".join(highlights))
    if lines:
        yield Section(kind, title, "\n".join(lines))
    elif own_title and not (inner or highlights or own_kind):  # A statement may be all title.
        yield Section(
            kind, own_title, own_title[number.end() :] if (number := NUMBER.match(own_title)) else own_title
        )
    yield from inner
