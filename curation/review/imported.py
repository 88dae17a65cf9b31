"""Labels that came in a file enter the decision log like any others."""

from collections.abc import Sequence
from typing import NamedTuple

from curation.jobs.models import Job
from curation.library.bulk import insert
from curation.library.locking import note_change
from curation.library.models import How, Item
from curation.review.final_labels import decisions_by_item, settle
from curation.review.models import Decision


class Verdict(NamedTuple):
    labels: list[int]
    judged: list[int]
    complete: bool


def record_imported_labels(job: Job, verdicts: Sequence[tuple[Item, Verdict]]) -> set[int]:
    """Logs those that say something new, and returns their items' ids. The caller holds `writing`."""
    standing = decisions_by_item(item for item, _ in verdicts)
    news, changed = [], {}
    for item, verdict in verdicts:
        imported = [decision for decision in standing[item.pk] if decision.how == How.IMPORTED]
        if not (_says_as_much(item, verdict) or (imported and _says_as_much(imported[-1], verdict))):
            decision = Decision(
                collection_id=job.collection_id,
                item_id=item.pk,
                job_id=job.pk,
                how=How.IMPORTED,
                revision=item.revision,
                **verdict._asdict(),
            )
            news.append(decision)
            standing[item.pk].append(decision)
            changed[item.pk] = item
    if news:
        insert(news)
        settle(changed.values(), standing)
        note_change(job.collection)
    return set(changed)


def _says_as_much(known: Item | Decision, verdict: Verdict) -> bool:
    judged = set(verdict.judged)
    return judged <= set(known.judged) and judged.intersection(known.labels) == set(verdict.labels)
