"""Labelling all that a search finds: propose, which only counts, then confirm, and maybe undo."""

from array import array
from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone

from curation.accounts.models import User
from curation.jobs.models import Job, Queue
from curation.jobs.running import run_job
from curation.jobs.services import cancel, enqueue
from curation.library.access import collection_for, has_role
from curation.library.labels.adding import NAME_KEPT
from curation.library.labels.hierarchy import Hierarchy
from curation.library.locking import writing
from curation.library.models import Collection, Item, Role
from curation.library.search.branch_lookups import lists_any
from curation.library.search.json_lookups import Lists
from curation.library.services import LabelIndex
from curation.review.bulk.exemptions import tally, with_exemptions
from curation.review.decisions.groups import checked_against_groups
from curation.review.decisions.recording import checked_reason
from curation.review.evidence.requirement import refuse_if_evidence_required
from curation.review.models import Batch
from curation.review.search.filters import find_items
from curation.web.errors import Conflict, Refused

LEAST_ROLE = Role.REVIEWER
AT_ONCE = 500  # A batch up to this size is done within the request, so it never waits behind an import.
PROPOSAL_LIFE = NAME_KEPT  # It holds labels by name.


def batches_of(collection: Collection) -> QuerySet[Batch]:
    batches = collection.batches.select_related("created_by", "job").prefetch_related("job__undoings")
    return batches.defer("item_ids").order_by("-pk")


def batch_for(request: HttpRequest, slug: str, batch_id: int) -> Batch:
    return get_object_or_404(batches_of(collection_for(request, slug, LEAST_ROLE)), pk=batch_id)


def propose(
    collection: Collection,
    user: User,
    filters: dict[str, Any],
    *,
    action: str,
    labels: Sequence[str],
    reason: str = "",
    note: str = "",
) -> Batch:
    """Count and store the items that the batch would change, so that confirming never reaches others."""
    batch = Batch(collection=collection, created_by=user, filters=filters, action=action, note=note)
    batch.labels = checked_labels(collection, action, labels)
    batch.reason = checked_reason(collection, reason, batch.labels)
    ids, batch.left_out = tally(with_exemptions_from(batch, find_items(collection, **filters)))
    batch.item_ids = ids.tobytes()
    batch.count = len(ids)
    Batch.objects.filter(job=None, created_at__lt=timezone.now() - PROPOSAL_LIFE).delete()
    batch.save()
    return batch


def checked_labels(collection: Collection, action: str, labels: Sequence[str]) -> list[str]:
    """Return the labels' present names, or refuse them for this action."""
    index = LabelIndex(collection)
    ids = index.ids(labels) if action == Batch.Action.REMOVE else index.ids_to_add(labels)
    if not collection.task.is_valid_answer(ids) or (collection.task.binary and action != Batch.Action.SET):
        raise Refused(collection.task.answer_rule, field="labels")
    if action != Batch.Action.SET and len(ids) != 1:
        raise Refused(f"Choose one label to {action}.", field="labels")
    if ids and action != Batch.Action.REMOVE:
        refuse_if_evidence_required(collection, "in bulk")
    if action == Batch.Action.SET:
        checked_against_groups(Hierarchy(collection).groups.values(), index.names, ids, index.offered)
    return [index.names[label] for label in ids]


def with_exemptions_from(batch: Batch, items: QuerySet[Item]) -> QuerySet[Any]:
    """Annotate each item with its `exemption` from this batch."""
    ids = LabelIndex(batch.collection).ids(batch.labels)
    if batch.action == Batch.Action.SET:
        label = group = None
        unchanged = Q(state=Item.State.DECIDED, labels=ids)
        if batch.reason:
            unchanged &= Q(reason=batch.reason)
    else:
        label = ids[0]
        group = Hierarchy(batch.collection).group_of.get(label)
        has = Q(Lists("labels", label))
        unchanged = has if batch.action == Batch.Action.ADD else Q(Lists("judged", label)) & ~has
    removing = batch.action == Batch.Action.REMOVE
    return with_exemptions(
        batch.collection, batch.created_by, items, label, unchanged, group, removing=removing
    )


def count_removals(batch: Batch) -> int:
    """How many of the items that a batch would mark as not having its label have that label now."""
    (label,) = LabelIndex(batch.collection).ids(batch.labels)
    having = batch.collection.items.filter(Lists("labels", label)).values_list("pk", flat=True)
    return len(set(having).intersection(array("q", bytes(batch.item_ids))))


def count_replacements(batch: Batch) -> dict[str, int]:
    """Count the items that would lose each other label of the group to the one that the batch adds."""
    if batch.job_id or batch.action != Batch.Action.ADD:
        return {}
    index = LabelIndex(batch.collection)
    (label,) = index.ids(batch.labels)
    if not (group := Hierarchy(batch.collection).group_of.get(label)):
        return {}
    others = set(group.labels) - {label}
    having = batch.collection.items.filter(lists_any("labels", others)).values_list("pk", "labels")
    reached = set(array("q", bytes(batch.item_ids)))
    counts = Counter(other for pk, labels in having if pk in reached for other in others.intersection(labels))
    return {index.names[other]: count for other, count in counts.most_common()}


def confirm(batch: Batch, user: User) -> None:
    """Carries the batch out. A repeat changes nothing."""
    if user != batch.created_by:
        raise PermissionDenied("Only whoever proposed it may confirm it.")
    if not batch.count:
        raise Refused("There is nothing to label.")
    with writing(batch.collection):
        if Batch.objects.filter(pk=batch.pk, job__isnull=False).exists():
            return
        _refuse_if_outdated(batch)
        job = _new_job(batch, user, kind="bulk", title=batch.title)
        Batch.objects.filter(pk=batch.pk).update(job=job)
    _run_if_small(batch, job)


def _refuse_if_outdated(batch: Batch) -> None:
    if not Batch.objects.filter(pk=batch.pk, created_at__gte=timezone.now() - PROPOSAL_LIFE).exists():
        raise Conflict("This count is out of date. Search again, and label what is found.")
    names = checked_labels(batch.collection, batch.action, batch.labels)
    widened = batch.collection.labels.filter(name__in=names, merged_at__gt=batch.created_at)
    if batch.action == Batch.Action.REMOVE and widened.exists():
        # A no to a part of the label is no verdict on the whole.
        raise Conflict(
            f"Two labels have been merged into “{names[0]}” since this was counted, so it would remove both. "
            "Search again, and label what is found."
        )


def undo(batch: Batch, user: User) -> None:
    """Undo the batch, stopping it if it is still going. A repeat only finishes an undo that was cut short."""
    if user != batch.created_by and not has_role(user, batch.collection, Role.MANAGER):
        raise PermissionDenied("Only whoever made it, or a manager, may undo it.")
    if batch.job is None:
        raise Conflict("It was never confirmed, so there is nothing to undo.")
    with writing(batch.collection):
        if batch.job.undoing:
            return
        cancel(batch.job)
        job = _new_job(batch, user, kind="bulk-undo", title=f"Undo: {batch.title}", undoes=batch.job)
    _run_if_small(batch, job)


def _new_job(batch: Batch, user: User, **fields: Any) -> Job:
    job = Job(collection=batch.collection, created_by=user, queue=Queue.DEFAULT, **fields)
    if batch.count > AT_ONCE:
        return enqueue(job)
    job.rung_at = timezone.now()  # Should this request die first, the sweep hands it to a worker.
    job.save()
    return job


def _run_if_small(batch: Batch, job: Job) -> None:
    if batch.count <= AT_ONCE:
        run_job(job.pk)
