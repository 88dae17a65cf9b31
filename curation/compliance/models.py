from django.db import models

from curation.accounts.models import User
from curation.library.models import Article


class SignOff(models.Model):
    """A reviewer's word on one version of a document. It is never changed, and lapses if a verdict does."""

    article = models.ForeignKey(Article, models.CASCADE, related_name="sign_offs")
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    name = models.CharField(max_length=200)
    comment = models.TextField(default="")
    sha256 = models.CharField(max_length=64)  # Of the file.
    verdicts = models.CharField(max_length=64)  # A hash of the verdicts that were signed.
    non_compliant = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
