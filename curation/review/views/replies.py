"""What the review calls say of items and decisions."""

import zlib
from collections.abc import Sequence
from typing import Annotated, NotRequired, ReadOnly, TypedDict

from django.db.models import QuerySet
from rest_framework.serializers import ChoiceField

from curation.library.labels.snapshot import LabelSnapshot
from curation.library.models import Collection, How, Item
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
from curation.review.evidence.marks import shown_marks
from curation.review.evidence.replies import EvidenceReply, evidence_fields, evidence_in
from curation.review.evidence.standing import evidence_of
from curation.review.likeliest import SMALL_SCHEME, shortened_judged
from curation.review.models import Decision, Lease
from curation.review.suggestions import (
    SuggestionReply,
    by_name,
    current_suggestion,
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
    evidence: Annotated[dict[str, list[SpanReply]], "Phrases, then the sentence. For 25 of over 50."]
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
    judged: Annotated[LabelNames, "Of over 50, only those among the item's `choices`."]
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
    choices: Annotated[LabelNames, "The labels on offer. Of over 50, only those that bear on this item."]
    more_choices: Annotated[int, "How many others are on offer. A decision answers for those too."]
    evidence_required: Annotated[bool, "Each label that is applied needs a sentence."]
    labels_version: Annotated[str, "It changes when a label or its guideline may have."]
    judged: Annotated[LabelNames, "Those on which it already has a verdict. Of over 50, only `choices`."]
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


def item_fields(item: Item, names: dict[int, str], *, with_ruled_out: bool = True) -> ItemFields:
    suggestion = current_suggestion(item)
    judged_so_far = item.judged if with_ruled_out and item.state == Item.State.OPEN else []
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


def items_with_sentences(items: Sequence[Item], names: dict[int, str]) -> list[ItemReply]:
    evidence = evidence_of(items)
    return [
        {
            **item_fields(item, names),
            "evidence": evidence_fields(evidence.get(item.pk, []), names),
            "sentences": span_fields([] if item.field else item.article.sentences),
        }
        for item in items
    ]


def for_reader[Fields: ItemFields](fields: Fields) -> Fields:
    """Return a concluded item's fields without what only its curators may see."""
    return fields | {"suggestion": None, "note": ""}  # type: ignore[return-value]


def item_with_sentences(item: Item, names: dict[int, str]) -> ItemReply:
    return items_with_sentences([item], names)[0]


def served_fields(lease: Lease, *, hint: Sequence[int] = ()) -> ServedReply:
    """Describe a served item. `hint` holds labels that a large scheme must list too."""
    item = lease.item
    names, offered = lease.snapshot.names, lease.snapshot.offered
    answers = [] if item.state == Item.State.OPEN else _answers_to_show(item, lease.user_id)
    mentioned = [*hint, *(label for answer, _ in answers for label in answer.labels)]
    choices = _choices(lease, mentioned)
    at_issue = {*choices, *item.labels, *mentioned}
    suggestion: ExplainedSuggestionReply | None = None
    if lease.shown:
        suggestion = {
            **by_name(lease.shown, {label: names[label] for label in choices}),
            "evidence": {name: span_fields(spans) for name, spans in lease.evidence.items()},
            "calibrated": is_calibrated(item.collection),
        }
    sections = [] if item.field else sections_of(item.article.abstract)
    judged = [names[label] for label in shortened_judged(item.judged, at_issue)]
    reply: ServedReply = {
        **item_with_sentences(item, names),
        "sections": [{"start": start, "body": body, "end": end} for start, body, end in sections],
        "suggestion": suggestion,
        "choices": [names[label] for label in choices],
        "more_choices": len(offered) - len(choices),
        "evidence_required": item.collection.evidence_required,
        "labels_version": labels_version(item.collection, lease.snapshot),
        "judged": judged,
        "adjudicating": lease.adjudicating,
        "answers": [_answer_fields(answer, note, lease, at_issue) for answer, note in answers],
    }
    if reply["ruled_out"]:
        reply["ruled_out"] = [name for name in judged if name not in reply["labels"]]
    if lease.hides_labels:
        return {**reply, "labels": [], "ruled_out": [], "judged": [], "decided_by": None, "evidence": {}}
    return reply


def _choices(lease: Lease, mentioned: Sequence[int]) -> list[int]:
    """Return the labels to list, in the scheme's order. A large scheme's are those that bear on the item.

    Where none does, as on an audit item, they are the scheme's first, which says nothing of the item.
    """
    offered = lease.snapshot.offered
    if len(offered) > SMALL_SCHEME:
        named = set(mentioned)
        named.update([] if lease.hides_labels else lease.item.labels)
        if lease.shown:
            named.update(lease.shown["labels"], map(int, lease.shown["scores"]))
        if named := named & offered:
            return sorted(named)
    return lease.offered[:SMALL_SCHEME]


def labels_version(collection: Collection, labels: LabelSnapshot) -> str:
    """Return a checksum by which an open page sees that its labels, guidelines or groups have changed."""
    return str(zlib.crc32(repr((labels.version, collection.required_groups)).encode()))


def _answers_to_show(item: Item, reader_id: int) -> list[tuple[Decision, str]]:
    """Return each person's last answer that the reader may see, with the last note that they wrote."""
    standing = readable_by(reader_id, item, standing_decisions().filter(item=item)).select_related("user")
    # Merged copies can be in dispute over labels that came in files, or that one person gave.
    shown = [each for each in standing if each.user or item.state == Item.State.DISPUTED]
    last = {(each.user_id, each.side): each for each in shown}
    notes = {(each.user_id, each.side): each.note for each in shown if each.note}
    return [(decision, notes.get(source, "")) for source, decision in last.items()]


def _answer_fields(decision: Decision, note: str, lease: Lease, at_issue: set[int]) -> AnswerReply:
    names = lease.snapshot.names
    return {
        "username": _author(decision),
        "own": decision.user_id == lease.user_id,
        "action": decision.action,
        "how": decision.how,
        "labels": [names[label] for label in decision.labels],
        "judged": [names[label] for label in shortened_judged(decision.judged, at_issue)],
        "reason": decision.reason,
        "note": note,
        "evidence": evidence_fields(shown_marks(decision, lease.item), names),
    }


def _author(decision: Decision) -> str:
    if decision.user:
        return decision.user.username
    return "The model" if decision.how == How.AUTOMATIC else "An import"
