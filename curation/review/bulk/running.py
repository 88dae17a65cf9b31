"""The jobs that carry out a batch and undo it, in steps short enough that no curator waits."""

from array import array
from typing import Any

from curation.jobs.running import JobFailed, Run
from curation.library.locking import note_change, writing
from curation.library.models import Item
from curation.library.selectors import with_articles
from curation.review.bulk.batches import checked_labels, with_exemptions_from
from curation.review.decisions.final_labels import answers_not_undone, decisions_by_item, settle
from curation.review.decisions.imported import take_back
from curation.review.decisions.recording import decide_in_bulk
from curation.review.models import Batch
from curation.web.errors import Refused

STEP = 250


def run_batch(run: Run) -> dict[str, Any]:
    batch = Batch.objects.select_related("collection", "created_by").get(job=run.job)
    ids = array("q", bytes(batch.item_ids))
    result = {"reached": 0, "labelled": 0} | run.job.result  # An earlier attempt may have got some way.
    for start in range(result["reached"], len(ids), STEP):
        step = ids[start : start + STEP].tolist()
        with writing(batch.collection) as batch.collection:
            counts = {"reached": len(step), **_label(batch, step)}
            result = {name: result.get(name, 0) + count for name, count in counts.items()}
            run.record(result=result, progress=result["reached"] / len(ids))
    return result


def _label(batch: Batch, ids: list[int]) -> dict[str, int]:
    """Labels and counts these items, but for those that were taken or answered since the batch was made."""
    items = batch.collection.items.filter(pk__in=ids)
    items = with_articles(batch.collection, items) if batch.collection.by_sentence else items
    try:
        checked_labels(batch.collection, batch.action, batch.labels)
        reached = [item for item in with_exemptions_from(batch, items) if not item.exemption]
        labels_before = [item.labels for item in reached]
        decide_in_bulk(
            reached,
            batch.created_by,
            labels=[] if batch.action == Batch.Action.REMOVE else batch.labels,
            judged=None if batch.action == Batch.Action.SET else batch.labels,
            reason=batch.reason,
            notes={item.pk: batch.note for item in reached},
            job=batch.job,
        )
    except Refused as refusal:  # Its label has been retired, or the groups have changed.
        raise JobFailed(str(refusal)) from None
    counts = {"labelled": len(reached)}
    lost = sum(
        not set(before) <= set(item.labels) for item, before in zip(reached, labels_before, strict=True)
    )
    if batch.action == Batch.Action.REMOVE:
        counts["removed"] = lost
    elif batch.action == Batch.Action.ADD and lost:
        counts["replaced"] = lost
    return counts


def run_undo(run: Run) -> dict[str, Any]:
    collection = run.job.collection
    batch = Batch.objects.defer("item_ids").get(job=run.job.undoes)
    # Those on text that has been replaced too, since they would stand again if it came back.
    made = answers_not_undone().filter(job=batch.job).only("item", "how")
    undone = run.job.result.get("undone", 0)
    last = 0
    while True:
        with writing(collection):
            if not (decisions := list(made.filter(pk__gt=last)[:STEP])):
                return {"undone": undone}
            items = Item.objects.in_bulk([decision.item_id for decision in decisions])
            take_back(decisions, items, run.job)
            settle(items.values(), decisions_by_item(items.values()))
            note_change(collection)
            undone += len(decisions)
            last = decisions[-1].pk
            run.record(result={"undone": undone}, progress=undone / batch.count)
