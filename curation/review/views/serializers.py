"""What the review calls take."""

from typing import Any

from rest_framework import serializers

from curation.library.models import MAX_REASON
from curation.library.views.serializers import label_list
from curation.review.evidence.replies import EvidenceField
from curation.review.models import Decision
from curation.web.api import MAX_ID

MAX_NOTE = 2000
MAX_OVERLAP = 10


class NextSerializer(serializers.Serializer):
    item = serializers.IntegerField(
        required=False, min_value=1, max_value=MAX_ID, help_text="Open this item instead of the queue's next."
    )
    skipped = serializers.BooleanField(default=False, help_text="Go on to the items that you skipped.")
    after = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_ID,
        help_text="Keep this item, and take the one to follow it.",
    )


class SkipSerializer(serializers.Serializer):
    item = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    key = serializers.CharField(
        required=False, max_length=200, help_text="Of your own making. A repeat returns the first reply."
    )
    note = serializers.CharField(required=False, allow_blank=True, max_length=MAX_NOTE)


class NewDecisionSerializer(SkipSerializer):
    action = serializers.ChoiceField(Decision.ANSWERS, default=Decision.Action.LABEL)
    labels = label_list(required=False, help_text="Needed unless you are unsure, or it is out of scope.")
    judged = label_list(required=False, help_text="The labels that you considered. By default, all.")
    reason = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=MAX_REASON,
        help_text="Why a sentence is non-compliant, or one of the collection's reasons to exclude a record.",
    )
    evidence = EvidenceField(
        required=False, help_text="Sentences, by label. For a label that is left out, your earlier ones stay."
    )
    first = serializers.BooleanField(
        default=False, help_text="Refuse, rather than replace an answer of yours."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["action"] == Decision.Action.LABEL and "labels" not in attrs:
            raise serializers.ValidationError(
                {"labels": "This field is required. [] says that none applies."}
            )
        return attrs


class SamplingSerializer(serializers.Serializer):
    audit_share = serializers.FloatField(required=False, min_value=0, max_value=1)
    overlap_share = serializers.FloatField(
        required=False, min_value=0, max_value=1, help_text="Of items, that go to several curators."
    )
    overlap_curators = serializers.IntegerField(required=False, min_value=2, max_value=MAX_OVERLAP)
