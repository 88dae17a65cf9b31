"""Any table as an Excel workbook."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy from xlsxwriter import Workbook

from curation.exchange.formats.streams.source import BLOCK
from curation.exchange.formats.tables.formulas import OVERFLOW_COLUMN
from curation.exchange.formats.writers.text import as_text

ROWS_PER_SHEET = 1_048_575  # Excel's limit, less the header.
_CELL_LENGTH = 32_000  # Excel's limit is 32,767, and an overflow cell starts with its column's name.


def write(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    """Write a workbook. It is built on disk first, because it is a ZIP archive of finished sheets."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "export.xlsx")
        with Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as workbook:
            # Keeps text as text even after someone edits the cell.
            literal = workbook.add_format({"quote_prefix": True})
            sheet = _add_sheet(workbook, columns, literal)
            number = 0
            for row in rows:
                if number == ROWS_PER_SHEET:
                    sheet = _add_sheet(workbook, columns, literal)
                    number = 0
                number += 1
                _write_row(sheet, number, _fitted(columns, row), literal)
        with path.open("rb") as file:
            yield from iter(partial(file.read, BLOCK), b"")


def _add_sheet(workbook: Any, columns: Sequence[str], literal: Any) -> Any:
    sheet = workbook.add_worksheet()
    sheet.freeze_panes(1, 0)
    _write_row(sheet, 0, [*columns, OVERFLOW_COLUMN], literal)
    return sheet


def _fitted(columns: Sequence[str], row: Mapping[str, Any]) -> list[str | float]:
    cells: list[str | float] = []
    overflow: list[str] = []
    for column in columns:
        if isinstance(value := row.get(column), int | float):
            cells.append(value)
            continue
        text = as_text(value or None)
        # Excel counts a character beyond U+FFFF as two.
        is_wide = len(text) * 2 > _CELL_LENGTH and max(text) > "\uffff"
        length = _CELL_LENGTH // 2 if is_wide else _CELL_LENGTH
        cells.append(text[:length])
        overflow += (
            f"{column}: {text[start : start + length]}" for start in range(length, len(text), length)
        )
    return [*cells, *overflow]


def _write_row(sheet: Any, number: int, cells: Sequence[str | float], literal: Any) -> None:
    for column, value in enumerate(cells):
        if not isinstance(value, str):
            sheet.write(number, column, value)
        elif value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would take it for markup.
            sheet.write_rich_string(number, column, "<", "r", value[2:])
        elif value:
            sheet.write_string(number, column, value, literal if value[0] in "=+-@" else None)
