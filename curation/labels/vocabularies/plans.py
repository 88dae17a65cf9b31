"""A change to many labels at once, as it is worked out before anything is written."""

import copy
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from curation.labels.vocabularies.term_tree import shortened
from curation.library.labels.adding import MAX_LABEL_NAME
from curation.library.labels.schemes import comparable
from curation.library.labels.snapshot import LabelSnapshot
from curation.library.models import Collection, Label

# What an import may change in a label that is there, and so what its undo puts back.
FIELDS = (
    *("name", "description", "identifier", "other_identifiers", "synonyms", "parents", "group"),
    *("retired", "replaced_by", "edited", "key"),
)


@dataclass(frozen=True)
class Kept:
    """A person's edit that stays, though the file has something else."""

    label: int
    field: str
    instead_of: object


def basis_of(collection: Collection, snapshot: LabelSnapshot) -> list[str]:
    """Return something that differs after any change to the labels or their groups."""
    return [str(snapshot.version), *collection.required_groups]


class Plan:
    """The labels as they are, and as they are to be. Those to be added have negative ids."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.snapshot = collection.label_snapshot()
        self.basis = basis_of(collection, self.snapshot)
        self.before = self.snapshot.labels
        # Shallow copies: a list in one is replaced, never changed.
        self.after = {pk: copy.copy(label) for pk, label in self.before.items()}
        self.required_groups = set(collection.required_groups)
        self.findings = Findings()

    @property
    def added(self) -> list[Label]:
        return [label for pk, label in self.after.items() if pk < 0]

    def changes(self) -> Iterator[tuple[Label, Label, list[str]]]:
        """Yield each label that changes, as it is and as it is to be, with the fields that differ."""
        for pk, old in self.before.items():
            new = self.after[pk]
            if fields := [name for name in FIELDS if getattr(old, name) != getattr(new, name)]:
                yield old, new, fields

    @property
    def changes_groups(self) -> bool:
        return (
            self.required_groups != set(self.collection.required_groups)
            or any(label.group for label in self.added)
            or any(
                "group" in fields or (new.group and "retired" in fields) for _, new, fields in self.changes()
            )
        )

    @property
    def is_empty(self) -> bool:
        return not (self.added or any(self.changes()) or self.changes_groups)

    def tell_names_apart(self) -> None:
        """Where labels would share a name, add their identifiers to it.

        One in use keeps the plain name if it has it already, or if the others are retired.
        """
        sharing = defaultdict(list)
        for label in self.after.values():
            sharing[comparable(label.name)].append(label)
        taken = set(sharing)
        for name, labels in sharing.items():
            holders = [each.pk for each in labels if comparable(self._name_before(each)) == name]
            if len(labels) == 1 or len(holders) == len(labels):
                continue
            first = [label.pk for label in labels if not label.retired] or [label.pk for label in labels]
            keepers = first if len(first) == 1 else set(first).intersection(holders)
            for label in labels:
                if label.pk not in keepers:
                    self._qualify(label, taken)

    def _name_before(self, label: Label) -> str:
        return self.before[label.pk].name if label.pk > 0 else ""

    def _qualify(self, label: Label, taken: set[str]) -> None:
        plain, number = label.name, 0
        mark = shortened(label.identifier, MAX_LABEL_NAME // 2) or ("retired" if label.retired else "other")
        while comparable(label.name) in taken:
            number += 1
            ending = f" ({mark})" if number == 1 else f" ({mark} {number})"
            label.name = shortened(plain, MAX_LABEL_NAME - len(ending)) + ending
        taken.add(comparable(label.name))
        label.synonyms = list(dict.fromkeys([plain, *label.synonyms]))
        if label.name != self._name_before(label):
            self.findings.qualified.append(label.name)


@dataclass
class Findings:
    """What came to light while a plan was made, beyond the changes themselves."""

    matched: set[int] = field(default_factory=set)  # Labels that the file has.
    missing: list[int] = field(default_factory=list)  # Labels of its vocabulary that the file lacks.
    kept: list[Kept] = field(default_factory=list)
    qualified: list[str] = field(default_factory=list)  # Names that had to be told apart.
    notes: list[str] = field(default_factory=list)

    def note(self, words: str, names: list[str]) -> None:
        """Add a note that ends with the first few names, if there are any."""
        if names:
            more = f" and {len(names) - 5:,} more" * (len(names) > 5)
            listed = ", ".join(f"“{shortened(name, 80)}”" for name in names[:5])
            self.notes.append(f"{words}: {listed}{more}.")
