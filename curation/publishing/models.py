"""A manager's request to publish a collection, and what an admin has confirmed of it."""

from django.db import models

from curation.accounts.models import User
from curation.library.models import Collection


class Publication(models.Model):
    """A collection without one is private. Withdrawing deletes it."""

    collection = models.OneToOneField(Collection, models.CASCADE, related_name="publication")
    asked_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    asked_at = models.DateTimeField()
    abstracts_asked = models.BooleanField()
    confirmed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    confirmed_at = models.DateTimeField(null=True)
    abstracts = models.BooleanField(default=False)  # They were both asked for and confirmed.

    @property
    def is_public(self) -> bool:
        return self.confirmed_at is not None

    @property
    def is_waiting(self) -> bool:
        """Whether more has been asked for than is public."""
        return not self.is_public or self.abstracts_asked != self.abstracts
