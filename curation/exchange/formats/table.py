"""CSV and TSV, as databases export them and as spreadsheets save them again."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from curation.exchange.formats import limits
from curation.exchange.formats.columns import TEXT_FIELDS, AmbiguousColumns, field_for, find_columns
from curation.exchange.formats.fields import record_from_fields
from curation.exchange.formats.record import Record, Rejection, UnreadableFile
from curation.exchange.formats.source import Source, record_too_long
from curation.exchange.formats.spreadsheet import unescape_cell

HEADER_WITHIN_LINES = 50
_LONGEST_HEADER = 20_000
_LONGEST_NAME = 100
# The first never occurs in text. It wins for a lone column, whose commas then stay in the text.
_DELIMITERS = "\x1f,;\t|"

# The csv module has only this process-wide setting, and its default is shorter than some author lists.
csv.field_size_limit(limits.MAX_RECORD_CHARACTERS * 2)


@dataclass(frozen=True)
class _Header:
    names: list[str]
    delimiter: str
    last_line: int
    known_fields: int  # Zero unless one of them holds text.


def recognises(source: Source) -> bool:
    return _find_header(source) is not None


def read(source: Source, *, labels: bool) -> Iterator[Record | Rejection]:
    header = _find_header(source)
    assert header is not None
    try:
        columns = find_columns(tuple(header.names), labels=labels)
    except AmbiguousColumns as error:
        raise UnreadableFile(f"On line {header.last_line}, the columns {error}") from error
    width = len(header.names)
    found_rows = False
    for line, cells in _rows(source, header):
        found_rows = True
        if len(cells) > width and any(cell.strip() for cell in cells[width:]):
            yield Rejection(
                f"line {line}",
                f"It has {len(cells)} cells, but the header has {width}. "
                "Text that contains the separator must be in quotes.",
            )
            continue
        cells += [""] * (width - len(cells))
        fields = {field: unescape_cell(cells[index]) for field, index in columns.items()}
        yield record_from_fields(fields, f"line {line}")
    if not found_rows:
        raise UnreadableFile("The file has a header row, but no records.")


def _find_header(source: Source) -> _Header | None:
    """Of the first lines, the one that names the most fields."""
    lines = [line[:_LONGEST_HEADER] for line in islice(source.lines(), HEADER_WITHIN_LINES)]
    best, most_fields = None, 0
    for start, line in enumerate(lines):
        splits = (_split_header(lines, start, delimiter) for delimiter in _DELIMITERS)
        header = max(splits, key=lambda split: (split.known_fields, len(split.names)))
        if header.known_fields > most_fields:
            best, most_fields = header, header.known_fields
        if re.search(r"\w", line) and not line.startswith("sep="):
            most_fields = max(most_fields, 1)  # Further down, a lone "abstract" is more likely to be data.
    return best


def _split_header(lines: list[str], start: int, delimiter: str) -> _Header:
    rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    names = next(rows)
    fields = {field_for(name) for name in names if len(name) < _LONGEST_NAME} - {None}
    return _Header(
        names, delimiter, start + rows.line_num, 0 if fields.isdisjoint(TEXT_FIELDS) else len(fields)
    )


def _rows(source: Source, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold data, each with the number of its first line."""
    row_lines: list[str] = []
    line = header.last_line + 1

    def remembered_lines() -> Iterator[str]:
        size = 0
        for text in islice(source.lines(), header.last_line, None):
            size = size + len(text) if row_lines else len(text)
            if size > limits.MAX_RECORD_CHARACTERS:
                raise record_too_long(f"line {line}")
            row_lines.append(text)
            yield text

    reader = csv.reader(remembered_lines(), delimiter=header.delimiter, skipinitialspace=True, strict=True)
    width = len(header.names)
    short_rows_are_usual = False
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = _split_with_stray_quotes("".join(row_lines), header.delimiter, line)
        if len(row_lines) > 1 and _swallowed_a_row(cells, row_lines, header):
            raise _unclosed_quote(line)
        if any(map(str.strip, cells)) and cells != header.names:  # Files joined end to end repeat the header.
            if len(cells) < width:
                if not (short_rows_are_usual or row_lines[-1].endswith("\n")):
                    raise UnreadableFile(
                        "The file seems cut off: "
                        f"its last row, line {line}, has {len(cells)} of {width} cells."
                    )
                short_rows_are_usual = True
            yield line, cells
        line += len(row_lines)
        row_lines.clear()


def _split_with_stray_quotes(row: str, delimiter: str, line: int) -> list[str]:
    """Splits a row in which a cell opens with a quoted word, and keeps those quotes as text."""
    separator = re.escape(delimiter)
    cell = rf' *"((?:[^"]|"")*+)" *(?={separator})|([^{separator}]*)'
    cells = []
    for quoted, bare in re.findall(rf"(?:{cell}){separator}", row.removesuffix("\n") + delimiter):
        if "\n" in bare or (bare.lstrip().startswith('"') and bare.count('"') % 2):
            raise _unclosed_quote(line)
        cells.append(bare or quoted.replace('""', '"'))
    return cells


def _swallowed_a_row(cells: list[str], row_lines: list[str], header: _Header) -> bool:
    """Whether an unclosed quote was "closed" by a quote in a later row, such as an inch mark."""
    width = len(header.names)
    return len(cells) != width and len(next(csv.reader(row_lines[-1:], delimiter=header.delimiter))) == width


def _unclosed_quote(line: int) -> UnreadableFile:
    return UnreadableFile(
        f"The row on line {line} opens a quote that is not closed properly, or the file is cut off there. "
        'Close the quote, and write any quote inside it twice ("").'
    )
