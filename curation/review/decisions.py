"""Writes to the decision log."""

from collections.abc import Sequence

from django.utils import timezone

from classifiers.cuts import NON_COMPLIANT
from curation.accounts.models import User
from curation.library.access import has_role
from curation.library.bulk import insert
from curation.library.documents import refuse_if_superseded
from curation.library.locking import note_change, writing
from curation.library.models import Collection, How, Item, Role
from curation.library.services import LabelIndex
from curation.review.final_labels import decisions_by_item, settle, standing_decisions
from curation.review.leases import hold, is_held_by_another, labelled_by_others, release
from curation.review.models import Decision, Lease, Pick
from curation.review.queue import find_item
from curation.web.errors import Conflict, Refused

ONE_VERDICT = "A sentence is either compliant or non-compliant: give one of the two."


def decide(
    collection: Collection,
    user: User,
    *,
    item: int,
    labels: Sequence[str],
    judged: Sequence[str] | None = None,
    reason: str = "",
    note: str = "",
    key: str | None = None,
) -> Decision:
    """Records that, of the judged labels (by default all), exactly these apply."""
    with writing(collection):
        if earlier := _submitted_before(collection, user, Decision.Action.LABEL, item, key):
            return earlier
        index = LabelIndex(collection)
        (decision,) = _from_leases([find_item(collection, item)], user)
        decision.labels, decision.reason, decision.note, decision.key = index.ids(labels), reason, note, key
        judges_all = judged is None or collection.is_compliance
        decision.judged = sorted(index.names) if judges_all else index.ids([*(judged or ()), *labels])
        if not decision.judged:
            raise Refused("A decision judges at least one label.", field="judged")
        if collection.is_compliance and len(decision.labels) != 1:
            raise Refused(ONE_VERDICT, field="labels")
        if reason and [index.names[label] for label in decision.labels] != [NON_COMPLIANT]:
            raise Refused("Only a non-compliant sentence has a reason.", field="reason")
        decision.complete = len(decision.judged) == len(index.names)
        _append([decision], user)
        return decision


def decide_in_bulk(items: Sequence[Item], user: User, *, labels: Sequence[str]) -> list[Decision]:
    """One answer for items that were not looked at one by one. The caller holds `writing`."""
    if any(item.audit for item in items):
        raise Refused("Audit items measure the models, so each needs a decision of its own.")
    if not items:
        return []
    index, decisions = LabelIndex(items[0].collection), _from_leases(items, user)
    for decision in decisions:
        decision.how, decision.labels, decision.judged = How.BULK, index.ids(labels), sorted(index.names)
        decision.seconds = decision.seconds and decision.seconds / len(decisions)
    _append(decisions, user)
    return decisions


def skip(collection: Collection, user: User, *, item: int, key: str | None = None) -> Decision:
    """Leaves the item to the other curators."""
    with writing(collection):
        earlier = _submitted_before(collection, user, Decision.Action.SKIP, item, key)
        return earlier or skip_all([find_item(collection, item)], user, key)[0]


def skip_all(items: Sequence[Item], user: User, key: str | None = None) -> list[Decision]:
    """The caller holds `writing`."""
    decisions = _from_leases(items, user)
    if Lease.objects.filter(item__in=items, user=user).update(skipped_at=timezone.now()) < len(items):
        raise Refused("Only an item that you were served can be skipped.", field="item")
    for decision in decisions:
        decision.action, decision.complete = Decision.Action.SKIP, False
    decisions[0].key = key
    _append(decisions, user)
    return decisions


def undo(collection: Collection, user: User, decision_id: int) -> tuple[Lease, Decision]:
    """Takes back one's own decision or skip, and holds its item again."""
    with writing(collection) as collection:
        (decision,) = undo_all(collection, user, [decision_id])
        return hold(find_item(collection, decision.item_id), user), decision


def undo_all(collection: Collection, user: User, ids: Sequence[int]) -> list[Decision]:
    """A repeat changes nothing. The caller holds `writing`."""
    own = collection.decisions.filter(user=user, pk__in=ids).exclude(action=Decision.Action.UNDO)
    taken_back = list(own.select_related("undone_by"))
    if len(taken_back) < len(set(ids)):
        raise Refused("You can undo only a decision or a skip of your own.")
    items = collection.items.in_bulk([decision.item_id for decision in taken_back])
    for decision in taken_back:
        if is_held_by_another(items[decision.item_id], user):
            raise Conflict("Someone else is reviewing that item just now.")
        item = items[decision.item_id]
        if (
            decision.action == Decision.Action.SKIP
            and item.state != Item.State.OPEN
            and item.decisions.filter(pk__gt=decision.pk, action=Decision.Action.LABEL).exists()
        ):
            raise Conflict("The item that you skipped has been decided since.")
    if standing := [decision for decision in taken_back if not hasattr(decision, "undone_by")]:
        undoings = _from_leases([items[decision.item_id] for decision in standing], user)
        for undoing, decision in zip(undoings, standing, strict=True):
            undoing.action, undoing.undoes, undoing.complete = Decision.Action.UNDO, decision, False
            undoing.shown = undoing.seconds = None
        _append(undoings, user)
    return taken_back


def _submitted_before(
    collection: Collection, user: User, action: Decision.Action, item_id: int, key: str | None
) -> Decision | None:
    earlier = collection.decisions.filter(user=user, key=key).first() if key else None
    if earlier and (earlier.action, earlier.item_id) != (action, item_id):
        raise Conflict(f"This key was already used to {earlier.action} item {earlier.item_id}.", field="key")
    return earlier


def _from_leases(items: Sequence[Item], user: User) -> list[Decision]:
    """The server, not the client, says how each decision was made and what was on the screen."""
    for sentence in {item.article_id: item for item in items if item.field}.values():
        refuse_if_superseded(sentence.article)
    leases = {lease.item_id: lease for lease in Lease.objects.filter(item__in=items, user=user)}
    by_others = labelled_by_others(items, user)
    decisions = [_from_lease(item, user, leases.get(item.pk), item.pk in by_others) for item in items]
    # Since their first answer, they may have seen what the models make of it.
    decided = [item for item in items if item.state != Item.State.OPEN]
    again = set(standing_decisions().filter(item__in=decided, user=user).values_list("item", flat=True))
    for decision in decisions:
        if decision.how == How.BLIND and decision.item_id in again:
            decision.how = How.ASSISTED
    return decisions


def _from_lease(item: Item, user: User, lease: Lease | None, by_others: bool) -> Decision:
    decision = Decision(collection=item.collection, item=item, user=user)
    if lease is None:
        if is_held_by_another(item, user):
            raise Conflict("Someone else is reviewing this item just now.", field="item")
        # Without a lease nobody knows what they saw, except that an audit item has no suggestion.
        decision.how = How.BLIND if item.audit and not by_others else How.ASSISTED
        decision.revision, decision.pick = item.revision, Pick.CHOSEN
    else:
        helped = lease.helped or (lease.skipped_at and by_others)
        overrules = lease.adjudicating and has_role(user, item.collection, Role.REVIEWER)
        decision.how = How.ADJUDICATED if overrules else How.ASSISTED if helped else How.BLIND
        decision.revision, decision.pick, decision.shown = lease.revision, lease.pick, lease.shown
        decision.seconds = (timezone.now() - lease.served_at).total_seconds()
    return decision


def _append(decisions: Sequence[Decision], user: User) -> None:
    items = [decision.item for decision in decisions]
    insert(decisions)
    release(items, user)
    if decisions[0].action != Decision.Action.SKIP:
        settle(items, decisions_by_item(items))
    if decisions[0].action != Decision.Action.SKIP or items[0].audit:  # A skipped audit counts too.
        note_change(decisions[0].collection)
