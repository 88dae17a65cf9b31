"""Writes to the decision log."""

from collections.abc import Container, Iterable, Mapping, Sequence

from django.utils import timezone

from curation.accounts.models import User
from curation.jobs.models import Job
from curation.library.label_sets import LabelSet
from curation.library.labels.schemes import comparable
from curation.library.locking import requires_writing, writing
from curation.library.models import Collection, How, Item
from curation.library.services import LabelIndex
from curation.review.blindness import labels_seen, note_what_was_seen
from curation.review.decisions.entries import Entries
from curation.review.decisions.groups import also_judging, checked_against_groups, ruled_out
from curation.review.evidence.marking import GivenEvidence, marks_for
from curation.review.evidence.requirement import (
    NO_EVIDENCE_HERE,
    check_required_evidence,
    refuse_if_evidence_required,
    takes_evidence,
)
from curation.review.models import Decision, Lease
from curation.review.queue.leases import hold, is_held_by_another
from curation.review.queue.overlap import curators_wanted
from curation.review.queue.serving import find_item
from curation.web.api import MAX_ID
from curation.web.errors import Conflict, Refused


def decide(
    collection: Collection,
    user: User,
    *,
    item: int,
    action: str = Decision.Action.LABEL,
    labels: Sequence[str] = (),
    judged: Sequence[str] | None = None,
    reason: str = "",
    note: str = "",
    evidence: GivenEvidence | None = None,
    key: str | None = None,
    first: bool = False,
) -> Decision:
    """Records that, of the judged labels (by default all), exactly these apply.

    A label that came after the item was served stays unknown, and does not keep the item open. A retired one
    is left out unless the item has it. Someone who is unsure judges nothing, and their labels are only a
    leaning for the reviewer to read.
    """
    with writing(collection) as collection:
        if earlier := _submitted_before(collection, user, action, item, key):
            return earlier
        index = LabelIndex(collection)
        entries = Entries([find_item(collection, item)], user)
        if first and any(each.user_id == user.pk and each.how != How.BULK for each in entries.standing[item]):
            raise Conflict("You have answered this item already.", field="first")
        (decision,) = entries.decisions
        decision.action = action
        decision.note = note
        decision.key = key
        ticked = index.ids(labels)
        if lease := entries.leases.get(item):
            index.refuse_names_taken_since(ticked, lease.served_at)
        known = labels_seen(decision.item, entries.standing[item], user, lease)
        decision.labels = index.allowed(ticked, known)
        decision.complete = False
        if action == Decision.Action.LABEL:
            asked = entries.labels_asked(decision.item, index.offered)
            judges_all = judged is None or collection.task.binary
            considered = asked | (known - index.offered) if judges_all else set(index.ids(judged or ()))
            _judge(decision, considered.difference(ticked), asked)
            decision.judged = checked_against_groups(
                entries.groups,
                index.names,
                decision.labels,
                decision.judged,
                had=known,
                complete=decision.complete,
            )
            decision.complete = asked <= decision.judged.members
        elif action == Decision.Action.OUT_OF_SCOPE and not collection.task.allows_out_of_scope:
            raise Refused(collection.task.answer_rule, field="action")
        elif action == Decision.Action.OUT_OF_SCOPE and labels:
            raise Refused("An article that is out of scope has no labels.", field="labels")
        elif action == Decision.Action.UNSURE and decision.how == How.ADJUDICATED:
            raise Refused(
                "It is with the reviewers already. Skip it, to leave it to another.", field="action"
            )
        decision.label_names = [index.names[label] for label in decision.labels]
        decision.reason = checked_reason(collection, reason, decision.label_names, kept=decision.item.reason)
        if evidence and not takes_evidence(collection):
            raise Refused(NO_EVIDENCE_HERE, field="evidence")
        if (evidence or decision.labels) and takes_evidence(collection):
            readable = entries.readable(decision.item)
            decision.evidence = marks_for(decision, evidence or {}, index, lease, readable)
            if action == Decision.Action.LABEL:
                check_required_evidence(decision, readable, index)
        return entries.append()[0]


def checked_reason(collection: Collection, reason: str, labels: Sequence[str], *, kept: str = "") -> str:
    """Return an answer's reason as it is stored. One that is no longer on offer stays only if `kept`."""
    if not reason:
        return ""
    label = collection.task.label_with_reason
    if not label:
        raise Refused("Decisions in this collection have no reason. Write a note instead.", field="reason")
    if [comparable(name) for name in labels] != [label]:
        raise Refused(f"Only the answer “{label}” has a reason.", field="reason")
    allowed = {comparable(name): name for name in (kept, *collection.reason_titles) if name}
    if comparable(reason) not in allowed:
        choices = "; ".join(collection.reason_titles) or "it has none yet"
        raise Refused(f"“{reason}” is not one of this collection's reasons: {choices}.", field="reason")
    return allowed[comparable(reason)]


def _judge(decision: Decision, considered: Iterable[int], asked: frozenset[int]) -> None:
    decision.judged = LabelSet.of({*considered, *decision.labels})
    decision.complete = asked <= decision.judged.members
    if not decision.judged:
        raise Refused("A decision judges at least one label.", field="judged")
    task = decision.collection.task
    if not task.is_valid_answer(decision.labels):
        raise Refused(task.answer_rule, field="labels")


def needs_own_decision(item: Item) -> bool:
    """Say whether the item measures the models or the curators, and so must not be labelled in bulk."""
    if item.state == Item.State.OPEN and curators_wanted(item.collection, item) > 1:
        return True
    return item.audit or item.state == Item.State.AWAITING


@requires_writing
def decide_in_bulk(
    items: Sequence[Item],
    user: User,
    *,
    labels: Sequence[str],
    judged: Sequence[str] | None = None,
    reason: str = "",
    but: Container[int] = (),
    keys: Mapping[int, str] | None = None,
    notes: Mapping[int, str] | None = None,
    job: Job | None = None,
) -> list[Decision]:
    """Record one answer for items that were not looked at one by one.

    None of the labels applies to the items in `but`. With a job, nobody was shown anything.
    `reason` is one that `checked_reason` has returned.
    """
    if any(needs_own_decision(item) for item in items):
        raise Refused("Audit items, and items for several curators, each need a decision of their own.")
    if not items:
        return []
    if labels:
        refuse_if_evidence_required(items[0].collection, "in bulk")
    entries = Entries(items, user, job)
    answer = Decision(collection=items[0].collection)
    index = LabelIndex(answer.collection)
    answer.labels = index.ids_to_add(labels)
    _judge(answer, index.offered if judged is None else index.ids(judged), index.offered)
    for decision in entries.decisions:
        decision.how = How.BULK
        # Complete only by itself, since the decisions that judged the other labels may yet be undone.
        decision.complete = answer.complete
        decision.labels = [] if decision.item_id in but else answer.labels
        had = decision.item.labels
        # Judging all takes a retired label off too.
        more = set(had) if judged is None else ruled_out(entries.groups, decision.labels, had)
        decision.judged = also_judging(answer.judged, more)
        decision.reason = reason if decision.labels else ""
        decision.seconds = decision.seconds and decision.seconds / len(items)
        decision.key = keys[decision.item_id] if keys else None
        decision.note = (notes or {}).get(decision.item_id, "")
    return entries.append()


def skip(
    collection: Collection, user: User, *, item: int, key: str | None = None, note: str = ""
) -> Decision:
    """Leaves the item to the other curators."""
    with writing(collection):
        earlier = _submitted_before(collection, user, Decision.Action.SKIP, item, key)
        return earlier or skip_all([find_item(collection, item)], user, key, {item: note})[0]


@requires_writing
def skip_all(
    items: Sequence[Item], user: User, key: str | None = None, notes: Mapping[int, str] | None = None
) -> list[Decision]:
    entries = Entries(items, user)
    if Lease.objects.filter(item__in=items, user=user).update(skipped_at=timezone.now()) < len(items):
        raise Refused("Only an item that you were served can be skipped.", field="item")
    for decision in entries.decisions:
        decision.action = Decision.Action.SKIP
        decision.complete = False
        decision.note = (notes or {}).get(decision.item_id, "")
    entries.decisions[0].key = key
    return entries.append()


def undo(collection: Collection, user: User, decision_id: int) -> tuple[Lease, Decision]:
    """Takes back one's own decision or skip, and holds its item again."""
    with writing(collection) as collection:
        (decision,) = undo_all(collection, user, [decision_id])
        return hold(find_item(collection, decision.item_id), user), decision


@requires_writing
def undo_all(collection: Collection, user: User, ids: Sequence[int]) -> list[Decision]:
    """Take back one's own decisions or skips, and return them. A repeat changes nothing."""
    storable = [pk for pk in ids if pk <= MAX_ID]  # An address may hold a number that SQLite cannot.
    own = collection.decisions.filter(user=user, pk__in=storable).exclude(action=Decision.Action.UNDO)
    taken_back = list(own.select_related("undone_by"))
    if len(taken_back) < len(set(ids)):
        raise Refused("You can undo only a decision or a skip of your own.")
    items = collection.items.in_bulk([decision.item_id for decision in taken_back])
    for decision in taken_back:
        _check_undoable(decision, items[decision.item_id], user)
    if standing := [decision for decision in taken_back if not hasattr(decision, "undone_by")]:
        entries = Entries([items[decision.item_id] for decision in standing], user)
        for undoing, decision in zip(entries.decisions, standing, strict=True):
            undoing.action = Decision.Action.UNDO
            undoing.undoes = decision
            undoing.complete = False
            undoing.shown = undoing.seconds = undoing.outdated_text = None
        note_what_was_seen(entries.items, entries.standing, user, standing)
        entries.append()
    return taken_back


def _check_undoable(decision: Decision, item: Item, user: User) -> None:
    if is_held_by_another(item, user) and item.state != Item.State.AWAITING:
        raise Conflict("Someone else is reviewing that item just now.")
    if (
        decision.action == Decision.Action.SKIP
        and item.state not in Item.SEALED
        and item.decisions.filter(pk__gt=decision.pk, action__in=Decision.ANSWERS).exists()
    ):
        raise Conflict("The item that you skipped has been decided since.")


def _submitted_before(
    collection: Collection, user: User, action: str, item_id: int, key: str | None
) -> Decision | None:
    earlier = collection.decisions.filter(user=user, key=key).first() if key else None
    if earlier and (earlier.action, earlier.item_id) != (action, item_id):
        raise Conflict(
            f"This key was already used for item {earlier.item_id} ({earlier.action}).", field="key"
        )
    return earlier
