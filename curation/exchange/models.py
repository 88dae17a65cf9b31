from django.db import models

from curation.jobs.models import Job


class RejectedRecord(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="rejected_records")
    position = models.TextField()
    reason = models.TextField()

    class Meta:
        ordering = ["pk"]
