"""Sets of label ids that stay small in the database, and cheap to read, with thousands of labels.

A set is stored as a JSON list. In a long one, consecutive ids become a range: `[1, [3, 5000]]`.
"""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain, groupby
from typing import Any

from django.db.models import JSONField

LONGEST_PLAIN = 32  # Up to this many ids are listed one by one, which a query searches faster.
SHARED_SETS = 32

type Ranges = Sequence[int | Sequence[int]]


class LabelSet(list[int]):
    """Label ids in ascending order. Rows with the same long set share one object, so never change it."""

    @staticmethod
    def of(ids: Iterable[int]) -> LabelSet:
        if isinstance(ids, LabelSet):
            return ids
        ordered = sorted(set(ids))
        return LabelSet(ordered) if len(ordered) <= LONGEST_PLAIN else _shared(tuple(ordered))

    @staticmethod
    def from_ranges(ranges: Ranges) -> LabelSet:
        return LabelSet.from_json(json.dumps(ranges))

    @staticmethod
    def from_json(text: str) -> LabelSet:
        return _parsed(text)

    @cached_property
    def members(self) -> frozenset[int]:
        return frozenset(self)

    @cached_property
    def ranges(self) -> Ranges:
        """The set as it is stored."""
        if len(self) <= LONGEST_PLAIN:
            return list(self)
        ranges: list[int | Sequence[int]] = []
        for _, placed in groupby(enumerate(self), lambda pair: pair[1] - pair[0]):
            run = [label for _, label in placed]
            ranges += [[run[0], run[-1]]] if len(run) > 2 else run
        return ranges

    def __contains__(self, label: object) -> bool:
        return label in self.members

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(self.members)

    def __eq__(self, other: object) -> bool:
        return self is other or super().__eq__(other)


@lru_cache(SHARED_SETS)
def _shared(ordered: tuple[int, ...]) -> LabelSet:
    return LabelSet(ordered)


@lru_cache(4 * SHARED_SETS)
def _parsed(text: str) -> LabelSet:
    parts = ([part] if isinstance(part, int) else range(part[0], part[1] + 1) for part in json.loads(text))
    return LabelSet.of(chain.from_iterable(parts))


class LabelSetField(JSONField):
    """Takes any label ids, and gives a `LabelSet`. In a query, `json_lookups.Lists` looks inside it."""

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> LabelSet | None:
        return None if value is None else LabelSet.from_json(value)

    def get_prep_value(self, value: Any) -> Any:
        return None if value is None else LabelSet.of(value).ranges
