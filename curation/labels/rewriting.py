"""The job that merges two labels, a batch at a time, while curators carry on.

The source is retired by now, and stays until nothing holds its id. So a job that stops halfway leaves every
item readable, and can simply be run again.
"""

import time
from array import array
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from curation.exchange.models import ImportEvent
from curation.jobs.models import Job, JobKind
from curation.jobs.running import Run
from curation.labels.editing import follow_names
from curation.labels.folding import Fold
from curation.labels.places import hand_over_place
from curation.learning.models import OutsideScore, WithheldSuggestion
from curation.learning.outside.sources import merge_label_scores
from curation.library.bulk import upsert
from curation.library.locking import note_change, writing
from curation.library.models import Collection, Item
from curation.library.search.json_lookups import Lists
from curation.review.decisions.final_labels import settle, standing_decisions
from curation.review.decisions.imported import ImportedAnswer
from curation.review.evidence.marks import marks_in
from curation.review.models import Decision, Lease, Suggestion

BATCH = 100
# Those under way may not know that the source is retired.
WRITERS = (JobKind.IMPORT, JobKind.UNDO, JobKind.UPDATE, JobKind.AUTOMATE)
PATIENCE = 1  # Seconds between looks at them.


def run_merge(run: Run) -> dict[str, Any]:
    collection = run.job.collection
    fold = Fold(**run.job.params)
    if not collection.labels.filter(pk=fold.source).exists():  # An earlier attempt got to the end.
        return {}
    wait_for_writers(run)
    # A lease copies a suggestion, and a decision a lease or an import event. In this order, the source's id
    # cannot come back to a table that has been swept.
    suggestions = Suggestion.objects.filter(Lists("labels", fold.source), item__collection=collection)
    _sweep(run, suggestions, partial(_suggestions, fold), 0, 0.04)
    withheld = WithheldSuggestion.objects.filter(Lists("labels", fold.source), item__collection=collection)
    _sweep(run, withheld, partial(_withheld, fold), 0.04, 0.05)
    outside = OutsideScore.objects.filter(source__collection=collection)
    _sweep(run, outside, partial(merge_label_scores, fold.source, fold.target), 0.05, 0.05)
    _sweep(run, Lease.objects.filter(item__collection=collection), partial(_leases, fold), 0.05, 0.15)
    events = ImportEvent.objects.filter(job__collection=collection, verdict__isnull=False)
    _sweep(run, events, partial(_events, fold), 0.15, 0.25)
    _sweep(run, collection.decisions.all(), partial(_decisions, fold, collection), 0.25, 1)
    with writing(collection) as collection:
        run.record()
        _finish(collection, fold)
    return {}


def wait_for_writers(run: Run) -> None:
    """Wait for the jobs that are writing labels' ids now, which may not know of a change to the labels."""
    writers = run.job.collection.jobs.filter(kind__in=WRITERS, state=Job.State.RUNNING).exclude(pk=run.job.pk)
    for pk in list(writers.values_list("pk", flat=True)):
        while writer := writers.filter(pk=pk).first():
            run.report(0, f"Waiting for: {writer.title}")
            time.sleep(PATIENCE)


def _sweep(
    run: Run, rows: QuerySet[Any], rewrite: Callable[[list[int]], None], start: float, stop: float
) -> None:
    ids = array("q", rows.order_by("pk").values_list("pk", flat=True).iterator())
    report = run.stage(start, stop)
    for first in range(0, len(ids), BATCH):
        report(first / len(ids), "Merging")
        with writing(run.job.collection):
            started = time.monotonic()
            run.record()
            rewrite(ids[first : first + BATCH].tolist())
        time.sleep(time.monotonic() - started)  # SQLite has no queue for its lock, so leave it free.


def _suggestions(fold: Fold, ids: list[int]) -> None:
    """Suggest the target where the source was suggested, until the next update replaces these."""
    suggestions = list(Suggestion.objects.filter(pk__in=ids))
    for suggestion in suggestions:
        vars(suggestion).update(fold.suggested(suggestion.labels, suggestion.scores))
    upsert(suggestions)


def _withheld(fold: Fold, ids: list[int]) -> None:
    rows = WithheldSuggestion.objects.filter(pk__in=ids).values_list("pk", "labels")
    upsert([WithheldSuggestion(item_id=pk, labels=fold.ids(labels)) for pk, labels in rows])


def _leases(fold: Fold, ids: list[int]) -> None:
    changed = []
    for lease in Lease.objects.filter(pk__in=ids):
        folded = fold.shown(lease.shown), fold.marks(marks_in(lease.proposed))
        if folded != (lease.shown, marks_in(lease.proposed)):
            lease.shown, lease.proposed = folded
            changed.append(lease)
    upsert(changed)


def _events(fold: Fold, ids: list[int]) -> None:
    """Rewrite the imports' verdicts, which undoing another import replays."""
    events = list(ImportEvent.objects.filter(pk__in=ids))
    for event in events:
        answer = ImportedAnswer.from_stored(event.verdict or [])
        labels, judged = fold.verdict(answer.labels, answer.judged)
        event.verdict = answer._replace(
            labels=labels, judged=judged, evidence=fold.marks(answer.evidence)
        ).stored
    upsert(events)


def _decisions(fold: Fold, collection: Collection, ids: list[int]) -> None:
    """Rewrite each item's decisions together, so that it is never settled on a mix of old and new."""
    of_these = Item.objects.filter(pk__in=Decision.objects.filter(pk__in=ids).values("item"))
    items = of_these.in_bulk()
    stands = set(standing_decisions().filter(item__in=items).values_list("pk", flat=True))
    names = collection.label_names()
    logs, standing = defaultdict(list), defaultdict(list)
    for decision in Decision.objects.filter(item__in=items).order_by("pk"):
        logs[decision.item_id].append(decision)
        if decision.pk in stands:
            standing[decision.item_id].append(decision)
    changed = [
        each for pk, log in logs.items() for each in fold.decisions(items[pk], log, standing[pk], names)
    ]
    upsert(changed)
    settle([items[pk] for pk in {decision.item_id for decision in changed}], standing)


def _finish(collection: Collection, fold: Fold) -> None:
    source, target = collection.labels.get(pk=fold.source), collection.labels.get(pk=fold.target)
    target.merged_names += [*source.merged_names, *source.former_names, source.name]
    target.merged_at = target.names_left_at = timezone.now()
    hand_over_place(source, target)
    target.save()
    source.delete()
    collection.doubts.all().delete()  # The next update finds them again.
    follow_names(collection, {source.name: target.name})
    note_change(collection)
