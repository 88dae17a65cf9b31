"""Asking for one label to be merged into another. `rewriting` is the job that does it."""

from django.utils import timezone

from curation.accounts.models import User
from curation.jobs.models import Job, JobKind, Queue
from curation.jobs.services import enqueue
from curation.labels.editing import find_label, refuse_if_labels_are_fixed, retire
from curation.labels.usage import uses
from curation.learning.models import Policy
from curation.library.labels.adding import MERGE, check_labels_suit_task
from curation.library.locking import note_change, writing
from curation.library.models import Collection, Label
from curation.review.decisions.final_labels import last_decision_id
from curation.web.errors import Conflict, Refused


def check_merge(source: Label, target: Label) -> None:
    refuse_if_labels_are_fixed(source.collection, field="into")
    if source == target:
        raise Refused("Choose another label to merge it into.", field="into")
    if target.retired:
        raise Refused(f"“{target.name}” is retired. Bring it back first.", field="into")
    if source.group != target.group:
        message = "These labels differ in their groups. Put both in the same group, or neither, first."
        raise Refused(message, field="into")
    if source.merging_into and source.merging_into != target:
        raise Conflict(f"“{source.name}” is being merged into “{source.merging_into.name}”.", field="into")


def start_merge(collection: Collection, user: User, source_id: int, target_id: int) -> Job:
    """Queue a merge, or resume one that stopped. From now on the source's name means the target."""
    takes_over = not uses(find_label(collection, target_id))  # This reads every item, so not under the lock.
    with writing(collection) as collection:
        source, target = find_label(collection, source_id), find_label(collection, target_id)
        check_merge(source, target)
        params = {"source": source.pk, "target": target.pk, "takes_over": takes_over}
        params["last_decision"] = last_decision_id(collection)
        if earlier := collection.jobs.filter(kind=MERGE, params__source=source.pk).order_by("pk").last():
            if earlier.is_active:
                return earlier
            params = earlier.params
        else:
            _begin(collection, source, target, takes_over)
        title = f"Merge the label “{source.name}” into “{target.name}”"
        shared = {"collection": collection, "created_by": user, "queue": Queue.DEFAULT}
        return enqueue(Job(kind=MERGE, title=title, params=params, **shared))


def _begin(collection: Collection, source: Label, target: Label, takes_over: bool) -> None:
    # A batch holds names, so one that removes the source would go on to remove the target.
    if collection.jobs.filter(kind=JobKind.BULK, state__in=Job.ACTIVE).exists():
        raise Conflict("Articles are being labelled in bulk. Merge the labels once that has ended.")
    target.merged_at = timezone.now()
    target.added_later &= source.added_later or not takes_over
    target.save()
    retire(source, list(collection.labels.exclude(pk=source.pk)))
    source.merging_into = target
    source.save()
    check_labels_suit_task(
        collection, collection.offered_labels().values_list("name", flat=True), field="into"
    )
    Policy.objects.filter(label=source).update(label=target)
    note_change(collection)
