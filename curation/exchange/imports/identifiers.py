"""An export's labels by their identifiers, since names differ between releases of a vocabulary."""

from dataclasses import replace

from curation.exchange.formats.record import Record, Rejection, Sentence
from curation.library.labels.schemes import comparable, comparable_identifier
from curation.library.services import LabelIndex
from curation.web.errors import Refused


def named_as_here(index: LabelIndex, record: Record) -> Record | Rejection:
    """Give the record's labels the names that their identifiers have in this collection."""
    try:
        names = {
            name: _name_here(index, name, identifier) for name, identifier in record.label_identifiers.items()
        }
    except Refused as refusal:
        return Rejection(record.position, str(refusal))
    if all(given == here for given, here in names.items()):
        return record
    evidence: dict[str, list[Sentence]] = {}
    for name, sentences in record.evidence.items():
        evidence.setdefault(names.get(name, name), []).extend(sentences)
    return replace(
        record,
        labels=[names.get(name, name) for name in record.labels or ()],
        retired_labels=[names.get(name, name) for name in record.retired_labels],
        evidence=evidence,
    )


def _name_here(index: LabelIndex, name: str, identifier: str) -> str:
    labels = index.snapshot.labels
    identified = labels.get(index.snapshot.by_identifier.get(comparable_identifier(identifier), 0))
    named = labels[index.ids([name])[0]] if name in index else None
    if identified is None or identified == named:
        return name
    name_has_passed = named and named.name_taken_at and identified.names_left_at
    is_told_apart = comparable(identified.name).startswith(f"{comparable(name)} (")  # "Pain (HP:0012531)"
    if named is None or name_has_passed or is_told_apart:
        return identified.name
    # Someone may have corrected the name in a spreadsheet, and left the identifier.
    raise Refused(
        f"Its label “{name}” has the identifier {identifier}, which here is that of “{identified.name}”. "
        "Correct one of them, or remove the column “label_identifiers”."
    )
