"""What a manager can ask of automation."""

from django.db.models import QuerySet

from curation.accounts.models import User
from curation.learning.automation.audits import spent_until
from curation.learning.models import Automation
from curation.library.bulk import insert
from curation.library.locking import note_change, writing
from curation.library.models import Collection, How, Item
from curation.review.final_labels import decisions_by_item, settle, standing_decisions
from curation.review.models import Decision
from curation.web.errors import Conflict

BATCH = 1000


def current(collection: Collection) -> Automation | None:
    return collection.automations.filter(state__in=Automation.CURRENT).first()


def start(collection: Collection, user: User, *, promise: float) -> Automation:
    """Pins the live models. Nothing is labelled until they are certified."""
    with writing(collection) as collection:
        if not collection.quick_version:
            raise Conflict("There is no model yet. One appears seconds after the first import.")
        if current(collection):
            raise Conflict("Automation is on already. Stop it first, to change the promise or the model.")
        note_change(collection)
        return collection.automations.create(
            created_by=user,
            promise=promise,
            quick_version=collection.quick_version,
            deep_version=collection.deep_version,
            audits_after=spent_until(collection, promise),
        )


def test_now(collection: Collection) -> None:
    """With the audits that there are, though they give less than a good chance."""
    with writing(collection):
        if not collection.automations.filter(state=Automation.State.WAITING).update(test_now=True):
            raise Conflict("No promise is waiting for audits.")
        note_change(collection)


def stop(collection: Collection) -> None:
    """The labels that it made stay."""
    with writing(collection):
        collection.automations.filter(state__in=Automation.CURRENT).update(state=Automation.State.STOPPED)


def automatic_labels(collection: Collection) -> QuerySet[Decision]:
    return standing_decisions().filter(collection=collection, how=How.AUTOMATIC)


def withdraw_all(collection: Collection, user: User) -> int:
    """Stops automation, and returns its items to the queue. Returns how many labels that took back."""
    stop(collection)
    return withdraw(collection, automatic_labels(collection), user)


def withdraw(collection: Collection, decisions: QuerySet[Decision], user: User | None = None) -> int:
    """In batches, so that curators never wait long for the lock."""
    count = last = 0
    while True:
        with writing(collection):
            batch = list(
                decisions.filter(pk__gt=last).order_by("pk").values_list("pk", "item", "revision")[:BATCH]
            )
            if not batch:
                return count
            shared = {
                "collection_id": collection.pk,
                "user": user,
                "action": Decision.Action.UNDO,
                "how": How.AUTOMATIC,
            }
            insert(
                [
                    Decision(undoes_id=pk, item_id=item, revision=revision, complete=False, **shared)
                    for pk, item, revision in batch
                ]
            )
            items = list(Item.objects.filter(pk__in=[item for _, item, _ in batch]))
            settle(items, decisions_by_item(items))
            if collection.is_compliance:
                replaced = Item.objects.filter(pk__in=[item.pk for item in items], article__superseded=True)
                replaced.filter(state=Item.State.OPEN).update(state=Item.State.SUPERSEDED)
            note_change(collection)
        count, last = count + len(batch), batch[-1][0]
