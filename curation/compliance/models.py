"""Sign-offs, products with their prescribing information, a collection's rules, and what checks found."""

from datetime import datetime
from typing import NamedTuple

from django.db import models
from django.utils import timezone

from classifiers.promotion.reference.labelling import SECTION_KINDS
from curation.accounts.models import User
from curation.library.models import Article, Collection, Item


class Discipline(models.TextChoices):
    MEDICAL = "medical"
    LEGAL = "legal"
    REGULATORY = "regulatory"


class Requirement(models.Model):
    """The sign-offs that a manager has required. A collection's newest is in force."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="requirements")
    disciplines = models.JSONField()
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]


class Lapse(NamedTuple):
    """The change that ended a sign-off."""

    created_at: datetime
    user: User | None
    subject: str  # What was changed, in words.
    sentence: str = ""


class SignOff(models.Model):
    """A reviewer's word on one version of a document. It is never changed, and lapses if its grounds do."""

    class Outcome(models.TextChoices):
        APPROVED = "approved", "Approved"
        REJECTED = "rejected", "Changes needed"

    LAPSED = "lapsed"
    PARTIAL = "partial"  # A document's status while some of the required sign-offs are missing.

    article = models.ForeignKey(Article, models.CASCADE, related_name="sign_offs")
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    name = models.CharField(max_length=200)
    comment = models.TextField(default="")
    sha256 = models.CharField(max_length=64)  # Of the file.
    verdicts = models.CharField(max_length=64)  # A hash of the verdicts that were signed.
    last_decision = models.PositiveBigIntegerField(default=0)  # The id that the log had reached.
    last_confirmation = models.PositiveBigIntegerField(default=0)  # Likewise, for the checklist.
    non_compliant = models.PositiveIntegerField()
    omissions = models.PositiveIntegerField(default=0)
    discipline = models.CharField(max_length=20, choices=Discipline, default="")
    required = models.JSONField(default=list)  # The disciplines that an approval needed at the time.
    created_at = models.DateTimeField(auto_now_add=True)

    lapse: Lapse | None = None  # The first change since, which `sign_offs_of` looks up.

    class Meta:
        ordering = ["-pk"]

    @property
    def outcome(self) -> Outcome:
        return self.Outcome.REJECTED if self.non_compliant or self.omissions else self.Outcome.APPROVED


class Product(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="products", db_index=False)
    name = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "name"], name="product_names_differ")]

    def __str__(self) -> str:
        return self.name


class ProductVersion(models.Model):
    """One edition of a product's prescribing information. It is never changed."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    drug_name = models.TextField(default="")  # As the file gives it.
    sections = models.JSONField()  # Each has a `kind`, a `title` and a `text`.
    file_name = models.TextField()
    sha256 = models.CharField(max_length=64)  # Of the file.
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["product", "number"], name="one_edition_per_number")]


class DocumentProduct(models.Model):
    """The prescribing information that a version of a document is checked against."""

    article = models.OneToOneField(Article, models.CASCADE, primary_key=True, related_name="checked_against")
    # None once its product has been taken away.
    version = models.ForeignKey(ProductVersion, models.RESTRICT, null=True, related_name="documents")
    # Nobody, if it was inherited or followed new prescribing information.
    set_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    set_at = models.DateTimeField(default=timezone.now)  # When `version` last changed.


class Confirmation(models.Model):
    """A reviewer's answer on one line of a document's checklist. A later one replaces it, and both stay."""

    class Answer(models.TextChoices):
        CONVEYED = "conveyed", "Conveyed"
        NOT_NEEDED = "not-needed", "Not needed"
        OMITTED = "omitted", "Omitted"

    article = models.ForeignKey(Article, models.CASCADE, related_name="confirmations")
    version = models.ForeignKey(ProductVersion, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=30)  # Of section.
    answer = models.CharField(max_length=20, choices=Answer)
    note = models.TextField(default="")
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    @property
    def title(self) -> str:
        return SECTION_KINDS[self.kind]


class CollectionRule(models.Model):
    """A collection's own rule, or what it has changed in a built-in one."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="rules", db_index=False)
    key = models.CharField(max_length=100)
    fields = models.JSONField(default=dict)  # Of a built-in rule, only those that differ.
    enabled = models.BooleanField(default=True)
    changed_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["collection", "key"], name="rule_keys_differ")]


class SentenceCheck(models.Model):
    """What the rules and the labelling say of a sentence. It is overwritten when it is checked again."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="sentence_check")
    basis = models.CharField(max_length=64)  # A hash of the rules, models and claims that it came from.
    version = models.ForeignKey(ProductVersion, models.CASCADE, null=True, related_name="+")
    findings = models.JSONField(default=list)
    support = models.JSONField(null=True)  # The passage that bears the sentence out.
    score = models.FloatField()  # The log-odds that it is non-compliant.
    cleared = models.BooleanField(default=False)  # It repeats a cleared claim, word for word.
    signals = models.JSONField(default=dict)  # Whatever else the stacking weighs.
    # The cleared claim that it quotes, so that purging that claim's document takes the quotation too.
    claim = models.ForeignKey(Item, models.CASCADE, null=True, related_name="+")


class DocumentCheck(models.Model):
    """What a document as a whole was found to convey, before any reviewer has confirmed it."""

    article = models.OneToOneField(Article, models.CASCADE, primary_key=True, related_name="document_check")
    basis = models.CharField(max_length=64)  # As for a sentence.
    version = models.ForeignKey(ProductVersion, models.CASCADE, null=True, related_name="+")
    missing = models.JSONField(default=list)  # Kinds of section.
    checklist = models.JSONField(default=dict)
    checked_at = models.DateTimeField(auto_now=True)
