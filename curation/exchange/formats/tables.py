"""Turns the rows of any table into records."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice

from curation.exchange.formats.columns import (
    NAMES,
    TEXT_FIELDS,
    AmbiguousColumns,
    field_for,
    is_overlooked_text,
)
from curation.exchange.formats.fields import record_from_fields
from curation.exchange.formats.label_columns import LabelColumns
from curation.exchange.formats.layouts import Row, Table
from curation.exchange.formats.mapping import (
    IGNORE,
    LABEL_COLUMN,
    choose_roles,
    column_keys,
    refuse_dropped_labels,
)
from curation.exchange.formats.markup_in_text import without_markup
from curation.exchange.formats.options import Options
from curation.exchange.formats.record import Record, Rejection, UnreadableFile

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 500_000


class TableReader:
    def __init__(self, table: Table, options: Options) -> None:
        self._table, self._options = table, options
        self.keys = column_keys(table.names)
        self._first_rows = list(_first_rows(table.rows))
        self.samples = [
            [value for _, cells in self._first_rows if index < len(cells) and (value := cells[index].strip())]
            for index in range(len(self.keys))
        ]

    @cached_property
    def roles(self) -> list[str]:
        try:
            return choose_roles(self._table.names, self.samples, self._options)
        except AmbiguousColumns as error:
            raise UnreadableFile(f"On {self._table.header_position}, the columns {error}") from error

    def check_mapping(self) -> None:
        for key in self._options.mapping:
            if key not in self.keys:
                raise UnreadableFile(f"The mapping names the column “{key[:100]}”, which the file lacks.")

    def entries(self) -> Iterator[Record | Rejection]:
        columns = {role: index for index, role in enumerate(self.roles) if role in NAMES}
        pmids_only = columns.keys().isdisjoint(TEXT_FIELDS)
        if pmids_only and ("pmid" not in columns or self._overlooks_text()):
            raise UnreadableFile(
                "The file has no column of text. Name one title, abstract or text, or map it. "
                f"The columns are “{','.join(self.keys)[:200]}”."
            )
        refuse_dropped_labels(self.keys, self.roles, self.samples, self._options)
        is_own_export = "decided_by" in map(field_for, self.keys)  # Its text is as stored, tags and all.
        label_names = {
            index: self.keys[index] for index, role in enumerate(self.roles) if role == LABEL_COLUMN
        }
        labels = LabelColumns(label_names, self.samples, self._options) if label_names else None
        width = len(self.keys)
        for position, cells in chain(self._first_rows, self._table.rows):
            if len(cells) > width and any(cell.strip() for cell in cells[width:]):
                yield Rejection(
                    position,
                    f"It has {len(cells)} cells, but the header has {width}. "
                    "Text that contains the separator must be in quotes.",
                )
                continue
            cells += [""] * (width - len(cells))
            fields = {field: cells[index] for field, index in columns.items()}
            entry = record_from_fields(
                fields if is_own_export else without_markup(fields), position, pmid_suffices=True
            )
            yield labels.apply(entry, cells) if labels and isinstance(entry, Record) else entry

    def _overlooks_text(self) -> bool:
        """Whether a column holds prose that nobody chose to ignore."""
        return any(
            is_overlooked_text(key, value)
            for key, role, values in zip(self.keys, self.roles, self.samples, strict=True)
            if role == IGNORE and key not in self._options.mapping
            for value in values
        )


def read_tables(
    first: TableReader, others: Iterator[Table], options: Options
) -> Iterator[Record | Rejection]:
    first.check_mapping()
    entries = chain.from_iterable(
        reader.entries() for reader in chain([first], (TableReader(table, options) for table in others))
    )
    found = False
    for entry in entries:
        found = True
        yield entry
    if not found:
        raise UnreadableFile("The file has a header row, but no records.")


def _first_rows(rows: Iterator[Row]) -> Iterator[Row]:
    size = 0
    for row in islice(rows, _SAMPLE_ROWS):
        yield row
        if (size := size + sum(map(len, row[1]))) > _SAMPLE_CHARACTERS:
            return
