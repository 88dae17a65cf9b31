"""How each answer came to be known, which decides whether the models may take it for a sample."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import batched

import numpy as np
from numpy.typing import NDArray

from classifiers.data import PICKED, SAMPLED, Sources
from curation.jobs.models import JobKind
from curation.library.label_sets import LabelSet
from curation.library.models import BY_A_PERSON, Collection, How, Item
from curation.review.decisions.final_labels import standing_decisions, strongest_first
from curation.review.models import Decision, Pick

BY_HAND = 1  # Items that people looked up. Like a file, they may or may not resemble the collection.
CHUNK = 5000


class LabelColumns:
    """Finds labels' columns. A set of judged labels may be long and shared, so each is looked up once."""

    def __init__(self, label_ids: Sequence[int]) -> None:
        self._columns = {label: column for column, label in enumerate(label_ids)}
        self._of_sets: dict[LabelSet, NDArray[np.intp]] = {}

    def of(self, labels: Iterable[int]) -> NDArray[np.intp]:
        return np.array([self._columns[label] for label in labels if label in self._columns], np.intp)

    def of_judged(self, labels: Iterable[int]) -> NDArray[np.intp]:
        judged = LabelSet.of(labels)
        if judged not in self._of_sets:
            self._of_sets[judged] = self.of(judged)
        return self._of_sets[judged]


class Provenance:
    """Reads the sources of a collection's answers from its decision log."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.jobs: set[int] = set()  # The imports and batches whose answers have been read.
        imports = collection.jobs.filter(kind=JobKind.IMPORT, params__has_key="label").exclude(
            params__label=""
        )
        # Lists of either verdict may add up to a sample, which the models find out for themselves.
        self._lists = set() if collection.task.binary else set(imports.values_list("pk", flat=True))

    def of_items(self, items: Sequence[Item], label_ids: Sequence[int]) -> Sources:
        """Return, for each item and label, the source of the decision that settles it."""
        columns = LabelColumns(label_ids)
        sources = np.full((len(items), len(label_ids)), SAMPLED, np.int32)
        for chunk in batched(enumerate(items), CHUNK, strict=False):
            standing = _standing_on([item.pk for _, item in chunk if item.judged])
            for row, item in chunk:
                # A second opinion or a ruling is about an item that was chosen for the first curator.
                pick = next((each.pick for each in standing[item.pk] if each.how in BY_A_PERSON), "")
                for decision in sorted(standing[item.pk], key=strongest_first, reverse=True):
                    sources[row, columns.of_judged(decision.judged)] = self.of_decision(decision, pick)
                    self.jobs.update([decision.job_id] if decision.job_id else [])
        return sources

    def of_decision(self, decision: Decision, pick: str = "") -> int:
        if decision.how == How.IMPORTED and decision.job_id:
            return (
                PICKED if decision.job_id in self._lists else _file_source(decision.job_id, decision.complete)
            )
        if pick == Pick.LIKELIEST and decision.how in BY_A_PERSON:
            return PICKED
        if self.collection.by_sentence:  # A document is reviewed whole, its cleared sentences included.
            return SAMPLED if decision.user_id and not decision.job_id else PICKED
        if decision.how not in BY_A_PERSON:
            return PICKED
        if pick == Pick.CHOSEN:
            return BY_HAND if decision.complete else PICKED
        return SAMPLED


def _file_source(job_id: int, complete: bool) -> int:
    """Number a file's answers. Its partial ones, such as known positives, are a source of their own."""
    return 2 * job_id + (not complete)


def _standing_on(item_ids: list[int]) -> dict[int, list[Decision]]:
    found = standing_decisions().filter(item__in=item_ids)
    standing = defaultdict(list)
    for decision in found.only("item", "user", "job", "how", "pick", "complete", "judged"):
        standing[decision.item_id].append(decision)
    return standing
