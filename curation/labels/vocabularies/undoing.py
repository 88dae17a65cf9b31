"""Taking back the import of a vocabulary."""

from itertools import batched
from typing import Annotated, Any, TypedDict

from django.db.models import Max

from curation.exchange.models import ImportEvent
from curation.labels.places import refuse_cycle
from curation.labels.vocabularies.plans import Kept, Plan
from curation.labels.vocabularies.reporting import ChangeReply, report
from curation.learning.models import Policy, WithheldSuggestion
from curation.learning.registry.columns import follow_labels
from curation.library.labels.schemes import comparable_identifier
from curation.library.locking import note_change, requires_writing
from curation.library.models import Collection
from curation.review.decisions.final_labels import last_decision_id
from curation.review.models import Lease, Suggestion

type Record = dict[str, Any]  # What an import changed. Its job keeps it.


class VocabularyUndoReply(TypedDict):
    removed: Annotated[int, "Labels that the import added, and that go altogether."]
    retired: Annotated[int, "Those that are only retired, since decisions or other labels refer to them."]
    to_review: Annotated[int, "Items whose labels break a group that comes back."]
    changes: Annotated[list[ChangeReply], "To the labels that were here before."]
    notes: list[str]


@requires_writing
def record_of(plan: Plan, ids: dict[int, int]) -> Record:
    """Return what an undo needs, given the ids that the added labels got."""
    changed = {}
    for old, new, fields in plan.changes():
        now = vars(new) | {"parents": [ids.get(parent, parent) for parent in new.parents]}
        changed[str(old.pk)] = {field: [getattr(old, field), now[field]] for field in fields}
    return {
        "added": list(ids.values()),
        "changed": changed,
        "required": [plan.collection.required_groups, sorted(plan.required_groups)],
        "logs": _ends_of_logs(plan.collection),
    }


def plan_undo(collection: Collection, record: Record) -> Plan:
    """Plan to retire what the import added, and to put back what nobody has changed again since."""
    plan = Plan(collection)
    added = plan.after.keys() & record["added"]
    for pk in added:
        plan.after[pk].retired = True
        plan.after[pk].edited = [name for name in plan.after[pk].edited if name != "retired"]
    for pk, fields in record["changed"].items():
        if (label := plan.after.get(int(pk))) is None:  # It has been merged since.
            continue
        for field, (old, new) in fields.items():
            old = [parent for parent in old if parent in plan.after] if field == "parents" else old
            if getattr(label, field) == new and _is_free(plan, field, old, added):
                setattr(label, field, old)
            elif field not in ("key", "edited", "replaced_by", "other_identifiers", "synonyms"):
                plan.findings.kept.append(Kept(label.pk, field, old))
    for label in plan.after.values():
        label.key = "" if label.retired else label.key
    before, after = map(set, record["required"])
    plan.required_groups = (plan.required_groups - (after - before)) | (before - after)
    for pk in added:  # A retired label in a group would still exclude the others.
        plan.after[pk].group = ""
    plan.tell_names_apart()
    names = {pk: label.name for pk, label in plan.after.items()}
    refuse_cycle({pk: label.parents for pk, label in plan.after.items()}, names, field="parents")
    return plan


def describe_undo(plan: Plan, record: Record) -> VocabularyUndoReply:
    """Say what the plan does, apart from the items that it sends to a reviewer."""
    added = plan.after.keys() & record["added"]
    removed = len(removable(plan.collection, record))
    found = report(plan, leaving_out=added)
    return VocabularyUndoReply(
        removed=removed,
        retired=len(added) - removed,
        to_review=0,
        changes=found["changes"],
        notes=found["notes"],
    )


def _is_free(plan: Plan, field: str, value: Any, added: set[int]) -> bool:
    """Say whether a label can have its key or identifier back."""
    if field == "key" and value:
        return all(label.key != value or pk in added for pk, label in plan.after.items())
    if field == "identifier" and value:
        holder = plan.snapshot.by_identifier.get(comparable_identifier(value))
        return holder is None or comparable_identifier(
            plan.after[holder].identifier
        ) != comparable_identifier(value)
    return True


def removable(collection: Collection, record: Record) -> set[int]:
    """Return the added labels if they can go altogether: nothing has been decided or hung on them since."""
    labels = collection.label_snapshot().labels
    added = labels.keys() & record["added"]
    others = (label for pk, label in labels.items() if pk not in added)
    restored = {
        int(pk): fields["parents"][1] for pk, fields in record["changed"].items() if "parents" in fields
    }
    in_use = (
        _ends_of_logs(collection) != record["logs"]
        or any(labels[pk].merged_at for pk in added)
        or any(added.intersection(each.parents) and each.parents != restored.get(each.pk) for each in others)
        or added.intersection(Policy.objects.filter(collection=collection).values_list("label", flat=True))
    )
    return set() if in_use else added


@requires_writing
def remove_labels(collection: Collection, ids: set[int]) -> None:
    """Delete labels that no decision has judged, and the suggestions that name them."""
    for table in (Suggestion, WithheldSuggestion):
        rows = table.objects.filter(item__collection=collection)
        naming = [
            pk for pk, labels in rows.values_list("pk", "labels").iterator() if ids.intersection(labels)
        ]
        for some in batched(naming, 1000, strict=False):
            table.objects.filter(pk__in=some).delete()
    for lease in (
        Lease.objects.filter(item__collection=collection, shown__isnull=False).only("shown").iterator()
    ):
        if lease.shown and ids.intersection(lease.shown["labels"]):
            lease.shown["labels"] = [label for label in lease.shown["labels"] if label not in ids]
            lease.save(update_fields=["shown"])
    collection.doubts.all().delete()  # The next update finds them again.
    collection.labels.filter(pk__in=ids).delete()
    for version in collection.versions.all():
        follow_labels(version)
    note_change(collection, texts=True)


def _ends_of_logs(collection: Collection) -> list[int]:
    events = ImportEvent.objects.filter(job__collection=collection, verdict__isnull=False)
    return [last_decision_id(collection), events.aggregate(last=Max("pk", default=0))["last"]]
