"""The job that scores items with the pinned model, judges the promise, and only then labels."""

from functools import cache
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from curation.jobs.running import Run
from curation.learning.automation import certifying, services
from curation.learning.automation.pinned import PinnedModel
from curation.learning.chunked_jobs import process_in_chunks
from curation.learning.datasets import for_models
from curation.learning.inference.findings import without_findings
from curation.learning.job_state import Cursor
from curation.learning.models import Automation
from curation.learning.registry.columns import present_ids
from curation.library.bulk import insert
from curation.library.labels.hierarchy import Hierarchy
from curation.library.locking import note_change, writing
from curation.library.models import Collection, How, Item
from curation.library.selectors import open_items
from curation.review.decisions.final_labels import decisions_by_item, settle
from curation.review.decisions.groups import broken_group
from curation.review.models import Decision, Lease
from curation.review.queue.availability import is_free

LABELS_CHANGED = "A label was added, merged or retired after automation was turned on. Choose a target again."


def run_automation(run: Run) -> Cursor:
    collection = run.job.collection
    # The promise was about the text that the model read.
    services.withdraw(collection, _made_here(collection).filter(revision__lt=F("item__revision")))
    automation = services.current(collection)
    if automation is None:
        return {}
    label_ids = present_ids(collection, collection.versions.get(number=automation.quick_version))
    if set(label_ids) != set(collection.offered_labels().values_list("pk", flat=True)):
        _save(run, automation, {"state": Automation.State.PAUSED, "explanation": LABELS_CHANGED})
        return {}
    scored = _score(run, automation)
    if automation.state == Automation.State.WAITING and not scored.get("more"):
        _save(run, automation, certifying.certify(automation, label_ids))
    if automation.state == Automation.State.ACTIVE and (fields := certifying.watch(automation, label_ids)):
        _save(run, automation, fields)
        if automation.state == Automation.State.ACTIVE:
            # Its certificate is about all items, not about those that an earlier model left over.
            services.withdraw(collection, _made_here(collection).filter(pk__lte=automation.tested_until or 0))
        last = 0
        while last := _label_a_batch(run, automation, label_ids, after=last):
            run.report(1, "Labelling")
    return scored


def _made_here(collection: Collection) -> QuerySet[Decision]:
    """Return the automatic labels that did not come in a file."""
    return services.automatic_labels(collection).filter(job=None)


def _score(run: Run, automation: Automation) -> Cursor:
    collection = automation.collection
    pinned = cache(lambda: PinnedModel(automation))
    current = automation.scores.filter(item=OuterRef("pk"), revision=OuterRef("revision"))
    answered = collection.decisions.filter(how=How.BLIND, pk__gt=automation.audits_after).values("item")
    pending = collection.items.filter(
        Q(state=Item.State.OPEN) | Q(decided_by=How.AUTOMATIC) | Q(audit=True, pk__in=answered)
    ).exclude(Exists(current))
    if not pending.exists():
        return {}
    items = for_models(collection, pending).select_related("deep_score")
    return process_in_chunks(run, items, lambda chunk, progress: pinned().answer(chunk, progress))


def _save(run: Run, automation: Automation, fields: dict[str, Any]) -> None:
    """Save the fields, unless the automation was stopped."""
    with writing(automation.collection):
        run.record()
        if fields:
            Automation.objects.filter(pk=automation.pk, state=automation.state).update(**fields)
        automation.refresh_from_db()


def _label_a_batch(run: Run, automation: Automation, label_ids: list[int], *, after: int) -> int:
    """Label some confident items that no person has touched. Return the last one's id, or 0 for none."""
    assert automation.certificate
    confident = open_items(automation.collection, audit=False).filter(
        is_free(),
        ~Exists(Lease.objects.filter(item=OuterRef("pk"), skipped_at__isnull=False)),
        decided_by="",
        pk__gt=after,
        pk__lte=automation.covered_until,
        pinned_score__automation=automation,
        pinned_score__revision=F("revision"),
        pinned_score__confidence__gte=automation.certificate["cut"],
    )
    if automation.collection.by_sentence:
        confident = without_findings(confident)  # Passing fewer can only miss fewer.
    if not (ids := list(confident.order_by("pk").values_list("pk", flat=True)[: services.BATCH])):
        return 0
    with writing(automation.collection) as collection:
        run.record()
        if not collection.automations.filter(pk=automation.pk, state=Automation.State.ACTIVE).exists():
            return 0
        groups = Hierarchy(collection).groups.values()
        # An answer from before a group was made may break it, and is then left to the curators.
        items = [
            item
            for item in confident.filter(pk__in=ids).select_related("pinned_score")
            if not broken_group(groups, item.pinned_score.labels, label_ids)
        ]
        if not items:
            return ids[-1]
        shared = {"collection_id": collection.pk, "how": How.AUTOMATIC, "judged": sorted(label_ids)}
        shared["note"] = _note(automation)
        insert(
            [
                Decision(item_id=item.pk, revision=item.revision, labels=item.pinned_score.labels, **shared)
                for item in items
            ]
        )
        settle(items, decisions_by_item(items), groups)
        note_change(collection)
    return ids[-1]


def _note(automation: Automation) -> str:
    versions = "+".join(map(str, filter(None, (automation.quick_version, automation.deep_version))))
    return f"By model version {versions}, with an accuracy target of {automation.promise:.0%}."
