"""Writing a plan: all of it in one transaction, or nothing."""

from django.utils import timezone

from curation.jobs.models import Job, JobKind
from curation.labels.editing import follow_names
from curation.labels.groups import settle_groups
from curation.labels.vocabularies.plans import Plan, basis_of
from curation.library.bulk import insert, upsert
from curation.library.labels.adding import check_label_count, check_labels_suit_task, release_names
from curation.library.labels.schemes import comparable
from curation.library.locking import end_holds, note_change, requires_writing
from curation.library.models import Collection, Label, new_stamp
from curation.web.errors import Conflict, Refused

CHANGED_MEANWHILE = "The labels have changed in the meantime, so nothing was done. Preview it again."


def check_plan(plan: Plan) -> None:
    offered = [label.name for label in plan.after.values() if not label.retired]
    if not offered:
        raise Refused("A collection keeps at least one label in use, and this would leave none.")
    check_label_count(len(offered), len(plan.after))
    check_labels_suit_task(plan.collection, offered)
    if merging := next((label for label in plan.before.values() if label.merging_into_id), None):
        raise Conflict(f"“{merging.name}” is being merged into another label. Try again once that has ended.")


@requires_writing
def apply_plan(plan: Plan, collection: Collection, *, confirm: bool) -> tuple[dict[int, int], int]:
    """Write the plan to the locked collection.

    Return the added labels' ids by those in the plan, and the number of items sent to a reviewer.
    """
    if basis_of(collection, collection.label_snapshot()) != plan.basis:
        raise Conflict(CHANGED_MEANWHILE)
    check_plan(plan)
    if plan.is_empty:
        return {}, 0
    changes = list(plan.changes())
    renamed = {old.name: new.name for old, new, fields in changes if "name" in fields}
    _mark_names_taken(plan, collection)
    # Names, identifiers and keys are unique, and may change hands.
    upsert([_written(_copy(old, name=f";{old.pk}", identifier="", key="")) for old, _, _ in changes])
    ids = _insert(plan, collection)
    upsert([_written(_as_stored(new, old, ids)) for old, new, _ in changes])
    given = [*renamed.values(), *(label.name for label in plan.added)]
    release_names(collection.labels.exclude(former_names=[], merged_names=[]), given)
    if renamed:
        follow_names(collection, renamed)
    note_change(collection, texts=True)
    if not plan.changes_groups:
        return ids, 0
    collection.required_groups = sorted(plan.required_groups)
    return ids, settle_groups(collection, confirm=confirm)


def _mark_names_taken(plan: Plan, collection: Collection) -> None:
    """Mark the labels that take another's name, which open pages still send for that other."""
    holders = plan.snapshot.by_name
    takers = [
        label
        for label in (*plan.added, *(new for _, new, fields in plan.changes() if "name" in fields))
        if holders.get(comparable(label.name), label.pk) != label.pk
    ]
    if not takers:
        return
    if collection.jobs.filter(kind__in=(JobKind.BULK, JobKind.IMPORT), state__in=Job.ACTIVE).exists():
        raise Conflict(
            f"The name “{takers[0].name}” passes to another label, and articles are being imported or "
            "labelled in bulk. Try again once that has ended."
        )
    for label in takers:
        label.name_taken_at = timezone.now()
    # A hold would renew the time at which its article counts as opened.
    end_holds(collection.items.filter(held_by__isnull=False))


def _insert(plan: Plan, collection: Collection) -> dict[int, int]:
    late = collection.items.exclude(decided_by="").exists()
    rows = [_copy(label, id=None, parents=[], added_later=late or label.retired) for label in plan.added]
    insert(rows)
    ids = {label.pk: row.pk for label, row in zip(plan.added, rows, strict=True)}
    for label, row in zip(plan.added, rows, strict=True):
        row.parents = [ids.get(parent, parent) for parent in label.parents]
    upsert([_written(row) for row in rows if row.parents])
    return ids


def _as_stored(new: Label, old: Label, ids: dict[int, int]) -> Label:
    label = _copy(new, parents=[ids.get(parent, parent) for parent in new.parents])
    if new.name != old.name:
        label.former_names = [*old.former_names, old.name]
        label.names_left_at = timezone.now()
    if (new.description, new.synonyms) != (old.description, old.synonyms):
        label.described_at = timezone.now()
    label.added_later |= new.retired
    return label


def _copy(label: Label, **fields: object) -> Label:
    return Label(
        **{each.attname: getattr(label, each.attname) for each in Label._meta.concrete_fields} | fields
    )


def _written(label: Label) -> Label:
    label.stamp = new_stamp()  # `upsert` goes past the model's own ways of renewing it.
    return label
