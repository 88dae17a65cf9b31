from typing import Any

from rest_framework import serializers

from classifiers.augmentation.copies import METHODS
from classifiers.kinds import KINDS
from curation.learning.models import ModelVersion
from curation.library.serializers import SpanSerializer
from curation.review.serializers import label_list

MAX_PREDICTED = 200
MAX_TEXT = 50_000


class TrainingSerializer(serializers.Serializer):
    model = serializers.ChoiceField(KINDS, required=False, help_text="By default, `lwan` or `gan-bert`.")
    encoder = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=500,
        help_text="A short name, hub name or folder. Admins only.",
    )
    preset = serializers.ChoiceField(["default", "paper"], default="default")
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
    metrics = serializers.JSONField(help_text="On audit items, under `curators` and `imported`.")

    class Meta:
        model = ModelVersion
        fields = (
            "number",
            "kind",
            "live",
            "encoder",
            "augmentation",
            "examples",
            "fingerprint",
            "metrics",
            "seconds",
            "created_at",
        )


class TextSerializer(serializers.Serializer):
    title = serializers.CharField(default="", allow_blank=True, max_length=MAX_TEXT, trim_whitespace=False)
    abstract = serializers.CharField(default="", allow_blank=True, max_length=MAX_TEXT, trim_whitespace=False)
    text = serializers.CharField(
        default="", allow_blank=True, max_length=MAX_TEXT, trim_whitespace=False, help_text="A sentence."
    )
    keywords = serializers.ListField(
        child=serializers.CharField(max_length=500), default=list, max_length=200
    )
    publication_types = serializers.ListField(
        child=serializers.CharField(max_length=500), default=list, max_length=200
    )

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if not (data["title"] + data["abstract"] + data["text"]).strip():
            raise serializers.ValidationError("It has no title, abstract or text.")
        return data


class PredictSerializer(serializers.Serializer):
    records = serializers.ListField(child=TextSerializer(), allow_empty=False, max_length=MAX_PREDICTED)


class PredictionSerializer(serializers.Serializer):
    labels = label_list()
    scores = serializers.DictField(child=serializers.FloatField())
    evidence = serializers.DictField(child=SpanSerializer(many=True), help_text="By label, strongest first.")


class PredictionsSerializer(serializers.Serializer):
    results = PredictionSerializer(many=True)
    thresholds = serializers.DictField(child=serializers.FloatField())
    quick_version = serializers.IntegerField()
    deep_version = serializers.IntegerField(allow_null=True)
