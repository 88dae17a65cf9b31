"""The layout that BioCreative's LitCovid scorer takes: a PMID, then a column for each label."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from curation.exchange.formats.tables.yes_no import UNJUDGED
from curation.exchange.formats.writers.items import ItemRow
from curation.exchange.formats.writers.tables import csv_lines
from curation.exchange.formats.writers.text import in_blocks


def write(rows: Iterable[ItemRow], labels: Sequence[str]) -> Iterator[bytes]:
    """Write the articles that have a PMID, since the layout has no other way to name one."""
    columns = {label: column for column, label in enumerate(labels)}
    lines = (f"{row['pmid']},{','.join(_cells(row, columns))}\r\n" for row in rows if row.get("pmid"))
    return in_blocks(chain(csv_lines([["PMID", *labels]]), lines))


def _cells(row: ItemRow, columns: dict[str, int]) -> list[str]:
    # The scorer cuts at 0.5, so it counts these the same. An import never takes a score for a label.
    no, yes = ("0.01", "0.99") if row.get("decided_by") == "automatic" else ("0", "1")
    # A blank would pass for "no" in a file without zeros.
    cells = [no if row.get("decided_by") else UNJUDGED] * len(columns)
    for names, cell in ((row.get("unjudged_labels", ()), UNJUDGED), (row["labels"], yes)):
        for name in names:
            if name in columns:
                cells[columns[name]] = cell
    return cells
