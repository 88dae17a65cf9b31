"""The shapes of learning's REST calls."""

import math
from typing import Any

from rest_framework import serializers

from classifiers.active.strategies import STRATEGIES
from classifiers.kinds import KINDS
from classifiers.neural.hyperparameters import OFFERED_PRESETS
from classifiers.text.augmentation.copies import METHODS
from curation.learning.models import ModelVersion, Policy
from curation.library.limits import MAX_LENGTH, MAX_LIST_ITEMS
from curation.library.views.listed_labels import number_listed
from curation.review.views.replies import ItemReply
from curation.web.filters import commonest_first

MAX_PREDICTED = 200
MAX_HOURS = 24 * 366
MAX_DECISIONS = 1_000_000


class ShareField(serializers.FloatField):
    """From 50% to 99%, in whole percent."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0.5, max_value=0.99, **options)

    def to_internal_value(self, data: Any) -> float:
        share = super().to_internal_value(data)
        if not math.isclose(share, round(share, 2)):  # This refuses NaN too, which would pass the limits.
            raise serializers.ValidationError("Give a whole percentage, as a share such as 0.95.")
        return round(share, 2)


class PolicySerializer(serializers.Serializer):
    strategy = serializers.ChoiceField(STRATEGIES, required=False)
    label = serializers.CharField(required=False, allow_blank=True, help_text="For `most-likely`.")  # type: ignore[assignment]
    every_hours = serializers.IntegerField(
        required=False, min_value=0, max_value=MAX_HOURS, help_text="0 is never."
    )
    after_decisions = serializers.IntegerField(
        required=False, min_value=0, max_value=MAX_DECISIONS, help_text="0 is never."
    )


def policy_fields(policy: Policy) -> dict[str, Any]:
    fields = {name: getattr(policy, name) for name in ("strategy", "every_hours", "after_decisions")}
    return fields | {"label": policy.label.name if policy.label else ""}


class ArchiveSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="A version's download, as multipart.")


class TrainingSerializer(serializers.Serializer):
    model = serializers.ChoiceField(
        list(KINDS), required=False, help_text="By default, `lwan` or `gan-bert`."
    )
    encoder = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=500,
        help_text="A short name, hub name or folder. Admins only, but for a short name that is at hand.",
    )
    preset = serializers.ChoiceField(
        ["default", *OFFERED_PRESETS, "paper"],
        default="default",
        help_text="`default` is `best` on a GPU, and otherwise `fast`.",
    )
    warm_start = serializers.BooleanField(default=False, help_text="Start from the live LWAN.")
    augment = serializers.ListField(child=serializers.ChoiceField(list(METHODS)), default=list, max_length=10)
    translators = serializers.ListField(
        child=serializers.CharField(max_length=500),
        required=False,
        min_length=2,
        max_length=2,
        help_text="English to Spanish and back, instead of Marian. Admins only.",
    )
    seed = serializers.IntegerField(default=0, min_value=0, max_value=2**31 - 1)


class VersionSerializer(serializers.ModelSerializer):
    live = serializers.BooleanField(source="is_live")
    metrics = serializers.SerializerMethodField(help_text="On audit items, under `curators` and `imported`.")
    comparison = serializers.DictField(help_text="With what was live; `passed` says whether it went live.")

    class Meta:
        model = ModelVersion
        fields = (
            *("number", "kind", "live", "encoder", "augmentation", "examples", "fingerprint"),
            *("metrics", "comparison", "adopted", "seconds", "created_at"),
        )

    def get_metrics(self, version: ModelVersion) -> dict[str, Any]:
        return {source: self._shortened(figures) for source, figures in version.metrics.items()}

    def _shortened(self, figures: dict[str, Any]) -> dict[str, Any]:
        rows = figures.get("per_label", {})
        most = number_listed(len(rows), self.context.get("labels"))
        if len(rows) <= most:
            return figures
        return figures | {"per_label": dict(commonest_first(rows)[:most]), "label_count": len(rows)}


def _text(field: str, **options: Any) -> serializers.CharField:
    return serializers.CharField(
        default="", allow_blank=True, max_length=MAX_LENGTH[field], trim_whitespace=False, **options
    )


def _terms(field: str) -> serializers.ListField:
    term = serializers.CharField(max_length=MAX_LENGTH[field])
    return serializers.ListField(child=term, default=list, max_length=MAX_LIST_ITEMS)


class TextSerializer(serializers.Serializer):
    """A record to score, within the limits of one that is imported."""

    # So that an item, a row of an export or a record for an import can be sent as it is.
    passed_over = (
        *ItemReply.__annotations__,
        *("label", "checked_by_person", "unjudged_labels", "suggested_labels", "retired_labels"),
        "label_identifiers",
    )

    title = _text("title")
    abstract = _text("abstract")
    text = _text("text", help_text="A sentence.")
    keywords = _terms("keywords")
    publication_types = _terms("publication_types")

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if not (data["title"] + data["abstract"] + data["text"]).strip():
            raise serializers.ValidationError("It has no title, abstract or text.")
        return data


class PredictSerializer(serializers.Serializer):
    records = serializers.ListField(child=TextSerializer(), allow_empty=False, max_length=MAX_PREDICTED)
    all_scores = serializers.BooleanField(default=False, help_text="Score every label, even of over 50.")
