"""Suggestions, leases, the decision log and batches."""

from functools import cached_property

from django.db import models
from django.db.models import Q
from django.utils import timezone

from classifiers.data import Evidence
from curation.accounts.models import User
from curation.jobs.models import Job
from curation.library.label_sets import LabelSetField
from curation.library.labels.snapshot import LabelSnapshot
from curation.library.models import MAX_REASON, Collection, How, Item


class Pick(models.TextChoices):
    """Why an item was served. Only `audit` and `random` give an unbiased sample."""

    AUDIT = "audit"
    RANDOM = "random"
    RANKED = "ranked"
    LIKELIEST = "likeliest"  # Ranked by the chance of one label, so picked for its answer.
    CHOSEN = "chosen"
    OVERLAP = "overlap"  # Another curator has answered it.


class Suggestion(models.Model):
    """The live models' opinion, overwritten in place. Audit items never get one, so none can leak."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="suggestion")
    revision = models.PositiveIntegerField()
    as_of = models.PositiveBigIntegerField()  # The id of the refit job, which orders suggestions by age.
    quick_version = models.PositiveIntegerField()
    deep_version = models.PositiveIntegerField(null=True)
    confidence = models.FloatField(null=True)  # The lowest score among `labels`, kept apart for the filter.
    scores = models.JSONField()  # By label id.
    labels = models.JSONField()
    quotes = models.JSONField(default=dict)  # By label id: what the outside sources that have weight quoted.


class DeepScore(models.Model):
    """The deep model's output, kept so that a quick refit need not run that model again."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="deep_score")
    revision = models.PositiveIntegerField()
    version = models.PositiveIntegerField()
    scores = models.JSONField()  # By label id, like `evidence`.
    evidence = models.JSONField()


class Lease(models.Model):
    """What a curator was served. It outlives their hold on the item, so a late decision is still exact."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="leases", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    revision = models.PositiveIntegerField()
    shown = models.JSONField(null=True)  # The suggestion.
    offered = LabelSetField(default=list)  # Those that have been merged away are passed over.
    proposed = models.JSONField(default=list)  # The model's sentences that they were shown, as `Mark`s.
    outdated_text = models.JSONField(null=True)  # What they read, if other text has replaced it since.
    helped = models.BooleanField(default=False)  # They have been shown a suggestion or others' labels.
    saw_peers = models.BooleanField(default=False)  # Another person's answer has been open to them.
    adjudicating = models.BooleanField(default=False)
    pick = models.CharField(max_length=10, choices=Pick)
    served_at = models.DateTimeField()
    skipped_at = models.DateTimeField(null=True)

    # Not stored. These are for the reply.
    snapshot: LabelSnapshot  # The collection's labels, as the item was served.
    evidence: Evidence  # The model's, by label name.
    hides_labels: bool  # See `blindness.hides_labels`.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "user"], name="one_lease_each")]
        indexes = [
            models.Index(
                fields=["user", "skipped_at"], condition=Q(skipped_at__isnull=False), name="lease_skipped"
            )
        ]


HAS_EVIDENCE = ~Q(evidence=[])
HAS_NOTE = ~Q(note="")


class Decision(models.Model):
    """An entry in the append-only log. To take one back is to add an `undo` that points at it."""

    class Action(models.TextChoices):
        LABEL = "label"
        UNSURE = "unsure"
        OUT_OF_SCOPE = "out-of-scope"
        SKIP = "skip"
        UNDO = "undo"

    ANSWERS = (Action.LABEL, Action.UNSURE, Action.OUT_OF_SCOPE)  # The last two judge no label.

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="decisions")
    item = models.ForeignKey(Item, models.CASCADE, related_name="decisions")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    job = models.ForeignKey(Job, models.RESTRICT, null=True, related_name="+")  # The import that brought it.
    action = models.CharField(max_length=12, choices=Action, default=Action.LABEL)
    how = models.CharField(max_length=12, choices=How)
    undoes = models.OneToOneField("self", models.CASCADE, null=True, related_name="undone_by")

    judged = LabelSetField(default=list)  # The other labels stay unknown, not absent.
    labels = models.JSONField(default=list)  # Those of `judged` that apply.
    first_ticked = models.JSONField(null=True)  # By name, if a merge of labels has since changed `labels`.
    first_judged = models.JSONField(null=True)  # By name, if a merge has since changed what it says.
    complete = models.BooleanField(default=True)  # It judged every label that was on offer to them.
    reason = models.CharField(max_length=MAX_REASON, default="")
    note = models.TextField(default="")
    evidence = models.JSONField(default=list)  # See `evidence.marks.Mark`.

    # A letter for each merge of articles, newest first: the copy that it was made on. See `final_labels`.
    side = models.TextField(default="")
    # The title and abstract that it was about, while the article has other text. Meanwhile it does not count.
    outdated_text = models.JSONField(null=True)

    revision = models.PositiveIntegerField()
    shown = models.JSONField(null=True)
    pick = models.CharField(max_length=10, choices=Pick, default="")
    # In screening, the collection's newest item at the time. A later one could not have been served instead.
    last_item = models.PositiveBigIntegerField(null=True)
    independent = models.BooleanField(default=False)  # A person made it before they could see another's.
    seconds = models.FloatField(null=True)
    key = models.CharField(max_length=200, null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["collection", "user", "key"],
                condition=Q(key__isnull=False),
                name="one_submit_per_key",
            )
        ]
        indexes = [
            models.Index(
                fields=["collection", "user", "id"],
                condition=Q(user__isnull=False),
                name="decision_by_person",
            ),
            models.Index(
                fields=["collection", "item"], condition=HAS_EVIDENCE, name="decision_with_evidence"
            ),
            models.Index(fields=["collection", "item"], condition=HAS_NOTE, name="decision_with_note"),
            # The dashboard counts over this without reading the rows.
            models.Index(
                fields=[
                    *("collection", "created_at", "id", "item", "user"),
                    *("action", "how", "complete", "pick", "seconds"),
                ],
                condition=Q(user__isnull=False),
                name="decision_by_time",
            ),
        ]

    @cached_property
    def label_names(self) -> list[str]:
        """The names of `labels`. Whoever has them at hand sets them, which saves a query."""
        names = self.collection.label_names() if self.labels else {}
        return [names[label] for label in self.labels]

    @property
    def reason_title(self) -> str:
        return self.collection.reason_title(self.reason) if self.reason else ""


class Batch(models.Model):
    """One answer for all that a search found. A proposal until it has a job, which its decisions name."""

    class Action(models.TextChoices):
        ADD = "add", "Add a label"
        REMOVE = "remove", "Remove a label"
        SET = "set", "Set all labels"

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="batches")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    created_at = models.DateTimeField(auto_now_add=True)
    filters = models.JSONField()
    action = models.CharField(max_length=6, choices=Action)
    labels = models.JSONField()  # By the names that they had then.
    reason = models.CharField(max_length=MAX_REASON, default="")
    note = models.TextField(default="")  # For each of its decisions.

    item_ids = models.BinaryField()  # Of those that it is to change, 8 bytes each.
    count = models.PositiveIntegerField()
    left_out = models.JSONField()  # How many of the others, by reason.
    job = models.OneToOneField(Job, models.CASCADE, null=True, related_name="+")

    @property
    def title(self) -> str:
        labels = ", ".join(f"“{name}”" for name in self.labels)
        items = f"{self.count:,} {self.collection.item_noun}{'s' * (self.count != 1)}"
        if self.action == self.Action.SET:
            return f"Set {items} to {labels or 'no label'}"
        if self.action == self.Action.ADD:
            return f"Add {labels} to {items}"
        return f"Mark {items} as not {labels}"

    @property
    def undo(self) -> Job | None:
        """The latest job that set out to undo the batch."""
        return max(self.job.undoings.all(), key=lambda job: job.pk, default=None) if self.job else None

    @property
    def passed_over(self) -> int:
        result = self.job.result if self.job else {}
        return result.get("reached", 0) - result.get("labelled", 0)
