"""Streams a collection's items, or its decision log, through a writer."""

from array import array
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import batched
from typing import Any

from django.db.models import QuerySet

from curation.accounts.models import User
from curation.exchange.exports.notes import joined_notes
from curation.exchange.exports.screening import screening_fields
from curation.exchange.formats.writers.registry import TABLE_WRITERS, WRITERS, Writer
from curation.library.label_sets import LabelSet
from curation.library.models import BY_A_PERSON, Collection, Item
from curation.library.selectors import in_chunks
from curation.review.decisions.log import LOG_COLUMNS, find_decisions, identifiers_of, log_entries
from curation.review.evidence.replies import evidence_fields
from curation.review.evidence.requirement import takes_evidence
from curation.review.evidence.standing import evidence_of
from curation.review.search.concluded import concluded_items
from curation.review.search.filters import find_items
from curation.review.views.replies import for_reader, item_fields, with_details
from curation.web.errors import Refused

CHUNK = 500


def writers_for(collection: Collection) -> dict[str, Writer]:
    return {
        name: writer
        for name, writer in WRITERS.items()
        if writer.holds_sentences or not collection.by_sentence
    }


def export_items(
    collection: Collection, extension: str, *, to_reader: bool = False, **search: Any
) -> tuple[Iterator[bytes], str]:
    """Export one row for each item or, to a reader, each concluded one. Returns content and media type."""
    writer = _choose(writers_for(collection), extension)
    items = (concluded_items if to_reader else find_items)(collection, **search)
    labels = list(collection.offered_labels().values_list("name", flat=True))
    return writer.write(_rows(collection, items, writer, to_reader), labels), writer.media_type


def export_log(
    collection: Collection, reader: User, extension: str, *, brief: bool = False, **filters: Any
) -> tuple[Iterator[bytes], str]:
    writer = _choose(TABLE_WRITERS, extension)
    chunks = in_chunks(find_decisions(collection, reader, **filters), CHUNK)
    rows = (entry for chunk in chunks for entry in log_entries(collection, reader, chunk, brief=brief))
    return writer.write(LOG_COLUMNS, rows), writer.media_type


def _choose[AnyWriter](writers: Mapping[str, AnyWriter], extension: str) -> AnyWriter:
    if extension not in writers:
        raise Refused(f"This can be exported as: {', '.join(writers)}.", field="extension")
    return writers[extension]


def _rows(
    collection: Collection, items: QuerySet[Item], writer: Writer, to_reader: bool
) -> Iterator[dict[str, Any]]:
    # The search runs once, not once for each chunk.
    ids = array("q", items.values_list("pk", flat=True).iterator())
    detailed = with_details(collection, Item.objects.order_by("pk"))
    for batch in batched(ids, CHUNK, strict=False):
        chunk = list(detailed.filter(pk__in=batch))
        if to_reader:  # A decision may have been undone since the search.
            chunk = [item for item in chunk if item.state == Item.State.DECIDED]
        yield from _rows_of(collection, chunk, writer, to_reader)


def _rows_of(
    collection: Collection, items: list[Item], writer: Writer, to_reader: bool
) -> Iterator[dict[str, Any]]:
    """Yield the items' rows. Nothing is done for each item that grows with the number of labels."""
    notes = {} if collection.by_sentence or to_reader else joined_notes(items)
    evidence = evidence_of(items) if takes_evidence(collection) else None
    labels = collection.label_snapshot()  # Afresh, since a label may be added while the export streams.
    names = labels.names

    @cache
    def unjudged(judged: LabelSet) -> list[str]:
        return [names[label] for label in sorted(labels.offered - judged.members)] if judged else []

    for item in items:
        fields = item_fields(item, names, with_ruled_out=writer.writes_every_key)
        row: dict[str, Any] = {**(for_reader(fields) if to_reader else fields)}
        if collection.task.has_criteria:
            row |= screening_fields(item, names)
        row["checked_by_person"] = item.decided_by in BY_A_PERSON
        row["unjudged_labels"] = unjudged(item.judged)
        row["retired_labels"] = [names[label] for label in item.labels if label not in labels.offered]
        if not collection.by_sentence:
            row["note"] = notes.get(item.pk, "")
        if evidence is not None:
            row["label_identifiers"] = identifiers_of(item.labels, labels)
            row["evidence"] = evidence_fields(evidence.get(item.pk, ()), names)
        yield row
