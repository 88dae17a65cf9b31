"""Which of a vocabulary's terms each of a collection's labels is."""

from dataclasses import dataclass, field

from curation.labels.vocabularies.term_tree import TermTree, fitted
from curation.library.labels.schemes import comparable, comparable_identifier
from curation.library.labels.snapshot import LabelSnapshot


@dataclass
class Matches:
    labels: dict[int, int] = field(default_factory=dict)  # The label's id, by the index of its term.
    merged_here: dict[int, int] = field(default_factory=dict)  # The label that a term's own was merged into.
    merged_there: dict[int, int] = field(default_factory=dict)  # By label id, the term that has absorbed it.


def match(snapshot: LabelSnapshot, tree: TermTree, wanted: set[int]) -> Matches:
    """Match by identifier. Names count only where the label or the term has none, among `wanted` terms."""
    found = Matches()
    for pk, label in snapshot.labels.items():
        if (at := tree.by_identifier.get(comparable_identifier(label.identifier))) is not None:
            found.labels[at] = pk
    matched = set(found.labels.values())
    for pk, label in snapshot.labels.items():
        for identifier in label.merged_identifiers:
            at = tree.by_identifier.get(comparable_identifier(identifier))
            if at is not None and at not in found.labels:
                found.merged_here[at] = pk
    for pk, label in snapshot.labels.items():
        if pk not in matched and label.identifier and (at := tree.identified(label.identifier)) is not None:
            if at in found.labels or at in found.merged_here:
                found.merged_there[pk] = at
            else:
                found.labels[at] = pk
    _match_names(snapshot, tree, sorted(wanted - found.labels.keys() - found.merged_here.keys()), found)
    return found


def _match_names(snapshot: LabelSnapshot, tree: TermTree, terms: list[int], found: Matches) -> None:
    matched = {*found.labels.values(), *found.merged_there}
    candidates = set(terms)
    earlier_names = []
    for at in terms:
        term = tree.terms[at]
        pk = snapshot.by_name.get(comparable(term.name.replace(";", ",")))
        if pk is None or (term.identifier and snapshot.labels[pk].identifier):
            continue
        if len(candidates.intersection(tree.named(term.name))) > 1 and term.identifier:
            continue  # Nothing says which of them the label is.
        if comparable(snapshot.names[pk]) != comparable(fitted(term).name):
            earlier_names.append((at, snapshot.labels[pk]))
        elif pk not in matched:
            found.labels[at] = pk
            matched.add(pk)
    for at, label in earlier_names:  # Present names have had the first choice.
        if comparable(tree.terms[at].name) in map(comparable, label.merged_names):
            found.merged_here[at] = label.pk
        elif label.pk not in matched:
            found.labels[at] = label.pk
            matched.add(label.pk)
