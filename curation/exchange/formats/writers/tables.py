"""Any table as CSV or JSON Lines."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from curation.exchange.formats.spreadsheet import escape_cell
from curation.exchange.formats.writers.text import as_json, as_text, in_blocks


def write_csv(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    lines = csv_lines(chain([columns], ([row.get(column) for column in columns] for row in rows)))
    return in_blocks(chain(["\ufeff"], lines))  # Without the mark, Excel misreads UTF-8.


def write_json_lines(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    return in_blocks(as_json({column: row.get(column) for column in columns}) + "\n" for row in rows)


def csv_lines(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    writer = csv.writer(_Echo())
    return (writer.writerow(map(_cell, row)) for row in rows)


def _cell(value: object) -> str:
    return as_text(value) if isinstance(value, int | float) else escape_cell(as_text(value))


class _Echo:
    """A file whose `write` hands the text back, which the csv module passes on."""

    def write(self, text: str) -> str:
        return text
