"""Which labels are broader or narrower than which, and which exclude each other."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from curation.library.models import Collection


@dataclass(frozen=True)
class Group:
    """Labels of which an item has at most one or, if the group is required, exactly one."""

    name: str
    labels: tuple[int, ...]  # Retired ones too, since items keep those.
    offered: tuple[int, ...]
    required: bool  # Never where none of its labels is offered.


class Hierarchy:
    """A collection's tree and groups, by label id. Retired labels keep their places in both."""

    def __init__(self, collection: Collection) -> None:
        self.snapshot = collection.label_snapshot()
        self.parents = self.snapshot.parents  # Of each label that has any.
        self.children = self.snapshot.children  # Likewise.
        self._required = collection.required_groups

    def ancestors(self, label: int) -> set[int]:
        return reachable(self.parents, [label])

    def descendants(self, label: int) -> set[int]:
        return reachable(self.children, [label])

    def with_ancestors(self, labels: Iterable[int]) -> set[int]:
        """Return every label that an item with these labels counts for."""
        given = set(labels)
        return given | reachable(self.parents, given)

    def with_descendants(self, labels: Iterable[int]) -> set[int]:
        """Return every label that a filter for these labels finds."""
        given = set(labels)
        return given | reachable(self.children, given)

    def broader(self, label: int) -> list[int]:
        """Return the nearest labels above it that are in use."""
        return nearest(self.parents, label, self.snapshot.offered)

    def narrower(self, label: int) -> list[int]:
        """Return the nearest labels below it that are in use."""
        return nearest(self.children, label, self.snapshot.offered)

    def top(self) -> list[int]:
        """Return the labels in use that have none in use above them."""
        offered = self.snapshot.offered
        return [pk for pk in self.snapshot.labels if pk in offered and not self.broader(pk)]

    def path(self, label: int) -> list[int]:
        """Return the labels above this one, from the top down, by way of each one's first parent."""
        path: list[int] = []
        while parents := self.parents.get(label):
            label = parents[0]
            path.insert(0, label)
        return path

    @cached_property
    def groups(self) -> dict[str, Group]:
        members = defaultdict(list)
        for label in self.snapshot.grouped:
            members[label.group].append((label.pk, label.retired))
        groups = {}
        for name, labels in members.items():
            offered = tuple(pk for pk, retired in labels if not retired)
            required = bool(offered) and name in self._required
            groups[name] = Group(name, tuple(pk for pk, _ in labels), offered, required)
        return groups

    @cached_property
    def group_of(self) -> dict[int, Group]:
        """The group of each label that is in one."""
        return {label: group for group in self.groups.values() for label in group.labels}


def reachable[T](links: Mapping[T, Sequence[T]], starts: Iterable[T]) -> set[T]:
    """Return all that lies one or more links away from the starts."""
    found: set[T] = set()
    waiting = list(starts)
    while waiting:
        new = set(links.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found


def nearest[T](links: Mapping[T, Sequence[T]], start: T, wanted: Container[T]) -> list[T]:
    """Follow the links from the start, each as far as the first that is wanted, and return those."""
    found = []
    seen = {start}
    waiting = list(reversed(links.get(start, ())))
    while waiting:
        if (current := waiting.pop()) not in seen:
            seen.add(current)
            if current in wanted:
                found.append(current)
            else:
                waiting += reversed(links.get(current, ()))
    return found
