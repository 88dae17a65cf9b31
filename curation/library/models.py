"""Collections with their members and labels, articles, and the items that are reviewed."""

import secrets
from functools import cached_property
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection, models
from django.db.models import Q

from classifiers.tasks.base import Task
from classifiers.tasks.registry import TASKS
from classifiers.text.sentences import sentence_offsets
from curation.accounts.models import User
from curation.library.label_sets import LabelSetField
from curation.library.labels.snapshot import LabelSnapshot

UNRANKED = 2**31 - 1
MAX_REASON = 200
SNAPSHOTS_KEPT = 20

_snapshots: dict[int, LabelSnapshot] = {}  # By collection.


class Role(models.TextChoices):
    """A member's role. Each may do all that the one before it may."""

    READER = "reader"
    CURATOR = "curator"
    REVIEWER = "reviewer"
    MANAGER = "manager"


class How(models.TextChoices):
    """How a decision was made."""

    BLIND = "blind"
    ASSISTED = "assisted"
    BULK = "bulk"
    IMPORTED = "imported"
    AUTOMATIC = "automatic"
    ADJUDICATED = "adjudicated"


BY_A_PERSON = (How.BLIND, How.ASSISTED, How.ADJUDICATED)


class Collection(models.Model):
    class Kind(models.TextChoices):
        TOPICS = "topics"
        SCREENING = "screening"
        COMPLIANCE = "compliance"

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.TOPICS)
    audit_share = models.FloatField(default=0.1)
    overlap_share = models.FloatField(default=0)  # Of items, that go to several curators.
    overlap_curators = models.PositiveSmallIntegerField(default=2)
    recall = models.FloatField(default=0.95)  # Of non-compliant sentences, which the models' cut aims at.
    reasons = models.JSONField(default=list)  # The manager's own, where the task has none.
    required_groups = models.JSONField(default=list)  # Groups of labels, of which an answer must have one.
    evidence_required = models.BooleanField(default=False)  # Each label needs a sentence that supports it.
    queue_closed = models.BooleanField(default=False)  # It serves only what awaits a second answer.
    has_webhooks = models.BooleanField(default=False, db_default=False)  # Saves each decision a query.
    created_at = models.DateTimeField(auto_now_add=True)

    # Numbers of the live model versions, or 0 before the first.
    quick_version = models.PositiveIntegerField(default=0)
    deep_version = models.PositiveIntegerField(default=0)

    # Counters. Background work is due when they have moved since it last ran.
    changes = models.PositiveBigIntegerField(default=0)
    text_changes = models.PositiveBigIntegerField(default=0)

    turns = models.PositiveBigIntegerField(default=0)  # Items served, which paces the audits.

    @property
    def task(self) -> Task:
        return TASKS[self.kind]

    @property
    def by_sentence(self) -> bool:
        """Whether its items are the sentences of documents, and not whole articles."""
        return self.kind == self.Kind.COMPLIANCE

    @property
    def item_noun(self) -> str:
        return "sentence" if self.by_sentence else "article"

    @property
    def reason_titles(self) -> dict[str, str]:
        """The reasons on offer, by the name that a decision stores. A team's own reason is its own name."""
        return self.task.fixed_reasons or {reason: reason for reason in self.reasons}

    def reason_title(self, name: str) -> str:
        return self.task.fixed_reasons.get(name, name)

    def model_folder(self, version: int) -> Path:
        return settings.HOME / "models" / str(self.pk) / str(version)

    def label_snapshot(self) -> LabelSnapshot:
        """Return the labels as they stand. It takes one small query, unless a label has changed."""
        snapshot = _snapshots.get(self.pk)
        if not snapshot or snapshot.version != self._sum_of_stamps():
            if len(_snapshots) > SNAPSHOTS_KEPT:
                _snapshots.clear()
            snapshot = _snapshots[self.pk] = LabelSnapshot(Label.objects.filter(collection=self))
        return snapshot

    def _sum_of_stamps(self) -> int:
        with connection.cursor() as cursor:  # A decision asks several times, and the ORM is slow to ask.
            cursor.execute("SELECT SUM(stamp) FROM library_label WHERE collection_id = %s", [self.pk])
            return int(cursor.fetchone()[0] or 0)

    def label_names(self) -> dict[int, str]:
        """Return the labels' names by id. Retired ones are there too, since earlier decisions name them."""
        return dict(self.label_snapshot().names)

    def all_labels(self) -> list[Label]:
        """Return the labels, to be read only."""
        return list(self.label_snapshot().labels.values())

    def curating_members(self) -> models.QuerySet[Member]:
        """Return the members who may decide items, which readers may not."""
        return self.members.exclude(role=Role.READER)

    def offered_labels(self) -> models.QuerySet[Label]:
        return self.labels.filter(retired=False)


class Member(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "user"], name="one_role_each")]


class Hue(models.IntegerChoices):
    """The labels' palette, in degrees of OKLCH. Each theme makes its own shades."""

    RED = 25
    ORANGE = 58
    YELLOW = 95
    LIME = 125
    GREEN = 150
    TEAL = 182
    CYAN = 215
    BLUE = 250
    INDIGO = 277
    VIOLET = 302
    MAGENTA = 328
    PINK = 355


COLOURS = [name.lower() for name in Hue.names]


def new_stamp() -> int:
    """Return a random number for a label that is written. Unlike a count, no rollback brings one back."""
    return secrets.randbits(48)


class LabelQuerySet(models.QuerySet["Label"]):
    def update(self, **fields: Any) -> int:
        return super().update(**fields | {"stamp": new_stamp()})


class Label(models.Model):
    """A label of one collection. Everything else refers to it by id, so its name is free to change."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=200)
    description = models.TextField(default="")
    described_at = models.DateTimeField(null=True)  # When that was last edited.
    key = models.CharField(max_length=1, default="")
    hue = models.PositiveSmallIntegerField(choices=Hue, default=Hue.BLUE)
    retired = models.BooleanField(default=False)  # Items keep it, but it is no longer offered or suggested.
    added_later = models.BooleanField(default=False)  # Or once retired: a file may well not know it.

    # Its place in a vocabulary. `hierarchy.Hierarchy` answers questions about parents and groups.
    identifier = models.CharField(max_length=200, default="")
    synonyms = models.JSONField(default=list)
    parents = models.JSONField(default=list)  # The ids of the broader labels.
    group = models.CharField(max_length=100, default="")  # An item has at most one label of a group.
    replaced_by = models.JSONField(default=list)  # Identifiers, as the release that made it obsolete gave.
    edited = models.JSONField(default=list)  # The fields that a person has set, which a release leaves alone.

    # Files, and pages that were open at the time, still find it by these.
    former_names = models.JSONField(default=list)
    merged_names = models.JSONField(default=list)  # Of the labels that were merged into it.
    other_identifiers = models.JSONField(default=list)  # The secondary ones that its vocabulary gives.
    merged_identifiers = models.JSONField(default=list)
    names_left_at = models.DateTimeField(null=True)  # When its former or merged names last grew.
    name_taken_at = models.DateTimeField(null=True)  # When a vocabulary gave it another label's name.
    merged_at = models.DateTimeField(null=True)  # A model that is older learnt something narrower.
    merging_into = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")

    # Every write renews it, so their sum tells whether any label of a collection has changed.
    stamp = models.BigIntegerField(default=new_stamp)

    objects = LabelQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["collection", "stamp"], name="label_stamps")]
        constraints = [
            models.UniqueConstraint(fields=["collection", "name"], name="label_names_differ"),
            models.UniqueConstraint(
                fields=["collection", "key"], condition=~models.Q(key=""), name="label_keys_differ"
            ),
            models.UniqueConstraint(
                fields=["collection", "identifier"],
                condition=~models.Q(identifier=""),
                name="label_identifiers_differ",
            ),
        ]

    def save(self, *, update_fields: Any = None, **options: Any) -> None:
        self.stamp = new_stamp()
        super().save(update_fields=update_fields and [*update_fields, "stamp"], **options)

    @property
    def colour(self) -> str:
        return Hue(self.hue).name.lower()


class JournalKey(models.Func):
    """A journal's name as it is compared: in any letter case, and short enough for an index."""

    template = "LOWER(SUBSTR(%(expressions)s, 1, 200))"


class Article(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="articles", db_index=False)
    pmid = models.CharField(max_length=12, null=True)
    doi = models.CharField(max_length=255, default="")
    local_id = models.CharField(max_length=255, default="")

    # In a compliance collection, text never changes under its verdicts: a new version replaces the article.
    version = models.PositiveIntegerField(default=1)
    previous = models.OneToOneField("self", models.SET_NULL, null=True, related_name="replacement")
    superseded = models.BooleanField(default=False)
    group = models.CharField(max_length=255, default="")  # Those that share one are audited together.

    title = models.TextField(default="")
    abstract = models.TextField(default="")  # Or the text of a document, or a lone sentence.
    journal = models.TextField(default="")
    year = models.IntegerField(null=True)
    authors = models.JSONField(default=list)
    keywords = models.JSONField(default=list)
    publication_types = models.JSONField(default=list)

    retracted = models.BooleanField(default=False)
    deleted = models.BooleanField(default=False)  # From PubMed.
    text_changed = models.BooleanField(default=False)  # Since it first arrived.

    # Hashes by which a repeated record finds its article: see `identity`.
    doi_key = models.BigIntegerField(null=True)
    local_key = models.BigIntegerField(null=True)
    text_key = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "pmid"], name="one_article_per_pmid")]
        indexes = [
            models.Index(
                fields=["collection", key], name=f"article_by_{key}", condition=Q((f"{key}__isnull", False))
            )
            for key in ("doi_key", "local_key")
        ]
        # For the filters.
        indexes += [
            models.Index(fields=["collection", "text_key"], name="article_by_text_key"),
            models.Index(fields=["collection", "year", "id"], name="article_by_year"),
            models.Index("collection", JournalKey("journal"), name="article_by_journal"),
            models.Index(fields=["collection"], condition=models.Q(abstract=""), name="article_no_abstract"),
            *(
                models.Index(fields=["collection"], condition=models.Q((flag, True)), name=f"article_{flag}")
                for flag in ("retracted", "deleted", "text_changed")
            ),
        ]

    @cached_property
    def sentences(self) -> list[tuple[str, int, int]]:
        """Each sentence's field, start and end. Whoever knows better, such as a file's reader, sets them."""
        fields = {"title": self.title, "abstract": self.abstract}
        return [(field, *span) for field, text in fields.items() for span in sentence_offsets(text)]


class Alias(models.Model):
    """The keys that an article had before a merge, by which a repeated record still finds it."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="aliases", db_index=False)
    article = models.ForeignKey(Article, models.CASCADE, related_name="aliases")
    pmid = models.CharField(max_length=12, null=True)
    local_id = models.CharField(max_length=255)
    title = models.TextField()
    doi_key = models.BigIntegerField(null=True)
    local_key = models.BigIntegerField(null=True)
    text_key = models.BigIntegerField()
    record = models.JSONField(null=True)  # All fields of the article that was merged away.
    copy_id = models.BigIntegerField(null=True)  # The id that it had. None if the keys are `article`'s own.

    class Meta:
        indexes = [
            models.Index(fields=["collection", key], name=f"alias_by_{key}")
            for key in ("pmid", "doi_key", "local_key", "text_key")
        ]


class Upload(models.Model):
    """The file, or the pasted text, that an article was read from."""

    article = models.OneToOneField(Article, models.CASCADE, primary_key=True, related_name="upload")
    sha256 = models.CharField(max_length=64, db_index=True)
    blocks = models.JSONField()  # [kind, start, end] each.
    unread = models.JSONField()  # A line for each image or other part that has no text.
    file_name = models.TextField(default="")  # Empty for pasted text, and where the file was not kept.
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    created_at = models.DateTimeField(auto_now_add=True)


class UploadPart(models.Model):
    """A piece of the uploaded file. Pieces are small, so that a download or a backup needs little memory."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    data = models.BinaryField()


class Item(models.Model):
    """What is reviewed: a whole article or, where `field` is set, one of its sentences."""

    class State(models.TextChoices):
        OPEN = "open"
        AWAITING = "awaiting", "Awaiting another curator"
        DECIDED = "decided"
        DISPUTED = "disputed", "For a reviewer"  # Curators disagree, or one is unsure.
        OUT_OF_SCOPE = "out-of-scope", "Out of scope"
        SUPERSEDED = "superseded"  # Still undecided when a new version replaced its document.

    # A curator may yet be given these, so nobody is shown another's answer: see `review.blindness`.
    SEALED = (State.OPEN, State.AWAITING)

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="items", db_index=False)
    article = models.ForeignKey(Article, models.CASCADE, related_name="items", db_index=False)
    field = models.CharField(max_length=10, default="")
    start = models.PositiveIntegerField(default=0)
    end = models.PositiveIntegerField(default=0)
    text = models.TextField(default="")  # A sentence's, so that reading it does not load its whole document.
    revision = models.PositiveIntegerField(default=1)  # Goes up when what a model reads has changed.

    draw = models.FloatField()  # A hash between 0 and 1: the item's place in random order.
    audit = models.BooleanField()
    rank = models.PositiveIntegerField(default=UNRANKED)
    held_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)
    held_until = models.DateTimeField(null=True)
    curators = models.PositiveSmallIntegerField(default=1)  # How many must answer. Fixed by the first answer.

    # These follow from the item's decisions. A label outside `judged` is unknown, not absent.
    state = models.CharField(max_length=12, choices=State, default=State.OPEN)
    labels = models.JSONField(default=list)
    judged = LabelSetField(default=list)
    decided_by = models.CharField(max_length=12, choices=How, default="")
    reason = models.CharField(max_length=MAX_REASON, default="")
    note = models.TextField(default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["article", "field", "start"], name="one_item_per_span")
        ]
        indexes = [
            models.Index(fields=["collection", "id"], name="item_in_order"),
            models.Index(fields=["collection", "state", "audit", "rank", "draw"], name="item_queue"),
            models.Index(fields=["collection", "state", "audit", "draw"], name="item_random_order"),
            models.Index(fields=["collection", "held_by"], name="item_held"),
            models.Index(fields=["collection", "state", "decided_by", "audit", "id"], name="item_counts"),
            models.Index(
                fields=["collection", "curators", "state", "id"],
                condition=models.Q(curators__gt=1),
                name="item_overlapping",
            ),
        ]
