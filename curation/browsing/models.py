"""The keys with which feed readers fetch feeds."""

from django.db import models

from curation.accounts.models import User
from curation.library.models import Collection, Member


class FeedKey(models.Model):
    """It opens one feed, in its owner's name. Only its hash is kept."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="feed_keys")
    user = models.ForeignKey(User, models.CASCADE, related_name="feed_keys")
    # Leaving the team ends the key for good. An admin needs no membership.
    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    filters = models.JSONField()  # As `Selection.params` gives them. The labels' names follow renames.
    created_at = models.DateTimeField(auto_now_add=True)
