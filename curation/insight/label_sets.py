"""Many rows' lists of label ids, as arrays with a column for each offered label."""

import json
from collections.abc import Sequence

import numpy as np
from django.db.models import TextField
from django.db.models.functions import Cast

from classifiers.data import Floats
from classifiers.model import Flags
from curation.library.label_sets import LabelSet
from curation.library.labels.hierarchy import Hierarchy
from curation.library.models import Collection


def unparsed(field: str) -> Cast:
    """Read a JSON field as text. Thousands of rows hold a few distinct lists, each then parsed once."""
    return Cast(field, TextField())


def parsed(labels: str | None) -> list[int]:
    text = labels or "[]"
    return LabelSet.from_json(text) if "[" in text[1:] else json.loads(text)  # Only a long set has ranges.


class LabelSets:
    def __init__(self, collection: Collection) -> None:
        self.hierarchy = Hierarchy(collection)
        snapshot = self.hierarchy.snapshot
        self.ids = [label for label in snapshot.names if label in snapshot.offered]
        self.names = [snapshot.names[label] for label in self.ids]

    def flags(self, lists: Sequence[str | None], *, with_broader: bool = False) -> Flags:
        """Flag each list's labels. `with_broader` flags every label above them too."""
        distinct = {text: row for row, text in enumerate(dict.fromkeys(lists))}
        columns = {label: column for column, label in enumerate(self.ids)}
        flags = np.zeros((len(distinct), len(columns)), bool)
        for text, row in distinct.items():
            labels = self.hierarchy.with_ancestors(parsed(text)) if with_broader else parsed(text)
            flags[row, [columns[label] for label in labels if label in columns]] = True
        return flags[[distinct[text] for text in lists]]

    def targets(self, judged: Sequence[str], labels: Sequence[str], *, with_broader: bool = False) -> Floats:
        known, applying = (self.flags(lists, with_broader=with_broader) for lists in (judged, labels))
        return np.where(known, applying, np.float32("nan"))


def with_none(targets: Floats | Flags) -> Floats:
    """Add "no label applies" as a last label, so that an empty answer can be right or wrong too."""
    none = np.where(np.isnan(targets).all(axis=1), np.nan, ~(targets == 1).any(axis=1))
    return np.column_stack([targets, none.astype(np.float32)])
