"""The rule of a group: an item has at most one of its labels and, if it is required, at least one."""

from collections.abc import Collection, Iterable, Mapping

from curation.library.label_sets import LabelSet
from curation.library.labels.hierarchy import Group
from curation.web.errors import Refused

LABELS_NAMED = 8


def broken_group(groups: Iterable[Group], labels: Collection[int], judged: Collection[int]) -> Group | None:
    """Return a group of which several labels apply, or a required one whose labels are all ruled out."""
    for group in groups:
        applying = sum(label in group.labels for label in labels)
        if applying > 1 or (
            group.required and not applying and all(label in judged for label in group.offered)
        ):
            return group
    return None


def checked_against_groups(
    groups: Collection[Group],
    names: Mapping[int, str],
    labels: Collection[int],
    judged: Collection[int],
    *,
    had: Collection[int] = (),
    complete: bool = False,
) -> LabelSet:
    """Refuse an answer that breaks a group. Return what it judges: a yes is a no to the rest of a group.

    `had` is what the person could see that the item has. A `complete` answer judged all that was on offer.
    """
    at_stake = [label for group in groups for label in group.labels] if complete else had
    removed = {label for label in at_stake if label in judged}
    left = {*labels, *set(had).difference(removed)}
    if group := broken_group(groups, labels, judged) or _emptied_group(groups, removed, left):
        raise Refused(problem_with(group, names, labels), field="labels")
    return also_judging(judged, ruled_out(groups, labels, had))


def also_judging(judged: Collection[int], more: set[int]) -> LabelSet:
    """Return both together. A whole answer has them already, which costs nothing."""
    return LabelSet.of(judged if all(label in judged for label in more) else {*judged, *more})


def _emptied_group(groups: Iterable[Group], removed: set[int], left: set[int]) -> Group | None:
    """Return a required group from which an answer takes a label, and leaves none."""
    for group in groups:
        if group.required and not removed.isdisjoint(group.labels) and left.isdisjoint(group.labels):
            return group
    return None


def ruled_out(groups: Iterable[Group], labels: Collection[int], had: Collection[int] = ()) -> set[int]:
    """Return the other labels of these labels' groups. Of retired ones, only those that the item `had`."""
    given = set(labels)
    siblings: set[int] = set()
    for group in groups:
        if not given.isdisjoint(group.labels):
            siblings.update(group.offered, set(had).intersection(group.labels))
    return siblings - given


def problem_with(group: Group, names: Mapping[int, str], labels: Collection[int]) -> str:
    """Say how these labels break the group."""
    if applying := [label for label in group.labels if label in labels]:
        return f"Only one label of the group “{group.name}” can apply: {_choices(applying, names)}."
    return f"The group “{group.name}” needs one label: {_choices(group.offered, names)}."


def _choices(labels: Iterable[int], names: Mapping[int, str]) -> str:
    quoted = [f"“{names[label]}”" for label in labels]
    if len(quoted) > LABELS_NAMED:
        quoted[LABELS_NAMED:] = [f"one of {len(quoted) - LABELS_NAMED:,} more"]
    return " or ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))
