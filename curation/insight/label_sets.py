"""Many rows' lists of label ids, as arrays with a column for each offered label."""

from collections.abc import Sequence

import numpy as np
from django.db.models import TextField
from django.db.models.functions import Cast

from classifiers.data import Floats
from classifiers.model import Flags
from curation.library.label_sets import LabelSet
from curation.library.models import Collection


def unparsed(field: str) -> Cast:
    """Read a JSON field as text. Thousands of rows hold a few distinct lists, each then parsed once."""
    return Cast(field, TextField())


def parsed(labels: str | None) -> list[int]:
    return LabelSet.from_json(labels or "[]")


class LabelSets:
    def __init__(self, collection: Collection) -> None:
        offered = dict(collection.offered_labels().values_list("pk", "name"))
        self.ids = list(offered)
        self.names = list(offered.values())

    def flags(self, lists: Sequence[str | None]) -> Flags:
        distinct = {text: row for row, text in enumerate(dict.fromkeys(lists))}
        columns = {label: column for column, label in enumerate(self.ids)}
        flags = np.zeros((len(distinct), len(columns)), bool)
        for text, row in distinct.items():
            flags[row, [columns[label] for label in parsed(text) if label in columns]] = True
        return flags[[distinct[text] for text in lists]]

    def targets(self, judged: Sequence[str], labels: Sequence[str]) -> Floats:
        return np.where(self.flags(judged), self.flags(labels), np.float32("nan"))


def with_none(targets: Floats | Flags) -> Floats:
    """Add "no label applies" as a last label, so that an empty answer can be right or wrong too."""
    none = np.where(np.isnan(targets).all(axis=1), np.nan, ~(targets == 1).any(axis=1))
    return np.column_stack([targets, none.astype(np.float32)])
