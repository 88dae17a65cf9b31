"""A collection's labels as a table that imports as the same labels."""

from collections.abc import Iterator

from curation.exchange.formats.vocabularies.table import list_cell
from curation.exchange.formats.writers.tables import write_csv
from curation.library.models import Collection

COLUMNS = (
    *("id", "name", "description", "synonyms", "parents", "group", "required", "retired", "replaced_by"),
    *("other_identifiers", "key", "colour"),
)


def scheme_as_csv(collection: Collection) -> Iterator[bytes]:
    labels = collection.label_snapshot().labels
    rows = (
        {
            "id": label.identifier,
            "name": label.name,
            "description": label.description,
            "synonyms": list_cell(label.synonyms),
            "parents": list_cell([labels[pk].identifier or labels[pk].name for pk in label.parents]),
            "group": label.group,
            "required": "yes" if label.group in collection.required_groups else "",
            "retired": "yes" if label.retired else "",
            "replaced_by": list_cell(label.replaced_by),
            "other_identifiers": list_cell([*label.other_identifiers, *label.merged_identifiers]),
            "key": label.key,
            "colour": label.colour,
        }
        for label in labels.values()
    )
    return write_csv(COLUMNS, rows)
