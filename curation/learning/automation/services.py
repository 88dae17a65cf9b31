"""What a manager can ask of automation."""

from itertools import batched

from django.db.models import QuerySet

from curation.accounts.models import User
from curation.learning.automation.audits import spent_until
from curation.learning.models import Automation
from curation.library.locking import note_change, writing
from curation.library.models import Collection, How
from curation.review.decisions.final_labels import decisions_by_item, settle
from curation.review.decisions.imported import take_back
from curation.review.evidence.requirement import refuse_if_evidence_required
from curation.review.models import Decision
from curation.web.errors import Conflict

BATCH = 1000


def current(collection: Collection) -> Automation | None:
    return collection.automations.filter(state__in=Automation.CURRENT).first()


def start(collection: Collection, user: User, *, promise: float) -> Automation:
    """Pin the live models under a promise. Nothing is labelled until they are certified."""
    with writing(collection) as collection:
        refuse_if_evidence_required(collection, "automatically")
        if not collection.quick_version:
            raise Conflict("There is no model yet. One appears seconds after the first import.")
        if current(collection):
            raise Conflict("Automation is on already. Stop it first, to change the target or the model.")
        note_change(collection)
        return collection.automations.create(
            created_by=user,
            promise=promise,
            quick_version=collection.quick_version,
            deep_version=collection.deep_version,
            audits_after=spent_until(collection, promise),
        )


def test_now(collection: Collection) -> None:
    """Ask for a test with the audits that there are, though they give less than a good chance."""
    with writing(collection):
        if not collection.automations.filter(state=Automation.State.WAITING).update(test_now=True):
            raise Conflict("No target is waiting to be tested.")
        note_change(collection)


def stop(collection: Collection) -> None:
    """End the promise, or the notice that it has paused. The labels that it made stay."""
    with writing(collection):
        unsettled = collection.automations.filter(state__in=[*Automation.CURRENT, Automation.State.PAUSED])
        unsettled.update(state=Automation.State.STOPPED)


def automatic_labels(collection: Collection) -> QuerySet[Decision]:
    """Return the automatic labels, with those on an earlier text, which an undone import would restore."""
    labelled = collection.decisions.filter(how=How.AUTOMATIC, action=Decision.Action.LABEL)
    return labelled.filter(undone_by=None).order_by("pk")


def withdraw_all(collection: Collection) -> int:
    """Stop automation, put its items back in the queue, and return how many labels that took back."""
    stop(collection)
    return withdraw(collection, automatic_labels(collection))


def withdraw(collection: Collection, decisions: QuerySet[Decision]) -> int:
    """Take automatic labels back, in batches so that curators never wait long for the lock."""
    ids = list(decisions.values_list("pk", flat=True))
    for chunk in batched(ids, BATCH, strict=False):
        with writing(collection):
            batch = list(automatic_labels(collection).filter(pk__in=chunk))
            items = collection.items.in_bulk([decision.item_id for decision in batch])
            take_back(batch, items)
            settle(items.values(), decisions_by_item(items.values()))
            note_change(collection, texts=True)  # They may have missed a deep model's scoring.
    return len(ids)
