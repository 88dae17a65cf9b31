"""Who may see other people's answers or the model's, and whether an answer was made blind.

Agreement is measured on answers that were made without seeing another's, and the models on answers that were
made without seeing a suggestion. So an unfinished item hides its answers, and a lease notes what was shown.
"""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from curation.accounts.models import User
from curation.library.access import has_role
from curation.library.models import BY_A_PERSON, Collection, How, Item, Role
from curation.review.decisions.final_labels import BY_A_CURATOR
from curation.review.models import HAS_NOTE, Decision, Lease, Pick
from curation.review.suggestions import current_suggestion, snapshot

TIME_TO_NOTICE_A_SLIP = timedelta(minutes=5)  # Later, they may have looked up the item's suggestion.
# A condition on items. While an item's answers are hidden, so is who gave them.
SHOWS_WHO_ANSWERED = ~Q(state__in=Item.SEALED) | ~Q(decided_by="")
# Conditions on decisions. The second is `hides_answers`.
ON_SHARED_ITEM = Q(item__curators__gt=1)
ON_HIDING_ITEM = Q(item__state__in=Item.SEALED) | (Q(item__state=Item.State.SUPERSEDED) & ON_SHARED_ITEM)


def may_have_suggestion(item: Item) -> bool:
    return not (item.audit or item.collection.task.seeks_positives)


def hides_answers(item: Item) -> bool:
    """Say whether each person may read only their own answers on the item.

    One that was replaced while it awaited another curator may come again in the new version.
    """
    return item.state in Item.SEALED or (item.state == Item.State.SUPERSEDED and item.curators > 1)


def readable_by(reader_id: int, item: Item, decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    """Keep the item's decisions that the reader may see. Even one that was taken back could sway them."""
    return decisions.filter(user=reader_id) if hides_answers(item) else decisions


def withheld_from(reader: User, collection: Collection) -> Q:
    """Return the condition on the log for what the reader may not see. A manager misses only measurements."""
    hidden = ON_HIDING_ITEM
    if has_role(reader, collection, Role.MANAGER):
        hidden &= ON_SHARED_ITEM | Q(item__audit=True)
    return hidden & ~Q(user=reader)


def with_public_notes(collection: Collection) -> QuerySet[Decision]:
    """Return the decisions and skips, not undone, whose notes every curator may read and so search."""
    return Decision.objects.filter(HAS_NOTE, collection=collection, undone_by=None).exclude(ON_HIDING_ITEM)


def shows_verdicts(item: Item) -> bool:
    """Say whether any curator can see what has been said of the item, in its labels or its history."""
    return item.state not in Item.SEALED or bool(item.judged)


def hides_labels(item: Item, standing: Sequence[Decision], lease: Lease | None) -> bool:
    """Say whether an audit item is served without the labels that a file or a batch gave it.

    Whoever chose the item themselves may have seen them in the list.
    """
    was_drawn = lease is not None and lease.pick != Pick.CHOSEN
    is_unanswered = item.state == Item.State.OPEN and not any(each.how in BY_A_PERSON for each in standing)
    return item.audit and was_drawn and is_unanswered


def note_lookup(item: Item, user: User) -> None:
    """Note that they have looked up an audit item, whose own page shows the labels that the queue hides."""
    if item.audit and item.judged and item.state == Item.State.OPEN:
        item.leases.filter(user=user).update(saw_peers=True, helped=True)


def labels_seen(item: Item, standing: Sequence[Decision], user: User, lease: Lease | None) -> set[int]:
    """Return the item's final labels or, while it has none, those in the answers that the user may read."""
    if item.state == Item.State.AWAITING:
        return {label for each in standing if each.user_id == user.pk for label in each.labels}
    if item.state == Item.State.DISPUTED:
        return {label for each in standing for label in each.labels}
    return set() if hides_labels(item, standing, lease) else set(item.labels)


def hides_others(item: Item, standing: Sequence[Decision], lease: Lease | None) -> bool:
    """Say whether the item is served with nothing of what others have said, not even in its labels."""
    return not shows_verdicts(item) or hides_labels(item, standing, lease)


def _sees_others(item: Item, standing: Sequence[Decision], user_id: int, lease: Lease | None) -> bool:
    by_others = any(decision.user_id != user_id for decision in standing)
    return by_others and not hides_others(item, standing, lease)


def note_what_is_shown(lease: Lease, standing: Sequence[Decision], *, with_earlier_verdict: bool) -> None:
    """Choose what the curator sees with the item, and note it on their lease. It saves nothing."""
    item = lease.item
    suggestion = current_suggestion(item) if item.state in Item.SEALED or item.field else None
    lease.shown = snapshot(suggestion) if suggestion else None
    lease.hides_labels = hides_labels(item, standing, lease)
    lease.saw_peers |= with_earlier_verdict or _sees_others(item, standing, lease.user_id, lease)
    lease.helped |= bool(suggestion) or lease.saw_peers


def how_answered(
    item: Item, standing: Sequence[Decision], user: User, lease: Lease | None
) -> tuple[How, bool]:
    """Return whether a new answer is blind or assisted, and whether it is independent of other people's."""
    saw_peers = bool(lease and lease.saw_peers) or _sees_others(item, standing, user.pk, lease)
    # Without a lease nobody knows what they saw, unless the item can have no suggestion.
    helped = lease.helped if lease else may_have_suggestion(item)
    # Since their first answer, they may have seen what the models make of it.
    again = item.state not in Item.SEALED and any(each.user_id == user.pk for each in standing)
    return How.ASSISTED if helped or saw_peers or again else How.BLIND, not saw_peers


def is_blind(item: Item, user: User) -> bool:
    """Say whether the models' opinion must be kept from this person, since their answer is to be blind."""
    return not may_have_suggestion(item) or item.leases.filter(user=user, helped=False).exists()


def note_what_was_seen(
    items: Sequence[Item], standing: dict[int, list[Decision]], user: User, taken_back: Sequence[Decision]
) -> None:
    """Note on the leases what could be read before an undo, which may hide the items' answers again."""
    shared = [
        item
        for item in items
        if shows_verdicts(item)
        and len({each.user_id for each in standing[item.pk] if each.how in BY_A_CURATOR}) > 1
    ]
    Lease.objects.filter(item__in=shared).update(saw_peers=True, helped=True)
    finished = {item.pk for item in items if item.state == Item.State.DECIDED}
    old = [each.item_id for each in taken_back if each.created_at < timezone.now() - TIME_TO_NOTICE_A_SLIP]
    Lease.objects.filter(item__in=finished.intersection(old), user=user).update(helped=True)
