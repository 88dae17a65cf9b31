"""Articles as BioC, for text-mining tools. Labels and bibliographic fields are each document's infons.

Evidence is an annotation of its passage. Offsets count Unicode code points from the start of the document, in
which the abstract follows the title and one space.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import chain, count
from typing import Any
from xml.sax.saxutils import escape

from curation.exchange.formats.readers.bioc import EVIDENCE, INFONS
from curation.exchange.formats.writers.items import ItemRow, decision_fields, with_suggested_labels
from curation.exchange.formats.writers.text import NOT_IN_XML, as_json, as_text, in_blocks


def write_json(rows: Iterable[ItemRow], labels: Sequence[str]) -> Iterator[bytes]:
    opening = as_json(_collection(labels)).removesuffix("}") + ', "documents": [\n'
    documents = ((",\n" if number else "") + as_json(_document(row)) for number, row in enumerate(rows))
    return in_blocks(chain([opening], documents, ["\n]}\n"]))


def write_xml(rows: Iterable[ItemRow], labels: Sequence[str]) -> Iterator[bytes]:
    collection = _collection(labels)
    opening = (
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection>'
        f"{_elements(collection, 'source', 'date', 'key')}{_infons(collection)}\n"
    )
    return in_blocks(chain([opening], (_document_xml(_document(row)) for row in rows), ["</collection>\n"]))


def _collection(labels: Sequence[str]) -> dict[str, Any]:
    infons = {"label_scheme": as_text(list(labels)), "offset_unit": "Unicode code points"}
    return {"source": "Litcurate", "date": f"{date.today():%Y%m%d}", "key": "", "infons": infons}


def _document(row: ItemRow) -> dict[str, Any]:
    row = with_suggested_labels(row)
    title, abstract = row.get("title") or "", row.get("abstract") or ""
    passages = [("title", 0, title), ("abstract", len(title) + 1, abstract)]
    infons = [key for key in ("id", *INFONS, *decision_fields(row)) if key != "evidence"]
    numbers = count(1)
    return {
        "id": str(row.get("pmid") or f"item-{row['id']}"),
        "infons": {key: as_text(row.get(key)) for key in infons},
        "passages": [
            {"infons": {"type": kind}, "offset": offset, "text": text}
            | {"sentences": [], "annotations": _annotations(row, kind, offset, numbers), "relations": []}
            for kind, offset, text in passages
        ],
        "annotations": [],
        "relations": [],
    }


def _annotations(row: ItemRow, field: str, offset: int, numbers: Iterator[int]) -> list[dict[str, Any]]:
    """Return the evidence that lies in the title, or in the abstract."""
    identifiers = dict(zip(row.get("labels") or (), row.get("label_identifiers") or (), strict=False))
    return [
        {
            "id": f"E{next(numbers)}",
            "infons": {"type": EVIDENCE, "label": label, "identifier": identifiers.get(label) or ""}
            | {key: mark[key] for key in ("status", "chosen_by")},
            "text": mark["text"],
            "locations": [{"offset": offset + mark["start"], "length": mark["end"] - mark["start"]}],
        }
        for label, marks in (row.get("evidence") or {}).items()
        for mark in marks
        if mark["field"] == field
    ]


def _annotation_xml(annotation: dict[str, Any]) -> str:
    location = '<location offset="{offset}" length="{length}"/>'.format_map(annotation["locations"][0])
    inside = f"{_infons(annotation)}{location}{_elements(annotation, 'text')}"
    return f'<annotation id="{annotation["id"]}">{inside}</annotation>'


def _document_xml(document: dict[str, Any]) -> str:
    passages = "".join(
        f"<passage>{_infons(passage)}{_elements(passage, 'offset', 'text')}"
        f"{''.join(map(_annotation_xml, passage['annotations']))}</passage>"
        for passage in document["passages"]
    )
    return f"<document>{_elements(document, 'id')}{_infons(document)}{passages}</document>\n"


def _elements(parent: dict[str, Any], *names: str) -> str:
    return "".join(f"<{name}>{_escaped(parent[name])}</{name}>" for name in names)


def _infons(parent: dict[str, Any]) -> str:
    return "".join(f'<infon key="{key}">{_escaped(text)}</infon>' for key, text in parent["infons"].items())


def _escaped(value: object) -> str:
    """Escape the text and keep its length, which the offsets rely on."""
    return escape(NOT_IN_XML.sub(" ", str(value)), {"\r": "&#13;"})
