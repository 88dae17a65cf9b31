"""What a caller can say about how a file is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    labels: bool
    deletions: bool
    mapping: Mapping[str, str]
    known_labels: Sequence[str]
    other_names: Mapping[str, str]

    @property
    def label_headers(self) -> list[str]:
        return [*self.known_labels, *self.other_names]
