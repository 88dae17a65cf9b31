from pathlib import Path

from django.db import models

from curation.accounts.models import User
from curation.library.models import Collection, Item, Label

BLENDED_KINDS = ("lwan", "gan-bert", "bert", "sbert")  # The others are trained to be compared.


class ModelVersion(models.Model):
    """A model folder, and how it came about. Neither changes once it is written."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=20)
    encoder = models.TextField(default="")
    augmentation = models.TextField(default="")
    label_ids = models.JSONField()  # In the order of the model's columns.
    fingerprint = models.CharField(max_length=64)  # Of the training data.
    examples = models.PositiveIntegerField()
    recall = models.FloatField(default=0.95)  # The collection's target at the time.
    metrics = models.JSONField()  # See `Audits.measure`.
    details = models.JSONField()
    seconds = models.FloatField()
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["collection", "number"], name="version_numbers_differ")
        ]

    @property
    def folder(self) -> Path:
        return self.collection.model_folder(self.number)

    @property
    def is_quick(self) -> bool:
        return self.kind == "quick"

    @property
    def can_be_blended(self) -> bool:
        return self.kind in BLENDED_KINDS

    @property
    def is_live(self) -> bool:
        return self.number in (self.collection.quick_version, self.collection.deep_version)


class Scoreboard(models.Model):
    """How the suggestions that curators now get do on the audit items."""

    collection = models.OneToOneField(Collection, models.CASCADE, primary_key=True, related_name="scoreboard")
    metrics = models.JSONField()
    blended = models.BooleanField()

    # For compliance: the score at which a sentence passes, and what other cuts would do.
    alpha = models.FloatField(null=True)
    tradeoff = models.JSONField(default=list)
    tradeoff_sentences = models.PositiveIntegerField(default=0)

    @property
    def encoders(self) -> list[str]:
        collection = self.collection
        numbers = [collection.quick_version, collection.deep_version * self.blended]
        return sorted({version.encoder for version in collection.versions.filter(number__in=numbers)} - {""})


class Vector(models.Model):
    embedder = models.TextField()
    vector = models.BinaryField()  # Little-endian float16.

    class Meta:
        abstract = True


class ItemEmbedding(Vector):
    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="embedding")
    revision = models.PositiveIntegerField()


class LabelEmbedding(Vector):
    label = models.OneToOneField(Label, models.CASCADE, primary_key=True, related_name="embedding")
