"""The shapes of compliance calls."""

from typing import Any

from rest_framework import serializers

from curation.accounts.models import User
from curation.compliance.checking import MAX_DRAFT
from curation.compliance.models import SignOff
from curation.compliance.report import DISCLAIMER
from curation.compliance.sheet import Sheet, Status, status_of
from curation.learning.serializers import ShareField
from curation.library.models import How, Item, Reason
from curation.review.decisions import needs_own_decision
from curation.review.leases import is_held_by_another
from curation.review.serializers import MAX_NOTE, label_list
from curation.review.suggestions import current_suggestion
from curation.web.api import MAX_ID


class NewDocumentSerializer(serializers.Serializer):
    file = serializers.FileField(required=False, help_text=".txt, .md, .html, .docx or .pdf, as multipart.")
    text = serializers.CharField(required=False, trim_whitespace=False)
    title = serializers.CharField(required=False, allow_blank=True, max_length=300)
    revises = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_ID,
        help_text="The document that it is the next version of.",
    )


class NextDocumentSerializer(serializers.Serializer):
    skipped = serializers.BooleanField(default=False, help_text="Go on to the documents that you skipped.")


class ClearSerializer(serializers.Serializer):
    flagged = serializers.BooleanField(
        default=False, help_text="Clear what is flagged or not scored yet too."
    )


class DecisionIdsSerializer(serializers.Serializer):
    decisions = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MAX_ID), max_length=20_000
    )


class NewSignOffSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200, help_text="Yours, as it should stand in the report.")
    comment = serializers.CharField(required=False, allow_blank=True, max_length=MAX_NOTE)
    verdicts = serializers.CharField(
        required=False, max_length=64, help_text="The document's, to sign only if none has changed since."
    )


class SignOffSerializer(serializers.ModelSerializer):
    username = serializers.CharField(source="user.username")

    class Meta:
        model = SignOff
        fields = ("name", "username", "comment", "sha256", "non_compliant", "created_at")


class CountsSerializer(serializers.Serializer):
    cleared = serializers.IntegerField()
    non_compliant = serializers.IntegerField()
    disputed = serializers.IntegerField()
    unreviewed = serializers.IntegerField()


class DocumentSummarySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    version = serializers.IntegerField()
    counts = CountsSerializer()
    signed_off_by = serializers.CharField(allow_null=True)


class RangeSerializer(serializers.Serializer):
    start = serializers.IntegerField(help_text="In Unicode code points.")
    end = serializers.IntegerField()


class BlockSerializer(RangeSerializer):
    kind = serializers.CharField()


class VerdictSerializer(serializers.Serializer):
    status = serializers.ChoiceField(Status.choices)
    decided_by = serializers.ChoiceField(How.choices, allow_null=True)
    reason = serializers.ChoiceField(Reason.choices, allow_blank=True)
    note = serializers.CharField(allow_blank=True)


class SentenceSerializer(VerdictSerializer, RangeSerializer):
    id = serializers.IntegerField(help_text="Its item.")
    field = serializers.CharField()
    awaiting = serializers.BooleanField(help_text="The verdict is yours, and another curator's is to come.")
    reviewer = serializers.CharField(allow_null=True)
    dissent = serializers.ListField(child=serializers.CharField(), help_text="Verdicts that do not stand.")
    risk = serializers.FloatField(allow_null=True, help_text="Null if blind or not scored yet.")
    flagged = serializers.BooleanField()
    added = serializers.BooleanField(help_text="Since the previous version.")
    earlier = VerdictSerializer(allow_null=True, help_text="On the same words in an earlier version.")
    held_by_another = serializers.BooleanField()


class RemovedSerializer(VerdictSerializer):
    text = serializers.CharField()
    after = serializers.IntegerField(allow_null=True, help_text="The sentence that it followed.")


class DocumentSerializer(DocumentSummarySerializer):
    text = serializers.CharField(allow_blank=True, help_text="What the field `abstract` refers to.")
    blocks = BlockSerializer(many=True)
    sentences = SentenceSerializer(many=True)
    removed = RemovedSerializer(many=True)
    unread = serializers.ListField(child=serializers.CharField())
    audit = serializers.BooleanField()
    one_by_one = serializers.BooleanField(help_text="It is an audit, or for several curators: no bulk.")
    pmid = serializers.CharField(allow_null=True)
    retracted = serializers.BooleanField()
    deleted = serializers.BooleanField(help_text="From PubMed.")
    previous = serializers.IntegerField(allow_null=True)
    replaced_by = serializers.IntegerField(allow_null=True)
    sha256 = serializers.CharField()
    verdicts = serializers.CharField(help_text="A hash of them.")
    sign_off = SignOffSerializer(allow_null=True, help_text="Null once a verdict has changed since.")
    notice = serializers.CharField()


def document_fields(sheet: Sheet, user: User) -> dict[str, Any]:
    article, upload, signed = sheet.article, sheet.upload, sheet.standing_sign_off
    return {
        "id": article.pk,
        "title": article.title,
        "version": article.version,
        "counts": sheet.counts,
        "signed_off_by": signed and signed.name,
        "text": article.abstract,
        "blocks": [
            {"kind": kind, "start": start, "end": end}
            for kind, start, end in (upload.blocks if upload else [("paragraph", 0, len(article.abstract))])
        ],
        "sentences": [_sentence_fields(sheet, sentence, user) for sentence in sheet.sentences],
        "removed": [
            {"text": old.text, "after": after, **_verdict_fields(sheet, old)}
            for old, after in sheet.changes.removed
        ],
        "unread": upload.unread if upload else [],
        "audit": sheet.audit,
        "one_by_one": any(needs_own_decision(sentence) for sentence in sheet.sentences),
        "pmid": article.pmid,
        "retracted": article.retracted,
        "deleted": article.deleted,
        "previous": article.previous_id,
        "replaced_by": sheet.next_version,
        "sha256": sheet.sha256,
        "verdicts": sheet.verdicts,
        "sign_off": signed and SignOffSerializer(signed).data,
        "notice": DISCLAIMER,
    }


def _sentence_fields(sheet: Sheet, sentence: Item, user: User) -> dict[str, Any]:
    suggestion, decision = current_suggestion(sentence), sheet.deciding.get(sentence.pk)
    earlier, verdict = sheet.changes.earlier.get(sentence.pk), _verdict_fields(sheet, sentence)
    if own := sheet.awaiting_answer(sentence, user):
        status = status_of(own.how, sentence.state, sheet.non_compliant in own.labels)
        decision, verdict = (
            own,
            {"status": status, "decided_by": own.how, "reason": own.reason, "note": own.note},
        )
    return {
        "id": sentence.pk,
        "field": sentence.field,
        "start": sentence.start,
        "end": sentence.end,
        **verdict,
        "awaiting": own is not None,
        "reviewer": decision.user.username if decision and decision.user else None,
        "dissent": sheet.dissent(sentence),
        "risk": suggestion.scores[str(sheet.non_compliant)] if suggestion else None,
        "flagged": sheet.is_flagged(sentence, suggestion.labels if suggestion else None),
        "added": sentence.pk in sheet.changes.added,
        "earlier": earlier and _verdict_fields(sheet, earlier),
        "held_by_another": is_held_by_another(sentence, user),
    }


def _verdict_fields(sheet: Sheet, sentence: Item) -> dict[str, Any]:
    fields = {"decided_by": sentence.decided_by or None, "reason": sentence.reason, "note": sentence.note}
    return {"status": sheet.status(sentence), **fields}


class SimilarSerializer(serializers.Serializer):
    text = serializers.CharField()
    labels = label_list()
    decided_by = serializers.ChoiceField(How.choices)
    reason = serializers.ChoiceField(Reason.choices, allow_blank=True)
    likeness = serializers.FloatField()


class ExplanationSerializer(serializers.Serializer):
    evidence = RangeSerializer(many=True, help_text="Within the sentence, strongest first.")
    similar = SimilarSerializer(many=True)


class DraftSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=MAX_DRAFT, trim_whitespace=False)


class CheckedSentenceSerializer(RangeSerializer):
    text = serializers.CharField()
    score = serializers.FloatField(help_text="The probability that it is compliant.")
    flagged = serializers.BooleanField(help_text="Its score is below `alpha`.")
    labels = label_list()
    scores = serializers.DictField(child=serializers.FloatField())
    evidence = RangeSerializer(many=True)


class CheckSerializer(serializers.Serializer):
    text = serializers.CharField(help_text="With its lines rejoined. All offsets refer to this.")
    blocks = BlockSerializer(many=True)
    sentences = CheckedSentenceSerializer(many=True)
    flagged = serializers.IntegerField()
    alpha = serializers.FloatField()
    quick_version = serializers.IntegerField()
    deep_version = serializers.IntegerField(allow_null=True)
    trained_on = serializers.IntegerField(help_text="Labelled sentences.")
    notice = serializers.CharField()


class RecallSerializer(serializers.Serializer):
    recall = ShareField()


class TradeoffSerializer(serializers.Serializer):
    target = serializers.FloatField()
    alpha = serializers.FloatField()
    flagged = serializers.FloatField(help_text="The share of all sentences.")
    missed = serializers.FloatField(help_text="The share of the non-compliant ones.")


class CutSerializer(RecallSerializer):
    alpha = serializers.FloatField(allow_null=True, help_text="In force. It follows `recall` within seconds.")
    sentences = serializers.IntegerField(help_text="The held-out ones that `tradeoff` comes from.")
    tradeoff = TradeoffSerializer(many=True)
