"""The rows of the Labels page: one level of the tree, or what a search finds, a page at a time."""

from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, QueryDict

from curation.library.labels.hierarchy import Hierarchy
from curation.library.labels.schemes import comparable, comparable_identifier
from curation.library.labels.search import MAX_QUERY, Match, search_snapshot
from curation.library.models import Label

ROWS = 50
RETIRED_ROWS = 10  # Below those in use. The others are a click further on.


@dataclass(frozen=True)
class Row:
    label: Label
    synonym: str
    path: list[Label]
    narrower: int
    merging_into: str
    replacements: list[Label | str]


def listing(tree: Hierarchy, params: QueryDict) -> dict[str, Any]:
    """Return what the page shows for `q`, the id `under`, or `retired`, and otherwise for the tree's top."""
    labels = tree.snapshot.labels
    query = params.get("q", "")[:MAX_QUERY].strip()
    under = None
    if query:
        found = _search(tree, query)
    elif "under" in params:
        under = next((label for pk, label in labels.items() if str(pk) == params["under"]), None)
        if under is None:
            raise Http404
        found = _in_order(tree, tree.narrower(under.pk))
    else:
        found = _in_order(tree, [*tree.top(), *labels.keys() - tree.snapshot.offered])
    retired = [match for match in found if match.label.retired]
    only_retired = "retired" in params
    listed = retired if only_retired else [match for match in found if not match.label.retired]
    page = Paginator(listed, ROWS).get_page(params.get("page"))
    return {
        "query": query,
        "under": under and _row(Match(under), tree),
        "only_retired": only_retired,
        "page": page,
        "rows": [_row(match, tree) for match in page],
        "retired_count": len(retired),
        "retired": [] if only_retired else [_row(match, tree) for match in retired[:RETIRED_ROWS]],
    }


def replacements(label: Label, tree: Hierarchy) -> list[Label | str]:
    """Return what replaces an obsolete label: labels, or the identifiers of terms that are not here."""
    ids = {each: tree.snapshot.by_identifier.get(comparable_identifier(each)) for each in label.replaced_by}
    return [tree.snapshot.labels[pk] if pk else each for each, pk in ids.items() if pk != label.pk]


def _search(tree: Hierarchy, query: str) -> list[Match]:
    """Return the labels that the query names, and then those whose descriptions have its words."""
    found = {match.label.pk: match for match in search_snapshot(tree.snapshot, query, retired=True)}
    words = comparable(query).split()
    for pk, label in tree.snapshot.labels.items():
        text = " ".join([label.name, label.description, *label.former_names, *label.merged_names]).casefold()
        if pk not in found and all(word in text for word in words):
            found[pk] = Match(label)
    return list(found.values())


def _in_order(tree: Hierarchy, ids: list[int]) -> list[Match]:
    """Keep a short, flat scheme in its own order, and sort any other by name."""
    labels = [tree.snapshot.labels[pk] for pk in sorted(ids)]
    if tree.parents or len(tree.snapshot.labels) > ROWS:
        labels.sort(key=lambda label: label.name.casefold())
    return list(map(Match, labels))


def _row(match: Match, tree: Hierarchy) -> Row:
    label = match.label
    return Row(
        label=label,
        synonym=match.synonym,
        path=[tree.snapshot.labels[pk] for pk in tree.path(label.pk)],
        narrower=len(tree.narrower(label.pk)),
        merging_into=tree.snapshot.names.get(label.merging_into_id or 0, ""),
        replacements=replacements(label, tree),
    )
