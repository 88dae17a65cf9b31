"""What the review calls say of items and decisions."""

import zlib
from collections.abc import Sequence
from typing import Annotated, NotRequired, ReadOnly, TypedDict

from django.db.models import QuerySet
from rest_framework.serializers import ChoiceField

from curation.library.models import Collection, How, Item, Label
from curation.library.sections import sections_of
from curation.library.selectors import with_articles
from curation.library.views.serializers import (
    ArticleReply,
    HowName,
    LabelNames,
    ReasonName,
    SpanReply,
    article_fields,
    span_fields,
)
from curation.review.blindness import hides_answers, readable_by
from curation.review.decisions.final_labels import standing_decisions
from curation.review.evidence.marks import placed_marks
from curation.review.evidence.replies import EvidenceReply, evidence_fields, evidence_in
from curation.review.evidence.standing import evidence_of
from curation.review.models import Decision, Lease
from curation.review.suggestions import (
    SuggestionReply,
    by_name,
    current_suggestion,
    evidence_for,
    is_calibrated,
    snapshot,
)

type ActionName = Annotated[str, ChoiceField(Decision.Action.choices)]


class DecisionReply(TypedDict):
    id: int
    item: int
    action: ActionName
    labels: LabelNames
    how: HowName
    reason: ReasonName
    note: str
    evidence: EvidenceReply
    outdated: Annotated[bool, "The text was replaced since it was served, so it does not count."]


class ExplainedSuggestionReply(SuggestionReply):
    evidence: Annotated[dict[str, list[SpanReply]], "By label, strongest first."]
    calibrated: Annotated[bool, "Whether the scores can be read as probabilities yet."]


class ItemFields(ArticleReply):
    id: int
    state: Annotated[str, ChoiceField(Item.State.choices)]
    labels: Annotated[LabelNames, "The final labels."]
    ruled_out: Annotated[LabelNames, "On an open item, the labels that are known not to apply."]
    decided_by: HowName | None
    audit: bool
    text_changed: Annotated[bool, "An import changed the title or abstract."]
    suggestion: ReadOnly[SuggestionReply | None]
    reason: ReasonName
    note: Annotated[str, "Of the decision that stands."]
    text: NotRequired[Annotated[str, "A sentence has this and the fields below."]]
    document: NotRequired[int]
    group: NotRequired[str]


class ItemReply(ItemFields):
    evidence: Annotated[EvidenceReply, "The sentences that support the final labels."]
    sentences: list[SpanReply]


class AnswerReply(TypedDict):
    username: str
    own: bool
    action: Annotated[str, ChoiceField(Decision.ANSWERS)]
    how: HowName
    labels: LabelNames
    judged: LabelNames
    reason: ReasonName
    note: Annotated[str, "The last that they wrote on the item."]
    evidence: EvidenceReply


class SectionReply(TypedDict):
    start: int
    body: Annotated[int, "Where its heading, if any, ends."]
    end: int


class ServedReply(ItemReply):
    sections: Annotated[list[SectionReply], "Of the abstract."]
    answers: Annotated[list[AnswerReply], "Each person's last. Only yours, until all are in."]
    suggestion: Annotated[ExplainedSuggestionReply | None, "Null if blind or not scored yet."]
    choices: Annotated[LabelNames, "The collection's labels."]
    labels_version: Annotated[str, "It changes when a label or its guideline may have."]
    judged: Annotated[LabelNames, "Those on which it already has a verdict."]
    adjudicating: bool


class UndoneReply(ServedReply):
    undone: DecisionReply


class ProgressReply(TypedDict):
    total: int
    open: int
    awaiting: Annotated[int, "Another curator's answer."]
    decided: int
    disputed: Annotated[int, "Curators disagree, or one is unsure."]
    out_of_scope: int
    superseded: Annotated[int, "Not in the total."]
    held_by_others: int
    skipped: Annotated[int, "By you."]
    answered: Annotated[int, "By you, of those that are awaiting."]
    queue_closed: Annotated[bool, "Screening has been stopped, so no open item is served."]


def decision_fields(decision: Decision) -> DecisionReply:
    return {
        "id": decision.pk,
        "item": decision.item_id,
        "action": decision.action,
        "labels": decision.label_names,
        "how": decision.how,
        "reason": decision.reason,
        "note": decision.note,
        "evidence": evidence_in(decision),
        "outdated": decision.outdated_text is not None,
    }


def with_details(collection: Collection, items: QuerySet[Item]) -> QuerySet[Item]:
    """Join the tables that `item_fields` reads."""
    return with_articles(collection, items).select_related("suggestion")


def item_fields(item: Item, names: dict[int, str]) -> ItemFields:
    suggestion = current_suggestion(item)
    judged_so_far = item.judged if item.state == Item.State.OPEN else []
    reply: ItemFields = {
        "id": item.pk,
        **article_fields(item.article, abstract="" if item.field else None),
        "labels": [names[label] for label in item.labels],
        "ruled_out": [names[label] for label in judged_so_far if label not in item.labels],
        "decided_by": item.decided_by or None,
        "state": item.state,
        "audit": item.audit,
        "text_changed": item.article.text_changed,
        "suggestion": by_name(snapshot(suggestion), names) if suggestion else None,
        "reason": item.reason,
        "note": "" if hides_answers(item) else item.note,
    }
    if item.field:
        reply["text"] = item.text
        reply["document"] = item.article_id
        reply["group"] = item.article.group
    return reply


def item_with_sentences(item: Item, names: dict[int, str]) -> ItemReply:
    return {
        **item_fields(item, names),
        "evidence": evidence_fields(evidence_of([item]).get(item.pk, []), names),
        "sentences": span_fields([] if item.field else item.article.sentences),
    }


def served_fields(lease: Lease) -> ServedReply:
    item = lease.item
    names = {label.pk: label.name for label in lease.labels}
    offered = {pk: names[pk] for pk in lease.offered}
    suggestion: ExplainedSuggestionReply | None = None
    if lease.shown:
        suggestion = {
            **by_name(lease.shown, offered),
            "evidence": {name: span_fields(spans) for name, spans in evidence_for(item, names).items()},
            "calibrated": is_calibrated(item.collection),
        }
    sections = [] if item.field else sections_of(item.article.abstract)
    reply: ServedReply = {
        **item_with_sentences(item, names),
        "sections": [{"start": start, "body": body, "end": end} for start, body, end in sections],
        "suggestion": suggestion,
        "choices": list(offered.values()),
        "labels_version": labels_version(lease.labels),
        "judged": [names[label] for label in item.judged],
        "adjudicating": lease.adjudicating,
        "answers": [] if item.state == Item.State.OPEN else _answers(item, lease.user_id, names),
    }
    if lease.hides_labels:
        return {**reply, "labels": [], "ruled_out": [], "judged": [], "decided_by": None, "evidence": {}}
    return reply


def labels_version(labels: Sequence[Label]) -> str:
    """Return a checksum by which an open page sees that its labels or their guidelines have changed."""
    looks = [(label.name, label.key, label.hue, label.retired, str(label.described_at)) for label in labels]
    return str(zlib.crc32(repr(looks).encode()))


def _answers(item: Item, reader_id: int, names: dict[int, str]) -> list[AnswerReply]:
    standing = readable_by(reader_id, item, standing_decisions().filter(item=item)).select_related("user")
    # Merged copies can be in dispute over labels that came in files, or that one person gave.
    shown = [each for each in standing if each.user or item.state == Item.State.DISPUTED]
    last = {(each.user_id, each.side): each for each in shown}
    notes = {(each.user_id, each.side): each.note for each in shown if each.note}
    return [
        {
            "username": _author(decision),
            "own": decision.user_id == reader_id,
            "action": decision.action,
            "how": decision.how,
            "labels": [names[label] for label in decision.labels],
            "judged": [names[label] for label in decision.judged],
            "reason": decision.reason,
            "note": notes.get(source, ""),
            "evidence": evidence_fields(placed_marks(decision.evidence, item.article), names),
        }
        for source, decision in last.items()
    ]


def _author(decision: Decision) -> str:
    if decision.user:
        return decision.user.username
    return "The model" if decision.how == How.AUTOMATIC else "An import"
