"""The rules for a label's place in a vocabulary: its identifier, synonyms, parents and group."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from curation.library.labels.adding import MAX_GROUP_NAME, MAX_IDENTIFIER, MAX_LABEL_NAME, MAX_SYNONYMS
from curation.library.labels.hierarchy import Hierarchy, nearest, reachable
from curation.library.labels.schemes import comparable, comparable_identifier
from curation.library.locking import requires_writing
from curation.library.models import Collection, Label
from curation.library.services import LabelIndex
from curation.web.errors import Refused

CYCLE_SHOWN = 6


def checked_identifier(identifier: str) -> str:
    identifier = identifier.strip()
    if len(identifier) > MAX_IDENTIFIER or ";" in identifier or not identifier.isprintable():
        message = f"An identifier is one line of at most {MAX_IDENTIFIER} characters, without a semicolon."
        raise Refused(message, field="identifier")
    return identifier


def free_identifier(label: Label, identifier: str) -> str:
    """Return the identifier tidied, or refuse it if it finds another label."""
    identifier = checked_identifier(identifier)
    snapshot = label.collection.label_snapshot()
    holders = (
        snapshot.by_identifier.get(comparable_identifier(identifier)),
        snapshot.by_name.get(comparable(identifier)),
    )
    if other := next((pk for pk in holders if pk not in (None, label.pk)), None):
        raise Refused(f"“{identifier}” already stands for “{snapshot.names[other]}”.", field="identifier")
    return identifier


def distinct_synonyms(name: str, synonyms: Iterable[str]) -> list[str]:
    """Return the synonyms tidied, without those that repeat the name or each other."""
    seen = {"", comparable(name)}
    distinct = []
    for synonym in synonyms:
        if (key := comparable(synonym)) not in seen:
            seen.add(key)
            distinct.append(" ".join(synonym.split()))
    return distinct


def checked_synonyms(name: str, synonyms: Iterable[str]) -> list[str]:
    distinct = distinct_synonyms(name, synonyms)
    if len(distinct) > MAX_SYNONYMS or any(len(synonym) > MAX_LABEL_NAME for synonym in distinct):
        message = f"A label has at most {MAX_SYNONYMS} synonyms, of at most {MAX_LABEL_NAME} characters each."
        raise Refused(message, field="synonyms")
    return distinct


def checked_parents(label: Label, names: Sequence[str]) -> list[int]:
    """Return the parents' ids in the order given, and refuse any that would close a cycle."""
    index = LabelIndex(label.collection)
    parents = list(dict.fromkeys(index.ids([name], field="parents")[0] for name in names))
    refuse_cycle(index.snapshot.parents | {label.pk: parents}, index.names, field="parents")
    return parents


def refuse_cycle[T: Hashable](
    parents: Mapping[T, Iterable[T]], names: Mapping[T, str], *, field: str
) -> None:
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        chain = [f"“{names[label]}”" for label in reversed(error.args[1])]
        if len(chain) > CYCLE_SHOWN:
            chain[CYCLE_SHOWN - 2 : -1] = ["others"]
        raise Refused(
            f"The parents would form a cycle: {' under '.join(chain)}. A label cannot be under itself.",
            field=field,
        ) from None


def checked_group(name: str, existing: Iterable[str], *, field: str = "group") -> str:
    """Return the group's name tidied, and spelt as it is among the existing ones."""
    if len(name := " ".join(name.split())) > MAX_GROUP_NAME:
        raise Refused(f"A group's name has at most {MAX_GROUP_NAME} characters.", field=field)
    if not comparable(name):
        return ""
    return next((other for other in existing if comparable(other) == comparable(name)), name)


def refuse_if_labels_are_flat(collection: Collection) -> None:
    if collection.task.fixed_labels:
        raise Refused(f"A {collection.kind} collection's two labels take no vocabulary, parents or groups.")


@requires_writing
def hand_over_place(source: Label, target: Label) -> None:
    """Give a merge's target the source's identifiers, synonyms and children. The caller saves the target."""
    identifiers = [source.identifier, *source.other_identifiers, *source.merged_identifiers]
    target.merged_identifiers += filter(None, identifiers)
    synonyms = distinct_synonyms(target.name, [*target.synonyms, *source.synonyms])[:MAX_SYNONYMS]
    if synonyms != target.synonyms:
        target.synonyms = synonyms
        target.edited = sorted({*target.edited, "synonyms"})
    tree = Hierarchy(source.collection)
    # Under the target, these would be under themselves. They move up to the source's parents instead.
    above = {target.pk} | reachable(tree.parents, [target.pk])
    staying = tree.snapshot.labels.keys() - {source.pk}
    for child in tree.children.get(source.pk, []):
        instead = source.parents if child in above else [target.pk]
        parents = nearest({child: tree.parents[child], source.pk: instead}, child, staying)
        if child == target.pk:
            target.parents = parents
        else:
            Label.objects.filter(pk=child).update(parents=parents)
