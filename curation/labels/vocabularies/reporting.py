"""Saying what a plan does, for a preview and for the record of an import alike."""

from collections import Counter
from collections.abc import Container, Iterator
from typing import Annotated, Any, TypedDict

from curation.labels.vocabularies.plans import Plan
from curation.labels.vocabularies.term_tree import shortened
from curation.library.labels.schemes import comparable_identifier
from curation.library.models import Label

# The kinds of change, in the order in which they deserve a look.
KINDS = {
    "obsolete": "Obsolete, and so retired",
    "missing": "Not in this file",
    "renamed": "Renamed",
    "moved": "Moved",
    "kept": "Edited here, and kept",
    "regrouped": "In another group",
    "identified": "Given an identifier",
    "restored": "In use again",
    "described": "With another description or synonyms",
    "added": "New",
}
ONLY_EXAMPLES = ("described", "added")
EXAMPLES = 100
TEXT_SHOWN = 300


class ChangeReply(TypedDict):
    change: Annotated[str, f"One of {', '.join(KINDS)}."]
    name: str
    identifier: str
    before: str
    after: Annotated[str, "For an obsolete label, what replaces it. For a kept edit, what the file has."]
    articles: Annotated[int, "How many have it among their final labels."]


def report(plan: Plan, leaving_out: Container[int] = ()) -> dict[str, Any]:
    """Return the number of each kind of change, the changes themselves, and the notes."""
    found = [change for change in _changes(plan) if change[1].pk not in leaving_out]
    counts = Counter(kind for kind, *_ in found)
    uses = _uses(plan) if any(label.pk > 0 for _, label, *_ in found) else Counter()
    rows: dict[str, list[ChangeReply]] = {kind: [] for kind in KINDS}
    for kind, label, before, after in found:
        if kind not in ONLY_EXAMPLES or len(rows[kind]) < EXAMPLES:
            rows[kind].append(
                ChangeReply(
                    change=kind,
                    name=label.name,
                    identifier=label.identifier,
                    before=shortened(before, TEXT_SHOWN),
                    after=shortened(after, TEXT_SHOWN),
                    articles=uses[label.pk],
                )
            )
    return {kind: counts[kind] for kind in KINDS} | {
        "unchanged": len(plan.findings.matched - {label.pk for kind, label, *_ in found if kind != "kept"}),
        "empty": plan.is_empty,
        "notes": plan.findings.notes + _group_notes(plan),
        "changes": [row for kind in KINDS for row in rows[kind]],
    }


def _changes(plan: Plan) -> Iterator[tuple[str, Label, str, str]]:
    names = {comparable_identifier(label.identifier): label.name for label in plan.after.values()}
    for old, new, fields in plan.changes():
        if "retired" in fields and new.retired:
            replacements = (names.get(comparable_identifier(each), each) for each in new.replaced_by)
            yield "obsolete", new, "", "; ".join(replacements)
        elif "retired" in fields:
            yield "restored", new, "", ""
        for kind, field in (("renamed", "name"), ("regrouped", "group"), ("identified", "identifier")):
            if field in fields:
                yield kind, new, getattr(old, field), getattr(new, field)
        if "parents" in fields:
            yield "moved", new, _names(plan.before, old.parents), _names(plan.after, new.parents)
        if "description" in fields:
            yield "described", new, old.description, new.description
        elif "synonyms" in fields:
            yield "described", new, "; ".join(old.synonyms), "; ".join(new.synonyms)
    for pk in plan.findings.missing:
        if not plan.after[pk].retired:
            yield "missing", plan.after[pk], "", ""
    for kept in plan.findings.kept:
        label = plan.after[kept.label]
        yield (
            "kept",
            label,
            _said(plan, kept.field, getattr(label, kept.field)),
            _said(plan, kept.field, kept.instead_of),
        )
    for label in plan.added:
        yield "added", label, "", _names(plan.after, label.parents)


def _names(labels: dict[int, Label], ids: list[int]) -> str:
    return "; ".join(labels[pk].name for pk in ids)


def _said(plan: Plan, field: str, value: Any) -> str:
    if field == "retired":
        return "Retired" if value else "In use"
    if isinstance(value, list):
        value = _names(plan.after, value) if field == "parents" else "; ".join(value)
    return f"{field.capitalize()}: {value or 'none'}"


def _uses(plan: Plan) -> Counter[int]:
    labelled = plan.collection.items.exclude(decided_by="").values_list("labels", flat=True)
    return Counter(label for labels in labelled.iterator() for label in labels)


def _group_notes(plan: Plan) -> list[str]:
    before, after = set(plan.collection.required_groups), plan.required_groups
    return [
        *(f"Each answer needs one label of the group “{name}”." for name in sorted(after - before)),
        *(f"The group “{name}” is no longer required." for name in sorted(before - after)),
    ]
