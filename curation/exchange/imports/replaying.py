"""Logging files' labels after the fact.

Labels that only repeat what an article has are not logged, though their import event keeps them. When what
they repeated goes, with an import or a merge that is undone, they take its place.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import dropwhile

from curation.exchange.models import ImportEvent
from curation.jobs.models import Job
from curation.library.locking import requires_writing
from curation.library.models import Item
from curation.library.storing import text_of
from curation.review.decisions.final_labels import answers_not_undone
from curation.review.decisions.imported import ImportedAnswer, record_imported_labels
from curation.review.decisions.replaced_text import follow_text
from curation.review.models import Decision


@requires_writing
def replay_labels(histories: Sequence[tuple[Item, Sequence[ImportEvent]]]) -> None:
    """Log each item's first import event that is not in the log, and those after it again.

    Takes items with their events, oldest first.
    """
    imported = answers_not_undone().filter(user=None, item__in=[item for item, _ in histories])
    logged = set(imported.values_list("item__article", "job"))
    by_job = defaultdict(list)
    for item, events in histories:
        labelled = [event for event in events if event.verdict]
        for event in dropwhile(lambda event: (event.article_id, event.job_id) in logged, labelled):
            text = _text_at(event, events, item)
            by_job[event.job_id].append((item, ImportedAnswer.from_stored(event.verdict or ()), text))
    for job in Job.objects.filter(pk__in=by_job).order_by("pk"):
        record_imported_labels(job, [(item, verdict) for item, verdict, _ in by_job[job.pk]])
        changes = [(item, text) for item, _, text in by_job[job.pk] if text != text_of(item.article)]
        follow_text(changes, stays=partial(_is_not_from, job))


def _is_not_from(job: Job, decision: Decision) -> bool:
    return decision.job_id != job.pk


def _text_at(event: ImportEvent, events: Sequence[ImportEvent], item: Item) -> dict[str, str]:
    """Return the text that an event labelled, which a later import may have replaced."""
    later = [other for other in reversed(events) if other.pk > event.pk]
    return text_of(item.article, {field: old for other in later for field, old in other.before.items()})
