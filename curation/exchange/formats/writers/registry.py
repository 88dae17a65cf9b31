"""The export formats, by file extension.

A row is a dict for one item. Absent keys count as empty.
- Always: id, local_id, labels, decided_by, checked_by_person, state, audit, unjudged_labels, and
  suggestion (None, or a dict with `labels`).
- An article: pmid, doi, title, abstract, journal, year, authors, keywords, publication_types, retracted,
  deleted, retired_labels, label_identifiers, note and evidence (by label, a list of dicts with field, start,
  end, text, status and chosen_by).
- A screened article also: decision and reason. The key `decision` is what marks it.
- A sentence: text, group, document, reason, note. The key `text` is what marks it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from curation.exchange.formats.writers import bioc, biocreative, items, ris, tables, xlsx
from curation.exchange.formats.writers.items import ItemRow


@dataclass(frozen=True)
class Writer:
    title: str
    media_type: str
    write: Callable[[Iterable[ItemRow], Sequence[str]], Iterator[bytes]]  # From rows and the labels' names.
    holds_sentences: bool = False
    writes_every_key: bool = False  # And not just the columns that it knows.


@dataclass(frozen=True)
class TableWriter:
    title: str
    media_type: str
    write: Callable[[Sequence[str], Iterable[Mapping[str, Any]]], Iterator[bytes]]  # From columns and rows.


TABLE_WRITERS = {
    "csv": TableWriter("CSV", "text/csv", tables.write_csv),
    "xlsx": TableWriter(
        "Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", xlsx.write
    ),
    "jsonl": TableWriter("JSON Lines", "application/x-ndjson", tables.write_json_lines),
}


def _item_table(extension: str) -> Writer:
    table = TABLE_WRITERS[extension]
    write = items.write_json_lines if extension == "jsonl" else partial(items.write_table, table.write)
    return Writer(
        table.title, table.media_type, write, holds_sentences=True, writes_every_key=extension == "jsonl"
    )


WRITERS = {extension: _item_table(extension) for extension in TABLE_WRITERS} | {
    "ris": Writer("RIS, for EndNote or Zotero", "application/x-research-info-systems", ris.write),
    "bioc.xml": Writer("BioC XML", "application/xml", bioc.write_xml),
    "bioc.json": Writer("BioC JSON", "application/json", bioc.write_json),
    "biocreative.csv": Writer("BioCreative scorer layout", "text/csv", biocreative.write),
}
