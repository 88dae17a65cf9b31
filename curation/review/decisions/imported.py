"""Labels that came in a file enter the decision log like any others."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from curation.jobs.models import Job
from curation.library.bulk import insert
from curation.library.label_sets import LabelSet
from curation.library.locking import note_change, requires_writing
from curation.library.models import How, Item
from curation.review.decisions.final_labels import STATE_WITHOUT_LABELS, decisions_by_item, settle
from curation.review.evidence.marks import Mark, marks_in
from curation.review.models import Decision
from curation.review.queue.leases import free_for_reviewers


class ImportedAnswer(NamedTuple):
    labels: list[int]
    judged: list[int]
    complete: bool
    how: str = How.IMPORTED  # Or bulk or automatic, if the file says so.
    reason: str = ""
    note: str = ""
    action: str = Decision.Action.LABEL  # Or what an export's state stands for. Those judge no label.
    exported: bool = False  # It may only repeat what was decided here.
    evidence: Sequence[Mark] = ()

    @property
    def stored(self) -> list[Any]:
        """The answer as an import's event holds it."""
        return [self.labels, LabelSet.of(self.judged).ranges, *self[2:]]

    @classmethod
    def from_stored(cls, stored: Sequence[Any]) -> ImportedAnswer:
        labels, judged, *rest = stored
        answer = cls(labels, LabelSet.from_ranges(judged), *rest)
        return answer._replace(evidence=marks_in(answer.evidence))


LOGGED = tuple(name for name in ImportedAnswer._fields if name != "exported")


@requires_writing
def record_imported_labels(job: Job, verdicts: Sequence[tuple[Item, ImportedAnswer]]) -> set[int]:
    """Log the verdicts that no file has given yet. Return the ids of the items to which they are news."""
    standing = decisions_by_item(item for item, _ in verdicts)
    news = []
    outdated = []
    changed = {}
    relabelled = set()
    for item, verdict in verdicts:
        earlier = standing[item.pk]
        if _adds_nothing(item, earlier, verdict):
            continue
        if not _repeats(item, verdict) or _explains_anew(item, earlier, verdict):
            relabelled.add(item.pk)
        for decision in [decision for decision in earlier if _gives_way(decision, verdict)]:
            earlier.remove(decision)
            outdated.append(decision)
        decision = Decision(
            collection_id=job.collection_id,
            item_id=item.pk,
            job_id=job.pk,
            revision=item.revision,
            **{name: getattr(verdict, name) for name in LOGGED},
        )
        news.append(decision)
        earlier.append(decision)
        changed[item.pk] = item
    if news:
        insert(news)
        take_back(outdated, changed, job)
        undisputed = [item for item in changed.values() if item.state != Item.State.DISPUTED]
        settle(changed.values(), standing)
        free_for_reviewers(undisputed)
        note_change(job.collection)
    return relabelled


@requires_writing
def take_back(decisions: Sequence[Decision], items: dict[int, Item], job: Job | None = None) -> None:
    """Log an undo of each decision, which no person made. The caller settles the items."""
    insert(
        [
            Decision(
                collection_id=items[decision.item_id].collection_id,
                item_id=decision.item_id,
                job=job,
                action=Decision.Action.UNDO,
                how=decision.how,
                undoes_id=decision.pk,
                complete=False,
                revision=items[decision.item_id].revision,
            )
            for decision in decisions
        ]
    )


def agrees(known: Item | Decision, verdict: ImportedAnswer) -> bool:
    if state := STATE_WITHOUT_LABELS.get(verdict.action):
        return known.state == state if isinstance(known, Item) else known.action == verdict.action
    applying = {label for label in known.labels if label in verdict.judged}
    return applying == set(verdict.labels) and _covers(known.judged, verdict.judged)


def _covers(judged: Sequence[int], others: Sequence[int]) -> bool:
    return judged is others or LabelSet.of(others).members <= LabelSet.of(judged).members


def _repeats(item: Item, verdict: ImportedAnswer) -> bool:
    finishes = verdict.complete and item.state == Item.State.OPEN
    confirms_the_model = item.decided_by == How.AUTOMATIC and verdict.how != How.AUTOMATIC
    return agrees(item, verdict) and not (finishes or confirms_the_model)


def _explains_anew(item: Item, earlier: list[Decision], verdict: ImportedAnswer) -> bool:
    """Say whether it gives another reason, note or evidence for an article that only files have decided."""
    if item.field or not earlier or any(decision.how != verdict.how for decision in earlier):
        return False
    last = earlier[-1]
    if verdict.reason not in ("", last.reason):
        return True
    # An export joins what several files said, of a merged article's copies too.
    heard = earlier if verdict.exported else [last]
    if verdict.note not in ("", last.note) and verdict.note != "\n".join(_notes_by_copy(heard)):
        return True
    given = _quotes(verdict.evidence)
    known = _quotes(mark for decision in heard for mark in marks_in(decision.evidence))
    return bool(given) and not (given <= known if verdict.exported else given == known)


def _notes_by_copy(decisions: list[Decision]) -> Iterable[str]:
    return dict.fromkeys({each.side: each.note for each in decisions if each.note}.values())


def _quotes(marks: Iterable[Mark]) -> set[tuple[int, str, str]]:
    return {(mark.label, mark.text, mark.status) for mark in marks}


def _adds_nothing(item: Item, earlier: list[Decision], verdict: ImportedAnswer) -> bool:
    if not earlier:
        return False
    alike = [decision for decision in earlier if decision.how == verdict.how]
    if any(decision.user_id for decision in alike):  # As the newer of equals, it would override a curator.
        return True
    if (verdict.complete and item.state == Item.State.OPEN) or _explains_anew(item, earlier, verdict):
        return False
    # Any other decision may yet be taken back, and the file's word must then be there.
    if (verdict.exported or len(alike) == len(earlier)) and _repeats(item, verdict):
        return True
    # Each copy of a merged article has its own last file, until one comes for them both.
    last = list({decision.side: decision for decision in alike}.values())
    return any(agrees(decision, verdict) for decision in (last if alike and alike[-1].side else alike[-1:]))


def _gives_way(decision: Decision, verdict: ImportedAnswer) -> bool:
    """Say whether the verdict replaces bulk labels from an earlier file, which would otherwise outrank it."""
    from_a_file = decision.how == How.BULK and decision.user_id is None and decision.pk is not None
    return from_a_file and verdict.how == How.IMPORTED and _covers(verdict.judged, decision.judged)
