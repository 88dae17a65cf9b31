"""BioC, in XML or JSON: each document's title and abstract.

Body text and annotations are left out, except for the evidence in our own exports.
"""

import re
from collections.abc import Iterator
from typing import Any

from curation.exchange.formats import limits
from curation.exchange.formats.accessions import bare_number
from curation.exchange.formats.columns import LABEL_FIELDS
from curation.exchange.formats.fields import record_from_fields
from curation.exchange.formats.options import ReadingOptions
from curation.exchange.formats.record import Entries, Rejection, UnreadableFile, at_least_one
from curation.exchange.formats.screening.columns import screening_fields
from curation.exchange.formats.streams.json_stream import JsonStream
from curation.exchange.formats.streams.source import FULL_TEXT, Source
from curation.exchange.formats.streams.xml_stream import Element, elements, root_name

NAME = "BioC"
INFONS = (
    "local_id",
    "pmid",
    "doi",
    "journal",
    "year",
    "authors",
    "keywords",
    "publication_types",
    "retracted",
    "deleted",
)
EVIDENCE = "evidence"  # The type of our own annotations.
_JSON_SIGNATURE = re.compile(r'(?<!\\)"passages"\s*:\s*\[')
type _Document = dict[str, Any]  # In the shape that BioC JSON gives it.


def recognises(source: Source) -> bool:
    if source.head.startswith(("{", "[")):
        return bool(_JSON_SIGNATURE.search(source.head) and re.search('"(infons|documents)"', source.head))
    return root_name(source.head) == "collection"


def read(source: Source, options: ReadingOptions) -> Entries:
    ids_are_pmids = None
    documents = at_least_one(_documents(source), "The BioC file holds no documents.")
    for number, document in enumerate(documents, 1):
        position = f"document {number}"
        if ids_are_pmids is None:
            ids_are_pmids = _ids_are_pmids(source.head, str(document.get("id")))
        try:
            texts, has_body = _texts(document.get("passages") or [])
            fields = _fields(document, ids_are_pmids, labels=options.labels) | texts
            if options.screening:
                fields |= screening_fields(document.get("infons") or {})
        except AttributeError, LookupError, TypeError, ValueError:
            yield Rejection(position, "Its passages or infons are not laid out as BioC requires.")
        else:
            if has_body:
                source.left_out[FULL_TEXT] += 1
            yield record_from_fields(fields, position, known_labels=options.label_headers)


def _ids_are_pmids(head: str, first_id: str) -> bool:
    """Tell whether ids are PMIDs, as is the custom unless they are PubMed Central's or just count up."""
    named = re.search(r'source(?:>|"\s*:\s*")\s*(pubmed|pmc)["<]', head, re.IGNORECASE)
    return named[1].lower() == "pubmed" if named else first_id not in ("0", "1")


def _documents(source: Source) -> Iterator[_Document]:
    if source.head.startswith("<"):
        yield from map(_from_xml, elements(source.chunks(), "document"))
        return
    stream = JsonStream(source.chunks())
    while stream.peek():
        yield from (value for value in _objects(stream, 0) if isinstance(value, dict) and _is_document(value))


def _is_document(value: _Document) -> bool:
    """Tell a document from the header object that LitCovid puts before them."""
    return "passages" in value or "id" in value


def _objects(stream: JsonStream, depth: int) -> Iterator[object]:
    """Yield the objects, which NCBI wraps in a collection, in an array of collections, or in nothing."""
    if depth > limits.MAX_NESTING // 2:
        raise UnreadableFile(f"The JSON is nested too deeply at line {stream.line}.")
    if stream.peek() == "[":
        for _ in stream.array_places():
            yield from _objects(stream, depth + 1)
    else:
        yield from stream.unwrap(
            lambda key, _: key.casefold() in ("documents", "pubtator3") and stream.peek() == "[",
            lambda: _objects(stream, depth + 1),
        )


def _from_xml(element: Element) -> _Document:
    """Convert a document, a passage or a sentence to the shape that it has in JSON."""
    return {
        "id": element.findtext("id"),
        "text": element.findtext("text"),
        "infons": {infon.get("key"): infon.text for infon in element.iterchildren("infon")},
        "passages": list(map(_from_xml, element.iterchildren("passage"))),
        "sentences": list(map(_from_xml, element.iterchildren("sentence"))),
        "offset": element.findtext("offset"),
        "annotations": list(map(_from_xml, element.iterchildren("annotation"))),
        "locations": [dict(location.attrib) for location in element.iterchildren("location")],
    }


def _fields(document: _Document, ids_are_pmids: bool, *, labels: bool) -> dict[str, object]:
    passages = document.get("passages") or []
    own = document.get("infons") or {}
    facts = ((passages[0].get("infons") or {}) if passages else {}) | document | own
    fields = {name: facts[name] for name in INFONS if facts.get(name)}
    if labels:
        own = {"labels": own["label"]} | own if "label" in own else own
        fields |= {name: own[name] for name in LABEL_FIELDS if name in own}
        if "decided_by" in own:
            fields |= {"note": own.get("note"), "evidence": _evidence(passages)}
        else:
            fields.pop("state", None)
    if "pmid" not in own:  # Our own exports state it, even where there is none.
        identifier = str(document.get("id") or "").strip()
        is_pmid = ids_are_pmids and "article-id_pmc" not in facts and bare_number(identifier)
        fields.setdefault("pmid", facts.get("article-id_pmid") or is_pmid or "")
        fields.setdefault("local_id", "" if is_pmid else identifier)
        # PubTator's journal is a whole citation, with the DOI.
        citations = " ".join(
            str((passage.get("infons") or {}).get("journal", "")) for passage in passages[:1]
        )
        fields.setdefault("doi", facts.get("article-id_doi") or citations)
        fields["journal"] = re.split(r"[.;] (?=\d{4}\b)|; ", str(fields.get("journal", "")))[0]
        fields.setdefault(
            "authors", [_author(name) for key, name in facts.items() if str(key).startswith("name_")]
        )
    return fields


def _evidence(passages: list[_Document]) -> dict[str, list[dict[str, Any]]]:
    """Return the sentences that our own annotations mark, by label."""
    by_label: dict[str, list[dict[str, Any]]] = {}
    for passage in passages:
        for annotation in passage.get("annotations") or []:
            infons = annotation.get("infons") or {}
            if infons.get("type") == EVIDENCE:
                location = annotation["locations"][0]
                start = int(location["offset"]) - int(passage["offset"])
                place = {
                    "field": passage["infons"]["type"],
                    "start": start,
                    "end": start + int(location["length"]),
                }
                by_label.setdefault(infons["label"], []).append(infons | place | {"text": annotation["text"]})
    return by_label


def _author(name: str) -> str:
    return re.sub(r"^surname:", "", name or "").replace(";given-names:", ", ").partition(";")[0]


def _texts(passages: list[_Document]) -> tuple[dict[str, object], bool]:
    """Return the title and abstract, and whether the passages hold more than those."""
    titles = []
    sections = []
    others = []
    heading = ""
    has_body = False
    for passage in passages:
        infons = passage.get("infons") or {}
        kind = str(infons.get("type") or infons.get("section") or "").lower()
        section = str(infons.get("section_type", "")).lower()
        text = passage.get("text") or " ".join(
            part.get("text") or "" for part in passage.get("sentences") or []
        )
        if kind in ("title", "front") and section in ("", "title"):
            titles.append(text)
        elif kind.startswith("abstract_title"):
            heading = f"{text.rstrip(': ')}: "
        elif "abstract" in (kind, section):
            sections.append(heading + text)
            heading = ""
        elif not section:
            others.append(text)
        elif text.strip():
            has_body = True
    if not (titles or sections) and len(others) > 1:  # Passages without types: by custom the title leads.
        titles, others = others[:1], others[1:]
    has_body = has_body or any(titles[1:]) or bool(sections and any(others))
    return {"title": titles[0] if titles else "", "abstract": sections or others}, has_body
