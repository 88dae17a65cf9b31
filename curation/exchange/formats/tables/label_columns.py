"""Labels from one 0/1 column each."""

from collections.abc import Sequence
from functools import cached_property

from curation.exchange.formats.options import ReadingOptions
from curation.exchange.formats.record import Record, Rejection
from curation.exchange.formats.tables.layouts import Table
from curation.exchange.formats.tables.mapping import LABEL_COLUMN, Column, known_label, split_role
from curation.exchange.formats.tables.yes_no import says_unjudged, yes_or_no


class LabelColumns:
    def __init__(self, columns: Sequence[Column], table: Table, options: ReadingOptions) -> None:
        self._table = table
        names = {
            index: split_role(column.choice or "")[1] or column.key
            for index, column in enumerate(columns)
            if column.role == LABEL_COLUMN
        }
        self._labels = {index: known_label(name, options) or name for index, name in names.items()}
        covered = {options.other_names.get(name, name) for name in self._labels.values()}
        self._without_column = [label for label in options.known_labels if label not in covered]

    @cached_property
    def _blank_is_no(self) -> bool:
        """Tell whether a blank means no: it does if no row says no outright, as people tick only a yes."""
        return not any(
            yes_or_no(cells[index]) is False
            for _, cells in self._table.rows()
            for index in self._labels
            if index < len(cells) and cells[index]
        )

    def apply(self, record: Record, cells: list[str]) -> Record | Rejection:
        verdicts: dict[str, bool | None] = {}
        unjudged = []
        for index, label in self._labels.items():
            cell = cells[index].strip()
            verdict = yes_or_no(cell)
            # Of two columns for one label, a yes outweighs a no, and either outweighs a blank.
            verdicts[label] = verdicts.get(label) if verdict is None else verdict or bool(verdicts.get(label))
            if says_unjudged(cell) or not (cell or self._blank_is_no):
                unjudged.append(label)
            elif cell and verdict is None:
                return Rejection(record.position, f"The column “{label}” holds “{cell[:40]}”, not 0 or 1.")
        if set(verdicts.values()) == {None}:
            return record
        positive = [label for label, verdict in verdicts.items() if verdict]
        record.labels = list(dict.fromkeys((record.labels or []) + positive))
        given = set(record.labels)
        record.unjudged_labels = [label for label in unjudged + self._without_column if label not in given]
        return record
