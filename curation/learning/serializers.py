from rest_framework import serializers

from curation.learning.models import ModelVersion
from curation.learning.services import TRAINABLE_KINDS


class TrainingSerializer(serializers.Serializer):
    model = serializers.ChoiceField(TRAINABLE_KINDS, default="lwan")
    encoder = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=500,
        help_text="A short name, hub name or folder. Admins only.",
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
            "examples",
            "fingerprint",
            "metrics",
            "seconds",
            "created_at",
        )
