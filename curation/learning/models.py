"""Model versions, and what learning and automation keep for each collection."""

from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypedDict

from django.db import models
from django.utils import timezone

from classifiers.active.strategies import STRATEGIES
from classifiers.kinds import KINDS
from curation.accounts.models import User
from curation.jobs.models import Job
from curation.library.models import Collection, Item, Label

PURGED = "purged"  # The kind of a version whose row only keeps its number taken.


class Recipe(TypedDict):
    """What a training was asked for: its job's `params`, and then its version's `recipe`."""

    model: str
    encoder: str
    preset: str
    seed: int
    start_from: int | None  # The number of the version that it starts warm from.
    augment: list[str]
    translators: list[str]


class Lineage(TypedDict):
    """What the `details` of a large collection's quick version hold, so that updates can build on it."""

    fitted_by: int  # The job that last fitted it from scratch.
    until: int  # The last decision that it has learnt from.


class Versions(models.QuerySet["ModelVersion"]):
    def numbered(self, number: int | None) -> ModelVersion | None:
        return self.filter(number=number).first() if number else None

    def deep(self) -> Self:
        """Keep the versions that were trained here to go live beside the quick model."""
        return self.filter(kind__in=[name for name, kind in KINDS.items() if kind.blendable])

    def incremental(self) -> Self:
        """Keep the versions that have a `Lineage`."""
        return self.filter(details__has_key="until")


class ModelVersion(models.Model):
    """A model folder, and how it came about. Neither changes once it is written."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=20)  # One of `KINDS`, or `PURGED`.
    encoder = models.TextField(default="")
    augmentation = models.TextField(default="")
    label_ids = models.JSONField()  # In the order of the model's columns.
    label_names = models.JSONField(default=list)  # What its figures call them, which follows a rename.
    fingerprint = models.CharField(max_length=64)  # Of the training data.
    read_at = models.DateTimeField(default=timezone.now)  # When that was read.
    embeddings = models.TextField(default="")  # How many an update had, and whose.
    examples = models.PositiveIntegerField()
    recall = models.FloatField(default=0.95)  # The collection's target at the time.
    metrics = models.JSONField()  # See `Audits.measure`.
    mistakes = models.JSONField(default=list)  # The worst, on audit items.
    details = models.JSONField()
    recipe = models.JSONField(default=dict)  # A `Recipe`, if a training made it.
    comparison = models.JSONField(default=dict)  # With what was live: see `promotion`.
    adopted = models.BooleanField(default=False)  # It was trained elsewhere.
    seconds = models.FloatField()
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Versions.as_manager()

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["collection", "number"], name="version_numbers_differ")
        ]

    @property
    def folder(self) -> Path:
        return self.collection.model_folder(self.number)

    @property
    def is_update(self) -> bool:
        """Say whether an update or a rebuild of the quick model made it, rather than a training."""
        return not (self.recipe or self.adopted)

    @property
    def lineage(self) -> Lineage:
        return Lineage(fitted_by=self.details.get("fitted_by", 0), until=self.details.get("until", 0))

    @property
    def can_be_blended(self) -> bool:
        return self.adopted or (self.kind in KINDS and KINDS[self.kind].blendable)

    @property
    def has_weight(self) -> bool:
        """Say whether it added anything to the quick model when it was trained."""
        return self.comparison.get("adds_to_quick", True)

    @cached_property
    def undone_source(self) -> Job | None:
        """Find an import or a batch that it learnt from, and that has been undone since."""
        if self.adopted:
            return None
        undoings = self.collection.jobs.filter(undoes__isnull=False).exclude(started_at=None)
        if "learnt_from" in self.details:
            undoings = undoings.filter(undoes__in=self.details["learnt_from"])
        else:  # Format 0.1 did not record them.
            undoings = undoings.filter(created_at__gt=self.read_at, undoes__created_at__lt=self.read_at)
        return self.collection.jobs.filter(pk__in=undoings.values("undoes")).first()

    @property
    def headlines(self) -> dict[str, dict[str, Any]]:
        return {source: self.collection.task.headline(figures) for source, figures in self.metrics.items()}

    @property
    def is_live(self) -> bool:
        return self.number in (self.collection.quick_version, self.collection.deep_version)


class Scoreboard(models.Model):
    """How the suggestions that curators now get do on the audit items."""

    collection = models.OneToOneField(Collection, models.CASCADE, primary_key=True, related_name="scoreboard")
    metrics = models.JSONField()
    mistakes = models.JSONField(default=list)
    blended = models.BooleanField()
    notice = models.TextField(default="")  # Why the last update did not go live.
    outlook = models.JSONField(default=list)  # What each promise would automate.

    # For a binary task: the score at which an item passes, and what other cuts would do.
    alpha = models.FloatField(null=True)
    tradeoff = models.JSONField(default=list)
    tradeoff_sentences = models.PositiveIntegerField(default=0)
    weighing = models.JSONField(default=dict)  # For sentences: what flags them, with a product and without.

    @property
    def encoders(self) -> list[str]:
        collection = self.collection
        numbers = [collection.quick_version, collection.deep_version * self.blended]
        return sorted({version.encoder for version in collection.versions.filter(number__in=numbers)} - {""})


class CurvePoint(models.Model):
    """How the suggestions did on the audit items when there were so many examples."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="curve")
    source = models.CharField(max_length=10)
    step = models.PositiveIntegerField()  # Rises with the logarithm of the examples, so points stay few.
    examples = models.PositiveIntegerField()
    audits = models.PositiveIntegerField()
    f1 = models.FloatField()

    class Meta:
        ordering = ["examples"]
        constraints = [
            models.UniqueConstraint(fields=["collection", "source", "step"], name="one_point_a_step")
        ]


class Policy(models.Model):
    """What a manager has decided about a collection's learning."""

    collection = models.OneToOneField(Collection, models.CASCADE, primary_key=True, related_name="policy")
    strategy = models.CharField(max_length=20, default=STRATEGIES[0])
    label = models.ForeignKey(Label, models.SET_NULL, null=True, related_name="+")  # For most-likely.
    every_hours = models.PositiveIntegerField(default=0)  # Retraining; 0 is never, as in the next.
    after_decisions = models.PositiveIntegerField(default=0)
    set_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    trained_at = models.DateTimeField(null=True)  # When a training was last asked for.
    trained_until = models.PositiveBigIntegerField(default=0)  # The last decision at that time.
    rollback_to = models.PositiveIntegerField(null=True)  # A deep version, or 0 for the quick model alone.
    chosen_until = models.PositiveBigIntegerField(default=0)  # Audits up to here helped choose a model.
    ranked_with_outside = models.BooleanField(default=False)  # In screening, at any time: a report says so.

    @classmethod
    def of(cls, collection: Collection) -> Policy:
        policy = cls.objects.filter(collection=collection).first() or cls(collection=collection)
        if policy.set_by_id is None:
            policy.strategy = collection.task.default_strategy
        return policy

    @classmethod
    def store(cls, collection: Collection, **fields: object) -> None:
        cls.objects.update_or_create(collection=collection, defaults=fields)


class Doubt(models.Model):
    """A decided item that is worth showing again. Each update replaces these."""

    class Kind(models.TextChoices):
        SECOND_LOOK = "second-look"  # The model disagrees with its labels.
        RECHECK = "recheck"  # A label that nobody judged is likely.

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="doubts")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=12, choices=Kind)
    strength = models.FloatField()
    labels = models.JSONField()  # What the model would choose.
    decisions = models.PositiveIntegerField()  # How many the item had, so that one more settles the doubt.


class Automation(models.Model):
    """A promise about one frozen model. At most one waits or is active at a time."""

    class State(models.TextChoices):
        WAITING = "waiting"  # For audits.
        ACTIVE = "active"
        PAUSED = "paused"  # By itself.
        REFUSED = "refused"
        STOPPED = "stopped"

    CURRENT = (State.WAITING, State.ACTIVE)

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="automations")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    created_at = models.DateTimeField(auto_now_add=True)
    promise = models.FloatField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    explanation = models.TextField(default="")

    quick_version = models.PositiveIntegerField()
    deep_version = models.PositiveIntegerField()
    audits_after = models.PositiveBigIntegerField()  # Earlier decisions are spent.
    evidence = models.JSONField(default=dict)  # While it waits: the audits that it has and needs.
    test_now = models.BooleanField(default=False)
    frozen = models.JSONField(null=True)  # See `automation.pinned.Frozen`.

    tested_until = models.PositiveBigIntegerField(null=True)  # The last decision that the test saw.
    certificate = models.JSONField(null=True)
    covered_until = models.PositiveBigIntegerField(default=0)  # Later items wait for audits of their own.
    paused_at = models.PositiveBigIntegerField(null=True)  # The last decision when audits contradicted it.
    fresh = models.JSONField(default=dict)  # The audits since, and the errors among them.

    class Meta:
        ordering = ["-pk"]

    @property
    def audits_missing(self) -> int:
        return max(self.evidence["audits_needed"] - self.evidence["audits"], 0)


class PinnedScore(models.Model):
    """The frozen model's answer for an item. Audit items have one too, which is never shown."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="pinned_score")
    automation = models.ForeignKey(Automation, models.CASCADE, related_name="scores")
    revision = models.PositiveIntegerField()
    confidence = models.FloatField()
    labels = models.JSONField()


class WithheldSuggestion(models.Model):
    """What an audit item would have been served with. It is never shown, and stays once somebody answers."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="withheld")
    labels = models.JSONField()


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
    wording = models.CharField(max_length=64, default="")  # A hash of the text that was embedded.


class OutsideSource(models.Model):
    """A model that is not ours: a team's own, whose scores come by REST, or the collection's LLM."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="outside_sources", db_index=False)
    name = models.CharField(max_length=100)
    standing = models.JSONField(default=dict)  # See `outside.standing.Standing`. Each update renews it.

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["collection", "name"], name="source_names_differ")]


class OutsideScore(models.Model):
    """What a source said of an item. Audit items have these too, so none is ever shown as it stands."""

    source = models.ForeignKey(OutsideSource, models.CASCADE, related_name="scores", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="outside_scores", db_index=False)
    revision = models.PositiveIntegerField()
    scores = models.JSONField(default=dict)  # By label id. A label that is missing is unknown, not absent.
    evidence = models.JSONField(default=dict)  # As a deep score's: places in the text, and none of its words.
    # The collection's last decision when it arrived. None if it is known to be made without the answer.
    last_decision = models.PositiveBigIntegerField(null=True)

    # For an LLM.
    guidelines = models.BigIntegerField(default=0)  # The version of the labels that it was asked with.
    retry_at = models.DateTimeField(null=True)  # Set until the last question has a usable answer.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "source"], name="one_score_per_source")]
        indexes = [models.Index(fields=["source", "item"], name="outside_score_by_source")]


class Endpoint(models.Model):
    """The OpenAI-compatible server that an admin has chosen for a collection."""

    collection = models.OneToOneField(Collection, models.CASCADE, primary_key=True, related_name="endpoint")
    source = models.OneToOneField(OutsideSource, models.CASCADE, related_name="endpoint")
    set_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    enabled = models.BooleanField(default=False)
    url = models.TextField()
    model = models.CharField(max_length=200)
    sealed_key = models.TextField(default="")  # See `outside.endpoints`.
    examples = models.PositiveSmallIntegerField(default=3)
    daily_budget = models.PositiveIntegerField(default=500)  # Requests.
    unsupported = models.JSONField(default=list)  # The optional fields of a request that it has refused.

    day = models.DateField(null=True)  # In UTC.
    requests = models.PositiveIntegerField(default=0)  # On that day, answered or not.
    failures = models.PositiveIntegerField(default=0)  # In a row.
    problem = models.TextField(default="")  # The last of them, in our own words.
    paused_until = models.DateTimeField(null=True)

    @property
    def requests_today(self) -> int:
        return self.requests if self.day == timezone.now().date() else 0

    @property
    def is_paused(self) -> bool:
        return self.paused_until is not None and self.paused_until > timezone.now()

    @property
    def may_be_asked(self) -> bool:
        return self.enabled and not self.is_paused and self.requests_today < self.daily_budget
