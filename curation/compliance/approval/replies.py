"""A document's checklist, as the report and the API give it."""

from datetime import datetime
from typing import Annotated, TypedDict

from rest_framework.serializers import ChoiceField

from classifiers.promotion.document.checklist import KINDS
from classifiers.promotion.reference.labelling import SECTION_KINDS
from curation.compliance.approval.checklist import checklists_of
from curation.compliance.checks.replies import PassageReply
from curation.compliance.document_review import DocumentReview
from curation.compliance.models import Confirmation, ProductVersion


class ConfirmationReply(TypedDict):
    answer: Annotated[str, ChoiceField(Confirmation.Answer.choices)]
    note: str
    username: str
    created_at: datetime


class ConveyingReply(TypedDict):
    id: Annotated[int, "Its item."]
    number: Annotated[int, "As in the report, from 1."]
    text: str


class LineReply(TypedDict):
    kind: str
    title: str
    applies: Annotated[bool | None, "The labelling has such a section. Null unless the check is `done`."]
    conveyed: Annotated[bool | None, "As the check found. Null unless it is `done`."]
    sentences: list[ConveyingReply]
    sections: Annotated[list[PassageReply], "The labelling's own words."]
    confirmation: Annotated[ConfirmationReply | None, "Null while the line is open."]
    history: Annotated[list[ConfirmationReply], "Answers that no longer count, newest first."]
    earlier: Annotated[ConfirmationReply | None, "The answer on the previous version."]


class ChecklistReply(TypedDict):
    labelling: Annotated[int | None, "Send it with an answer, to be refused if it has changed since."]
    lines: Annotated[list[LineReply], "Empty without a product."]


def checklist_fields(review: DocumentReview) -> ChecklistReply:
    checklist = review.checklist
    if not checklist.edition:
        return {"labelling": None, "lines": []}
    sections = ProductVersion.objects.get(pk=checklist.edition).sections
    found = {line["kind"]: line for line in review.check["checklist"]}
    previous = review.article.previous_id
    earlier = checklists_of([previous])[previous].confirmed if previous else {}

    def line_fields(kind: str) -> LineReply:
        line, standing = found.get(kind), checklist.confirmed.get(kind)
        replaced = (each for each in reversed(checklist.log) if each.kind == kind and each != standing)
        return {
            "kind": kind,
            "title": SECTION_KINDS[kind],
            "applies": line["applies"] if line else None,
            "conveyed": line["conveyed"] if line else None,
            "sentences": [
                {"id": review.sentences[place].pk, "number": place + 1, "text": review.sentences[place].text}
                for place in (line["sentences"] if line else [])
            ],
            "sections": [section for section in sections if section["kind"] == kind],
            "confirmation": _confirmation_fields(standing) if standing else None,
            "history": [_confirmation_fields(each) for each in replaced],
            "earlier": _confirmation_fields(earlier[kind]) if kind in earlier else None,
        }

    return {"labelling": checklist.edition, "lines": [line_fields(kind) for kind in KINDS]}


def _confirmation_fields(entry: Confirmation) -> ConfirmationReply:
    return {
        "answer": Confirmation.Answer(entry.answer),
        "note": entry.note,
        "username": entry.user.username,
        "created_at": entry.created_at,
    }
