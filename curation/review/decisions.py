"""Writes to the decision log."""

from collections.abc import Sequence

from django.utils import timezone

from curation.accounts.models import User
from curation.library.access import has_role
from curation.library.locking import note_change, writing
from curation.library.models import Collection, How, Item, Role
from curation.library.services import LabelIndex
from curation.review.final_labels import decisions_by_item, settle
from curation.review.models import Decision, Lease, Pick
from curation.review.queue import find_item, hold, is_held_by_another, shows_others_labels
from curation.web.errors import Conflict, Refused


def decide(
    collection: Collection,
    user: User,
    *,
    item: int,
    labels: Sequence[str],
    judged: Sequence[str] | None = None,
    key: str | None = None,
) -> Decision:
    """Records that, of the judged labels (by default all), exactly these apply."""
    with writing(collection):
        if earlier := _submitted_before(collection, user, Decision.Action.LABEL, item, key):
            return earlier
        index = LabelIndex(collection)
        decision = _from_lease(find_item(collection, item), user, key)
        decision.labels = index.ids(labels)
        decision.judged = sorted(index.names) if judged is None else index.ids([*judged, *labels])
        if not decision.judged:
            raise Refused("A decision judges at least one label.", field="judged")
        decision.complete = len(decision.judged) == len(index.names)
        _append(decision)
        return decision


def skip(collection: Collection, user: User, *, item: int, key: str | None = None) -> Decision:
    """Leaves the item to the other curators."""
    with writing(collection):
        if earlier := _submitted_before(collection, user, Decision.Action.SKIP, item, key):
            return earlier
        decision = _from_lease(find_item(collection, item), user, key)
        if not Lease.objects.filter(item=item, user=user).update(skipped_at=timezone.now()):
            raise Refused("Only an item that you were served can be skipped.", field="item")
        decision.action, decision.complete = Decision.Action.SKIP, False
        _append(decision)
        return decision


def undo(collection: Collection, user: User, decision_id: int) -> tuple[Lease, Decision]:
    """Takes back one's own decision or skip, and holds its item again. A repeat changes nothing."""
    with writing(collection) as collection:
        own = collection.decisions.filter(user=user).exclude(action=Decision.Action.UNDO)
        decision = own.filter(pk=decision_id).first()
        if decision is None:
            raise Refused("You can undo only a decision or a skip of your own.")
        item = find_item(collection, decision.item_id)
        if is_held_by_another(item, user):
            raise Conflict("Someone else is reviewing that item just now.")
        if decision.action == Decision.Action.SKIP and item.state != Item.State.OPEN:
            raise Conflict("The item that you skipped has been decided since.")
        if not Decision.objects.filter(undoes=decision).exists():
            undoing = _from_lease(item, user, key=None)
            undoing.action, undoing.undoes, undoing.complete = Decision.Action.UNDO, decision, False
            undoing.shown = undoing.seconds = None
            _append(undoing)
        return hold(item, user), decision


def _submitted_before(
    collection: Collection, user: User, action: Decision.Action, item_id: int, key: str | None
) -> Decision | None:
    earlier = collection.decisions.filter(user=user, key=key).first() if key else None
    if earlier and (earlier.action, earlier.item_id) != (action, item_id):
        raise Conflict(f"This key was already used to {earlier.action} item {earlier.item_id}.", field="key")
    return earlier


def _from_lease(item: Item, user: User, key: str | None) -> Decision:
    """The server, not the client, says how a decision was made and what was on the screen."""
    decision = Decision(collection=item.collection, item=item, user=user, key=key)
    lease = Lease.objects.filter(item=item, user=user).first()
    if lease is None:
        if is_held_by_another(item, user):
            raise Conflict("Someone else is reviewing this item just now.", field="item")
        # Without a lease nobody knows what they saw, except that an audit item has no suggestion.
        blind = item.audit and not shows_others_labels(item, user)
        decision.how = How.BLIND if blind else How.ASSISTED
        decision.revision, decision.pick = item.revision, Pick.CHOSEN
    else:
        helped = lease.helped or (lease.skipped_at and shows_others_labels(item, user))
        overrules = lease.adjudicating and has_role(user, item.collection, Role.REVIEWER)
        decision.how = How.ADJUDICATED if overrules else How.ASSISTED if helped else How.BLIND
        decision.revision, decision.pick, decision.shown = lease.revision, lease.pick, lease.shown
        decision.seconds = (timezone.now() - lease.served_at).total_seconds()
    return decision


def _append(decision: Decision) -> None:
    decision.save()
    Item.objects.filter(pk=decision.item_id, held_by=decision.user).update(held_by=None, held_until=None)
    if decision.action != Decision.Action.SKIP:
        settle([decision.item], decisions_by_item([decision.item]))
        note_change(decision.collection)
