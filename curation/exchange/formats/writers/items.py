"""Items as tables and as JSON Lines."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from curation.exchange.formats.writers.text import as_json, in_blocks

type ItemRow = Mapping[str, Any]

# Labels never travel without `decided_by`, and suggestions have a name that no reader takes for labels.
DECISION_FIELDS = (
    "labels",
    "decided_by",
    "checked_by_person",
    "state",
    "audit",
    "unjudged_labels",
    "suggested_labels",
)
RETIRED = "retired_labels"  # Those of `labels` that are retired, which another collection may not know.
DETAILS = ("label_identifiers", "note", "evidence")  # The identifiers are in the order of `labels`.
ARTICLE_COLUMNS = (
    *("id", "local_id", "pmid", "doi", "title", "abstract", *DECISION_FIELDS),
    *("journal", "year", "authors", "keywords", "publication_types", "retracted", "deleted", RETIRED),
    *DETAILS,
)
SCREENING_FIELDS = ("decision", "reason", "note")
SCREENING_COLUMNS = (
    *("id", "local_id", "pmid", "doi", "title", "abstract", *SCREENING_FIELDS),
    *("journal", "year", "authors", "keywords", "publication_types", "retracted", "deleted"),
    *("labels", "decided_by", "checked_by_person", "state"),
)
SENTENCE_COLUMNS = ("id", "local_id", "document", "group", "text", *DECISION_FIELDS, "reason", "note")


def with_suggested_labels(row: ItemRow) -> dict[str, Any]:
    return {**row, "suggested_labels": row["suggestion"]["labels"] if row.get("suggestion") else []}


def decision_fields(row: ItemRow) -> tuple[str, ...]:
    """Name the fields that say how an article was decided, for a format that has no columns."""
    if "decision" in row:
        return (*SCREENING_FIELDS, "labels", "decided_by", "checked_by_person", "state")
    return (*DECISION_FIELDS, RETIRED, *DETAILS)


def write_table(
    write: Callable[[Sequence[str], Iterable[ItemRow]], Iterator[bytes]],
    rows: Iterable[ItemRow],
    labels: Sequence[str],
) -> Iterator[bytes]:
    rows = iter(rows)
    first = list(islice(rows, 1))
    keys = first[0] if first else {}
    columns = (
        SENTENCE_COLUMNS if "text" in keys else SCREENING_COLUMNS if "decision" in keys else ARTICLE_COLUMNS
    )
    yield from write(columns, map(with_suggested_labels, chain(first, rows)))


def write_json_lines(rows: Iterable[ItemRow], labels: Sequence[str]) -> Iterator[bytes]:
    """Write each row whole, with its suggestion's scores."""
    return in_blocks(as_json(row) + "\n" for row in rows)
