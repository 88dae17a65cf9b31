"""What the metrics must remember of jobs and workers, whose own rows are deleted."""

from django.db import models


class JobCount(models.Model):
    """How many jobs of one kind have ended in one way."""

    kind = models.CharField(max_length=20)
    outcome = models.CharField(max_length=10)
    count = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "outcome"], name="one_count_per_outcome")]


class KnownWorker(models.Model):
    """A worker or scheduler that has run, and that no other has replaced."""

    name = models.TextField(primary_key=True)
    queue = models.CharField(max_length=20)
    host = models.TextField()
    started_at = models.DateTimeField()
    last_seen_at = models.DateTimeField(null=True)  # Set when its `Worker` row is deleted.
