"""Exports: one row per item in every state, streamed."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from curation.exchange.formats.spreadsheet import escape_cell
from curation.library.models import BY_A_PERSON, Collection
from curation.library.selectors import in_chunks
from curation.review.serializers import item_fields, with_details

CHUNK = 1000
CSV_COLUMNS = (
    *("id", "local_id", "pmid", "doi", "title", "abstract"),
    *("labels", "decided_by", "checked_by_person", "state", "audit", "unjudged_labels", "suggested_labels"),
    *("journal", "year", "authors", "keywords", "publication_types"),
)


def export_jsonl(collection: Collection) -> Iterator[str]:
    for rows in _rows(collection):
        yield "".join(json.dumps(row) + "\n" for row in rows)


def export_csv(collection: Collection) -> Iterator[str]:
    columns: Sequence[str] = CSV_COLUMNS
    if collection.is_compliance:
        columns = ("id", "local_id", "document", "group", "text", *CSV_COLUMNS[6:13], "reason", "note")
    yield "\ufeff" + csv_text([columns])  # Without the mark, Excel misreads UTF-8.
    for rows in _rows(collection):
        for row in rows:
            row["suggested_labels"] = row["suggestion"]["labels"] if row["suggestion"] else []
        yield csv_text([row[column] for column in columns] for row in rows)


EXPORTS = {"csv": (export_csv, "text/csv"), "jsonl": (export_jsonl, "application/x-ndjson")}


def csv_text(rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = ";".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return escape_cell(value) if isinstance(value, str) else value


def _rows(collection: Collection) -> Iterator[list[dict[str, Any]]]:
    for items in in_chunks(
        with_details(collection, collection.items.all()).defer("article__sentences"), CHUNK
    ):
        names = collection.label_names()  # Afresh, since a label may be added while this streams.
        yield [
            item_fields(item, names)
            | {
                "checked_by_person": item.decided_by in BY_A_PERSON,
                "unjudged_labels": [
                    name for pk, name in names.items() if item.judged and pk not in item.judged
                ],
            }
            for item in items
        ]
