"""Webhooks, and their deliveries, which are both the outbox and the log."""

import secrets
from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone

from curation.accounts.models import User
from curation.library.models import Collection


class Event(models.TextChoices):
    JOB_FINISHED = "job.finished", "A job has ended"
    ITEM_DECIDED = "item.decided", "Labels become final, change or are taken back"
    DOCUMENT_SIGNED = "document.signed", "A document is signed off"
    ITEM_REOPENED = "item.reopened"  # It comes with `item.decided`, or an undo would go unnoticed.
    TEST = "webhook.test"


SUBSCRIBABLE = (Event.JOB_FINISHED, Event.ITEM_DECIDED, Event.DOCUMENT_SIGNED)


class Webhook(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="webhooks")
    url = models.TextField()
    events = models.JSONField()
    sealed_secret = models.TextField()
    paused = models.BooleanField(default=False)  # By a restore. Its messages wait meanwhile.
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]


def new_message_id() -> str:
    """Return a random id. A row's own id could come round again after a restore."""
    return f"msg_{secrets.token_hex(16)}"


class Delivery(models.Model):
    """One message for one webhook, and how its last attempt went."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "delivered"
        FAILED = "failed"
        OUTDATED = "outdated"  # All that it was about has changed again, or is gone.

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries", db_index=False)
    message_id = models.CharField(max_length=40, default=new_message_id)
    event = models.CharField(max_length=20, choices=Event)
    subject = models.JSONField(default=dict)  # What `payloads` makes the message from.
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    due_at = models.DateTimeField(null=True, default=timezone.now)  # Null unless it is waiting.
    attempts = models.PositiveIntegerField(default=0)
    attempted_at = models.DateTimeField(null=True)
    status = models.PositiveSmallIntegerField(null=True)  # Of the reply.
    problem = models.TextField(default="")

    class Meta:
        indexes = [
            models.Index(fields=["webhook", "id"], name="delivery_in_order"),
            models.Index(fields=["webhook", "state", "id"], name="delivery_by_state"),
            models.Index(
                fields=["webhook", "due_at"], condition=Q(due_at__isnull=False), name="delivery_due"
            ),
            models.Index(fields=["webhook", "event", "id"], condition=Q(attempts=0), name="delivery_untried"),
        ]

    def is_imminent(self) -> bool:
        """Say whether an attempt is under way or about to be, so that a page should watch it."""
        return self.due_at is not None and self.due_at < timezone.now() + timedelta(seconds=30)
