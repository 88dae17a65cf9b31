from rest_framework import serializers

from classifiers.augmentation.copies import METHODS
from classifiers.kinds import KINDS
from curation.learning.models import ModelVersion


class TrainingSerializer(serializers.Serializer):
    model = serializers.ChoiceField(KINDS, default="lwan")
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
