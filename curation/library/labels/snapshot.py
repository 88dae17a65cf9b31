"""A collection's labels as they stand, with the look-ups over them. `Collection.label_snapshot` keeps it.

Requests share one snapshot until a label changes, so that their cost does not grow with the number of labels.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from curation.library.labels.schemes import comparable, comparable_identifier

if TYPE_CHECKING:
    from curation.library.models import Label


class LabelSnapshot:
    """Nothing in it may be changed, its labels included."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self.labels = {label.pk: label for label in labels}
        self.version = sum(label.stamp for label in self.labels.values())
        self.names = {pk: label.name for pk, label in self.labels.items()}
        self.offered = frozenset(pk for pk, label in self.labels.items() if not label.retired)
        self.parents = {pk: label.parents for pk, label in self.labels.items() if label.parents}
        self.children = inverted(self.parents)
        self.grouped = [label for label in self.labels.values() if label.group]
        # Stored names may differ only in what `comparable` leaves out.
        self.by_exact_name = {label.name: _meant(label) for label in self.labels.values()}

    @cached_property
    def other_names(self) -> dict[str, str]:
        """Former names, to the present one. A merged label's has none: it says less than what it joined."""
        former = {name: label.name for label in self.labels.values() for name in label.former_names}
        return former | {name: "" for label in self.labels.values() for name in label.merged_names}

    @cached_property
    def by_name(self) -> dict[str, int]:
        earlier = {
            comparable(name): _meant(label)
            for label in self.labels.values()
            for name in (*label.former_names, *label.merged_names)
        }
        return earlier | {comparable(name): pk for name, pk in self.by_exact_name.items()}

    @cached_property
    def by_identifier(self) -> dict[str, int]:
        own = [(label.identifier, label) for label in self.labels.values() if label.identifier]
        others = [
            (other, label)
            for label in self.labels.values()
            for other in (*label.other_identifiers, *label.merged_identifiers)
        ]
        return {comparable_identifier(text): _meant(label) for text, label in others + own}

    @cached_property
    def by_synonym(self) -> dict[str, set[int]]:
        found = defaultdict(set)
        for label in self.labels.values():
            for synonym in label.synonyms:
                found[comparable(synonym)].add(_meant(label))
        return dict(found)


def _meant(label: Label) -> int:
    return label.merging_into_id or label.pk


def inverted[T](links: Mapping[T, Sequence[T]]) -> dict[T, list[T]]:
    """Turn parents into children."""
    turned = defaultdict(list)
    for source, targets in links.items():
        for target in targets:
            turned[target].append(source)
    return dict(turned)
