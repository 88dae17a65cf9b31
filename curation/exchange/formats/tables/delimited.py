"""CSV and TSV, as databases export them and as spreadsheets save them again."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from curation.exchange.formats import limits
from curation.exchange.formats.record import UnreadableFile
from curation.exchange.formats.streams.source import Source, record_too_long
from curation.exchange.formats.tables.formulas import unescape_cell
from curation.exchange.formats.tables.layouts import (
    HEADER_WITHIN_ROWS,
    Layout,
    Row,
    Table,
    find_layout,
    guess_layout,
    header_score,
)

NAME = "CSV or TSV"
_LONGEST_HEADER = 100_000  # As far as each line is read while the header is looked for.
_LONGEST_WIDE_HEADER = 2_100_000  # With a column for each label of the largest scheme.
_MOST_COLUMNS = 20_000
# The first never occurs in text. It wins for a lone column, whose commas then stay in the text.
_DELIMITERS = "\x1f,;\t|"

# The csv module has only this process-wide setting, and its default is shorter than some author lists.
csv.field_size_limit(limits.MAX_RECORD_CHARACTERS * 2)

type _Score = Callable[[Sequence[str]], float]  # How much a row looks like a header.


@dataclass(frozen=True)
class _Split:
    """One way to read a row near the top."""

    cells: list[str]
    delimiter: str
    lines_before: int
    last_line: int


def table(source: Source) -> Table:
    lines = _top(source)
    splits = [_likeliest_header(lines, start, header_score) for start in range(len(lines))]
    if not (layout := find_layout([split.cells for split in splits])):
        splits = max((list(_splits(lines, 0, delimiter)) for delimiter in _DELIMITERS), key=_regularity)
        layout = guess_layout([split.cells for split in splits])
    return _table(source, lines, splits[layout.start], layout)


def table_under(source: Source, score: _Score) -> Table | None:
    """Read a table of something other than articles, under the row that scores best as a header, if any."""
    lines = _top(source)
    splits = (_likeliest_header(lines, start, score) for start in range(len(lines)))
    header = max(splits, key=lambda split: score(split.cells))
    return _table(source, lines, header, Layout(header.lines_before)) if score(header.cells) else None


def _top(source: Source, length: int = _LONGEST_HEADER) -> list[str]:
    return [line[:length] for line in islice(source.lines(), HEADER_WITHIN_ROWS)]


def _table(source: Source, lines: list[str], first: _Split, layout: Layout) -> Table:
    if layout.has_header and len(lines[first.lines_before]) == _LONGEST_HEADER:
        longer = _top(source, _LONGEST_WIDE_HEADER)
        whole = next(_splits(longer, first.lines_before, first.delimiter))
        if len(whole.cells) <= _MOST_COLUMNS:
            lines, first = longer, whole
    skipped_lines = first.last_line if layout.has_header else first.lines_before
    names = list(map(unescape_cell, first.cells))
    if layout.has_header and _has_row_names(lines[first.lines_before :], first.delimiter):
        names.insert(0, "")
    rows = partial(_rows, source, first.delimiter, skipped_lines, 0 if layout.field_per_row else len(names))
    return layout.table(names, rows, f"line {first.last_line}")


def _has_row_names(lines: list[str], delimiter: str) -> bool:
    """Tell whether each row starts with its number in quotes, under no heading, as R's write.table does."""
    header, *rows = _splits(lines, 0, delimiter)
    return (
        lines[0].startswith('"')
        and all(re.match(r'"\d+"', lines[row.lines_before]) for row in rows if row.cells)
        and any(len(row.cells) == len(header.cells) + 1 and row.cells[-1] for row in rows)
        and len(rows[0].cells) == len(header.cells) + 1
    )


def _likeliest_header(lines: list[str], start: int, score: _Score) -> _Split:
    splits = (next(_splits(lines, start, delimiter)) for delimiter in _DELIMITERS)
    return max(splits, key=lambda split: (score(split.cells), len(split.cells)))


def _splits(lines: list[str], start: int, delimiter: str) -> Iterator[_Split]:
    rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    before = start
    for cells in rows:
        yield _Split(
            [] if lines[before].startswith("sep=") else cells, delimiter, before, start + rows.line_num
        )
        before = start + rows.line_num


def _regularity(splits: list[_Split]) -> int:
    """Count the rows that share one number of cells, if at least half do."""
    widths = Counter(len(split.cells) for split in splits if split.cells)
    shared = max((count for width, count in widths.items() if width > 1), default=0)
    return shared if shared * 2 >= widths.total() else 0


def _rows(source: Source, delimiter: str, skipped_lines: int, width: int) -> Iterator[Row]:
    """Yield the rows that hold anything. `width` is zero where rows have no set length."""
    row_lines: list[str] = []
    line = skipped_lines + 1

    def remembered_lines() -> Iterator[str]:
        size = 0
        for text in islice(source.lines(), skipped_lines, None):
            size = size + len(text) if row_lines else len(text)
            if size > limits.MAX_RECORD_CHARACTERS:
                raise record_too_long(f"line {line}")
            row_lines.append(text)
            yield text

    reader = csv.reader(remembered_lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    short_rows_are_usual = False
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = _split_with_stray_quotes("".join(row_lines), delimiter, line)
        if len(row_lines) > 1 and _swallowed_a_row(cells, row_lines, delimiter, width):
            raise _unclosed_quote(line)
        if any(map(str.strip, cells)):
            if len(cells) < width:
                if not (short_rows_are_usual or row_lines[-1].endswith("\n")):
                    raise UnreadableFile(
                        "The file seems cut off: "
                        f"its last row, line {line}, has {len(cells)} of {width} cells."
                    )
                short_rows_are_usual = True
            yield f"line {line}", list(map(unescape_cell, cells))
        line += len(row_lines)
        row_lines.clear()


def _split_with_stray_quotes(row: str, delimiter: str, line: int) -> list[str]:
    """Split a row in which a cell opens with a quoted word, and keep those quotes as text."""
    separator = re.escape(delimiter)
    cell = rf' *"([^"]*(?:""[^"]*)*)" *(?={separator})|([^{separator}]*)'
    cells = []
    for quoted, bare in re.findall(rf"(?:{cell}){separator}", row.removesuffix("\n") + delimiter):
        if "\n" in bare or (bare.lstrip().startswith('"') and bare.count('"') % 2):
            raise _unclosed_quote(line)
        cells.append(bare or quoted.replace('""', '"'))
    return cells


def _swallowed_a_row(cells: list[str], row_lines: list[str], delimiter: str, width: int) -> bool:
    """Tell whether an unclosed quote was "closed" by a quote in a later row, such as an inch mark."""
    return len(cells) != width and len(next(csv.reader(row_lines[-1:], delimiter=delimiter))) == width


def _unclosed_quote(line: int) -> UnreadableFile:
    return UnreadableFile(
        f"The row on line {line} opens a quote that is not closed properly, or the file is cut off there. "
        'Close the quote, and write any quote inside it twice ("").'
    )
