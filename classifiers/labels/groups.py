"""Groups of labels, of which a suggestion holds at most one each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classifiers.data import Flags, Floats, Label


class Group(NamedTuple):
    columns: list[int]
    required: bool


def groups_of(labels: Sequence[Label]) -> list[Group]:
    groups: dict[str, Group] = {}
    for column, label in enumerate(labels):
        if label.group:
            groups.setdefault(label.group, Group([], label.required)).columns.append(column)
    return list(groups.values())


def within_groups(chosen: Flags, scores: Floats, groups: Sequence[Group]) -> Flags:
    """Keeps the likeliest of each group's chosen labels. A required group with none gets its likeliest."""
    allowed = chosen.copy()
    for columns, required in groups:
        its_chosen = chosen[:, columns]
        best = (np.nan_to_num(scores[:, columns]) + 2 * its_chosen).argmax(axis=1)
        allowed[:, columns] = False
        allowed[np.arange(len(chosen)), np.take(columns, best)] = its_chosen.any(axis=1) | required
    return allowed
