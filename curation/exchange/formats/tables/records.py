"""Turns the rows of any table into records."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice

from curation.exchange.formats.columns import (
    NAMES,
    TEXT_FIELDS,
    AmbiguousColumns,
    could_be_abstract,
    field_for,
    is_overlooked_text,
)
from curation.exchange.formats.fields import record_from_fields
from curation.exchange.formats.markup_in_text import without_markup
from curation.exchange.formats.options import ReadingOptions
from curation.exchange.formats.readers.medline import journal_in_citation
from curation.exchange.formats.record import Entries, Record, Rejection, UnreadableFile, at_least_one
from curation.exchange.formats.screening.columns import screened_in, screening_roles
from curation.exchange.formats.tables.label_columns import LabelColumns
from curation.exchange.formats.tables.layouts import Row, Table
from curation.exchange.formats.tables.mapping import (
    DECISION,
    LABEL_COLUMN,
    Column,
    assign_roles,
    column_keys,
    doubtful_label_columns,
    is_binary,
    known_label,
)

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 500_000
_FIELDS = {*NAMES, DECISION}
_LISTS = ("authors", "keywords", "publication_types")


class TableReader:
    def __init__(self, table: Table, options: ReadingOptions, left_out: Counter[str]) -> None:
        self._table = table
        self._options = options
        self._left_out = left_out
        self.keys = column_keys(table.names)

    @cached_property
    def columns(self) -> list[Column]:
        rows = [cells for _, cells in _first_rows(self._table.rows())]
        mapping = {**self._options.mapping}
        if self._options.screening:
            mapping |= screening_roles(self.keys, mapping)
        columns = []
        for index, (name, key) in enumerate(zip(self._table.names, self.keys, strict=True)):
            samples = [value for cells in rows if index < len(cells) and (value := cells[index].strip())]
            columns.append(Column(name, key, samples, mapping.get(key)))
        return columns

    @cached_property
    def _roles(self) -> set[str]:
        """Assign the columns their roles, and return those that occur."""
        try:
            assign_roles(self.columns, self._options)
        except AmbiguousColumns as error:
            raise UnreadableFile(f"On {self._table.header_position}, the columns {error}") from error
        return {column.role for column in self.columns}

    def offered_roles(self) -> list[str]:
        """List the roles for the user to change. A column that needs their decision has an empty one."""
        try:
            doubts = self._doubts()
        except UnreadableFile:  # Rival columns show their claim, and all else waits for that to be settled.
            return [column.choice or field_for(column.key) or "" for column in self.columns]
        mapping = self._options.mapping
        return [
            "" if column.key in doubts else mapping.get(column.key, column.role) for column in self.columns
        ]

    def entries(self) -> Entries:
        if self._roles.isdisjoint([*TEXT_FIELDS, "pmid"]):
            raise UnreadableFile(self._no_text())
        if doubts := self._doubts():
            raise UnreadableFile(next(iter(doubts.values())))
        if DECISION in self._roles and not self._options.screening:
            raise UnreadableFile("Only a screening collection takes a column of decisions.")
        self._left_out |= Counter(self._unread_columns())
        places = {column.role: index for index, column in enumerate(self.columns) if column.role in _FIELDS}
        program = screened_in(tuple(self.keys)) if self._options.screening else ""
        is_own_export = "decided_by" in map(field_for, self.keys)  # Its text is as stored, tags and all.
        has_citations = "UI" in self.keys and "journal" in places and self.keys[places["journal"]] == "SO"
        labels = (
            LabelColumns(self.columns, self._table, self._options) if LABEL_COLUMN in self._roles else None
        )
        width = len(self.keys)
        for position, cells in self._table.rows():
            if len(cells) > width and any(cell.strip() for cell in cells[width:]):
                yield Rejection(
                    position,
                    f"It has {len(cells)} cells, but the header has {width}. "
                    "Text that contains the separator must be in quotes.",
                )
                continue
            cells += [""] * (width - len(cells))
            fields = {field: cells[index] for field, index in places.items()}
            if program:
                fields["screened_in"] = program
            if has_citations:  # Ovid's.
                fields["journal"] = journal_in_citation(fields["journal"])
            entry = record_from_fields(
                fields if is_own_export else _from_vendor(fields),
                position,
                pmid_suffices=True,
                known_labels=self._options.label_headers,
            )
            yield labels.apply(entry, cells) if labels and isinstance(entry, Record) else entry

    def _unread_columns(self) -> Iterator[str]:
        """Describe the columns that may be an abstract or labels: too unsure a guess to refuse the file."""
        from_label_studio = {"annotation_id", "annotator"} <= set(self.keys)
        if from_label_studio and self._options.labels and self._roles.isdisjoint(("labels", LABEL_COLUMN)):
            yield "Label Studio's choices. Map their column to “labels”"
        lacks_abstract = self._roles.isdisjoint(("abstract", "text"))
        for key, values in self._dropped().items():
            if lacks_abstract and any(could_be_abstract(key, value) for value in values):
                yield f"the column “{key[:100]}”. If it holds the abstracts, map it"
            elif self._options.labels and is_binary(values) and not field_for(key):
                if LABEL_COLUMN in self._roles:
                    yield f"the 0/1 column “{key[:100]}”, which names no label"
                elif known_label(key, self._options):
                    yield f"the 0/1 column “{key[:100]}”, because the table has a column of labels too"

    def _doubts(self) -> dict[str, str]:
        """Find the columns that seem to hold text or a label but would be dropped, each with its refusal."""
        doubts = {}
        if "pmid" in self._roles and self._roles.isdisjoint(TEXT_FIELDS):
            for key, values in self._dropped().items():
                if any(is_overlooked_text(key, value) for value in values):
                    doubts[key] = self._no_text()
        return doubts | doubtful_label_columns(self.columns, self._options)

    def _dropped(self) -> dict[str, list[str]]:
        return {column.key: column.samples for column in self.columns if column.is_dropped}

    def _no_text(self) -> str:
        return (
            "The file has no column of text. Name one title, abstract or text, or map it. "
            f"The columns are “{','.join(self.keys)[:200]}”."
        )


def read_tables(tables: list[TableReader], options: ReadingOptions) -> Entries:
    keys = {key for table in tables for key in table.keys}
    for key in options.mapping:
        if key not in keys:
            raise UnreadableFile(f"The mapping names the column “{key[:100]}”, which the file lacks.")
    entries = chain.from_iterable(table.entries() for table in tables)
    yield from at_least_one(entries, "The file has a header row, but no records.")


def _from_vendor(fields: dict[str, str]) -> Mapping[str, object]:
    """Flatten markup, and split the lists that OpenAlex and ClinicalTrials.gov join with a bar."""
    values = "".join(fields.values())
    if not ("<" in values or "&" in values or "|" in values):  # As in most rows.
        return fields
    lists = {name: fields[name].replace("|", ";") for name in _LISTS if name in fields}
    return without_markup(fields | lists)


def _first_rows(rows: Iterator[Row]) -> Iterator[Row]:
    size = 0
    with suppress(UnreadableFile):  # It is reported when the reading gets there.
        for row in islice(rows, _SAMPLE_ROWS):
            yield row
            if (size := size + sum(map(len, row[1]))) > _SAMPLE_CHARACTERS:
                return
