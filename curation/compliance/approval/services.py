"""Confirming a line of a document's checklist, and signing the document off."""

from classifiers.promotion.reference.labelling import SECTION_KINDS
from curation.accounts.models import User
from curation.compliance.approval.requirement import Approval
from curation.compliance.document_review import DocumentReview
from curation.compliance.models import Confirmation, SignOff
from curation.library.documents import refuse_if_superseded
from curation.library.locking import writing
from curation.library.models import Collection
from curation.review.decisions.final_labels import last_decision_id
from curation.web.errors import Conflict, Refused


def confirm_line(
    collection: Collection,
    user: User,
    document_id: int,
    *,
    kind: str,
    answer: str,
    note: str = "",
    labelling: int | None = None,
) -> None:
    """Log a reviewer's answer on one line. `labelling` is the prescribing information that they saw."""
    with writing(collection):
        review = DocumentReview(collection, document_id)
        refuse_if_superseded(review.article)
        checklist = review.checklist
        if not checklist.edition:
            raise Conflict("This document has no product, so it has no checklist.")
        if labelling not in (None, checklist.edition):
            raise Conflict("The prescribing information has changed since you opened this. Read it again.")
        last = checklist.confirmed.get(kind)
        if last and last.answer == answer and note in ("", last.note):
            return  # Bare agreement changes nothing, so no sign-off lapses.
        if answer == Confirmation.Answer.NOT_NEEDED and not note and not review.labelling_lacks(kind):
            raise Refused("Say in the note why this is not needed.", field="note")
        review.article.confirmations.create(
            user=user, version_id=checklist.edition, kind=kind, answer=answer, note=note
        )


def sign_off(
    collection: Collection,
    user: User,
    document_id: int,
    *,
    name: str,
    comment: str = "",
    verdicts: str = "",
    discipline: str = "",
) -> SignOff:
    """Sign off a version. `verdicts` is the hash of what the reviewer saw."""
    with writing(collection):
        review = DocumentReview(collection, document_id)
        refuse_if_superseded(review.article)
        if why := obstacle(review):
            raise Conflict(why)
        if verdicts not in ("", review.verdicts_hash):
            raise Conflict(
                "A verdict, the checklist or the required sign-offs have changed since you opened this. "
                "Read it again, then sign."
            )
        approval = review.approval
        for earlier in approval.standing:
            said = (earlier.user, earlier.name, earlier.comment, earlier.discipline)
            if said == (user, name, comment, discipline):
                return earlier
        _check_discipline(approval, user, discipline)
        log = review.checklist.log
        return review.article.sign_offs.create(
            user=user,
            name=name,
            comment=comment,
            discipline=discipline,
            required=approval.to_collect,
            sha256=review.sha256,
            verdicts=review.verdicts_hash,
            last_decision=last_decision_id(collection),
            last_confirmation=log[-1].pk if log else 0,
            non_compliant=review.counts["non_compliant"],
            omissions=len(review.omissions),
        )


def obstacle(review: DocumentReview) -> str:
    """Say what must be done before a version can be signed, if anything. A rejection needs no checklist."""
    counts = review.counts
    if waiting := counts["unreviewed"] + counts["disputed"]:
        return f"Every sentence needs a person's verdict first. Still without one: {waiting:,}."
    if review.checklist.open_lines and not (counts["non_compliant"] or review.omissions):
        titles = ", ".join(SECTION_KINDS[kind] for kind in review.checklist.open_lines)
        return f"Every line of the checklist needs a reviewer's answer first. Still open: {titles}."
    return ""


def _check_discipline(approval: Approval, user: User, discipline: str) -> None:
    if approval.to_collect and discipline not in approval.to_collect:
        choices = ", ".join(approval.to_collect)
        raise Refused(f"Say which of the required sign-offs you give: {choices}.", field="discipline")
    for earlier in approval.standing:
        if not (discipline and earlier.discipline):
            continue
        if earlier.user == user and earlier.discipline != discipline:
            raise Conflict(f"You gave the {earlier.discipline} sign-off. Someone else must give this one.")
        if earlier.user != user and earlier.discipline == discipline:
            raise Conflict(f"{earlier.name} has already given the {discipline} sign-off.")
