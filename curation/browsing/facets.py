"""The labels that a reader can narrow a selection by, as a tree that opens along what they have chosen."""

from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlencode

from curation.browsing.selection import Selection
from curation.library.labels.hierarchy import Hierarchy
from curation.library.labels.search import search_snapshot
from curation.library.models import Collection, Label

MOST_SIDE_BY_SIDE = 20
MOST_LEVELS = 30  # A template cannot include itself without end.


class Facet(NamedTuple):
    label: Label
    articles: int | None  # None above a chosen label, since choosing it widens the selection.
    is_chosen: bool
    query: str  # Of the selection with it, or without it if it is chosen.
    below: Level | None


class Level(NamedTuple):
    facets: list[Facet]
    unlisted: int


class Facets:
    def __init__(self, collection: Collection, selection: Selection, counts: dict[int, int]) -> None:
        self.tree = Hierarchy(collection)
        self.labels = self.tree.snapshot.labels
        self.selection = selection
        self.counts = counts
        self.chosen = {pk for pk, label in self.labels.items() if label.name in selection.labels}
        self.on_the_way = self.tree.with_ancestors(self.chosen)

    def from_the_top(self) -> Level:
        return self._level(self.tree.top(), self.on_the_way.copy())

    def named(self, text: str) -> Level:
        """Return the labels whose name, synonym or identifier has the words, best match first."""
        found = [match.label.pk for match in search_snapshot(self.tree.snapshot, text, retired=True)]
        found = [label for label in found if label in self.counts]
        facets = [self._facet(label, None) for label in found[:MOST_SIDE_BY_SIDE]]
        return Level(facets, len(found) - len(facets))

    def _level(self, labels: Iterable[int], to_open: set[int], depth: int = 1) -> Level:
        """List the commonest. A label with several parents opens only once, and a lone one always."""
        found = [label for label in labels if label in self.counts or label in self.on_the_way]
        found.sort(key=lambda label: (label not in self.on_the_way, -self.counts.get(label, 0), label))
        facets = []
        for label in found[:MOST_SIDE_BY_SIDE]:
            opens = (label in to_open or len(found) == 1) and depth < MOST_LEVELS
            to_open.discard(label)
            narrower = self.tree.narrower(label) if opens else []
            facets.append(self._facet(label, self._level(narrower, to_open, depth + 1) if narrower else None))
        return Level(facets, len(found) - len(facets))

    def _facet(self, label: int, below: Level | None) -> Facet:
        is_above = label in self.on_the_way and label not in self.chosen
        if label in self.chosen:
            wanted = self.chosen - {label}
        elif is_above:
            wanted = self.chosen - self.tree.descendants(label) | {label}
        else:  # A label above it would say nothing more.
            wanted = self.chosen - self.tree.ancestors(label) | {label}
        params = self.selection.params(labels=tuple(self.labels[pk].name for pk in sorted(wanted)))
        articles = None if is_above else self.counts.get(label, 0)
        return Facet(self.labels[label], articles, label in self.chosen, urlencode(params), below)
