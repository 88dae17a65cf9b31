"""Writes that concern a whole document. Single verdicts go through `review.decisions`, as for topics."""

from collections.abc import Mapping, Sequence

from classifiers.tasks.compliance import COMPLIANT
from curation.accounts.models import User
from curation.compliance.document_review import DocumentReview
from curation.compliance.verdicts import Status
from curation.library.documents import refuse_if_superseded
from curation.library.locking import writing
from curation.library.models import Collection, Item
from curation.review.decisions import recording
from curation.review.models import Decision, Lease, Pick
from curation.review.queue import serving
from curation.review.queue.leases import hold_all, is_held_by_another, release
from curation.review.suggestions import current_suggestion
from curation.web.errors import Refused


def open_next(collection: Collection, user: User, *, skipped: bool = False) -> DocumentReview | None:
    """Open the document of the queue's next sentence."""
    with writing(collection):
        lease = serving.take_next(collection, user, skipped=skipped)
        return open_document(collection, user, lease.item.article_id, lease.pick) if lease else None


def open_document(
    collection: Collection, user: User, document_id: int, pick: str = Pick.CHOSEN
) -> DocumentReview:
    """Hold for the user those of the document's sentences that nobody else holds."""
    with writing(collection) as collection:
        review = DocumentReview(collection, document_id)
        free = [sentence for sentence in review.sentences if not is_held_by_another(sentence, user)]
        if Lease.objects.filter(user=user, item__article=document_id, pick=Pick.AUDIT).exists():
            pick = Pick.AUDIT  # The random order reached one sentence, and so the whole document.
        if free and not review.article.superseded:
            hold_all(free, user, pick, prompted={*review.changes.earlier, *review.changes.objections})
            if not review.unanswered(free, user):  # They have finished, so the next curator need not wait.
                release(collection, [each for each in free if each.state == Item.State.AWAITING], user)
        return review


def clear_rest(
    collection: Collection,
    user: User,
    document_id: int,
    *,
    flagged: bool = False,
    notes: Mapping[int, str] | None = None,
) -> list[Decision]:
    """Clear the sentences that nobody has reviewed, except those that are flagged or not checked yet.

    With `flagged` it clears those too, but never one that someone objected to in an earlier version.
    """
    with writing(collection) as collection:
        review = DocumentReview(collection, document_id)
        shown = _shown(user, document_id)
        refuse_if_superseded(review.article)
        if not shown:
            raise Refused("Open the document first: only what you were shown can be cleared.")
        rest = [
            sentence
            for sentence in _held_by(review, user, shown)
            if review.verdict(sentence).status == Status.UNREVIEWED
            and sentence.pk not in review.changes.objections
            and (flagged or _seems_fine(review, sentence, shown[sentence.pk]))
        ]
        return recording.decide_in_bulk(rest, user, labels=[COMPLIANT], notes=notes)


def _seems_fine(review: DocumentReview, sentence: Item, shown: list[int] | None) -> bool:
    """Tell whether a sentence is unflagged, both as it was shown and as the model has scored it since."""
    latest = current_suggestion(sentence)
    opinions = [shown, latest.labels if latest else None]
    # The learnt model may score a sentence before the rules have read it.
    is_checked = shown is not None and review.check["state"] != "pending"
    assessed = is_checked or review.was_looked_at(sentence) or review.audit
    return assessed and not any(review.is_flagged(sentence, labels) for labels in opinions)


def skip_document(
    collection: Collection, user: User, document_id: int, *, notes: Mapping[int, str] | None = None
) -> list[Decision]:
    with writing(collection) as collection:
        review = DocumentReview(collection, document_id)
        rest = review.unanswered(_held_by(review, user, _shown(user, document_id)), user)
        return recording.skip_all(rest, user, notes=notes) if rest else []


def undo(collection: Collection, user: User, document_id: int, ids: Sequence[int]) -> DocumentReview:
    with writing(collection):
        recording.undo_all(collection, user, ids)
        return open_document(collection, user, document_id)


def _shown(user: User, document_id: int) -> dict[int, list[int] | None]:
    """Return the labels that were suggested to the user, for each sentence that they were served."""
    leases = Lease.objects.filter(user=user, item__article=document_id).values_list("item", "shown")
    return {item: shown and shown["labels"] for item, shown in leases}


def _held_by(review: DocumentReview, user: User, shown: dict[int, list[int] | None]) -> list[Item]:
    return [item for item in review.sentences if item.pk in shown and not is_held_by_another(item, user)]
