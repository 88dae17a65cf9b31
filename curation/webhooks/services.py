"""What an admin does with webhooks, and the upkeep of their logs."""

import secrets
from base64 import b64encode
from collections.abc import Container
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from curation.accounts.models import User
from curation.library.locking import writing
from curation.library.models import Collection
from curation.web.errors import Conflict, Refused
from curation.web.outgoing import checked_url, seal, unseal
from curation.webhooks.models import SUBSCRIBABLE, Delivery, Event, Webhook

MOST_WEBHOOKS = 10  # For each collection.
LONGEST_URL = 2000
EXAMPLE_URL = "https://pipeline.example.org/litcurate"
LOG_KEPT = timedelta(days=30)
PRUNED_AT_ONCE = 1000
FROM_ELSEWHERE = "This webhook's secret is from another installation. Remove the webhook, and add it again."


def add_webhook(
    collection: Collection, user: User, *, url: str, events: Container[str]
) -> tuple[Webhook, str]:
    """Add a webhook, and return it with its secret."""
    address = checked_url(url, example=EXAMPLE_URL)
    if address.userinfo or "#" in url:
        raise Refused("Leave any password and # out of the address. Each message is signed.", field="url")
    secret = f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"
    with writing(collection):
        if collection.webhooks.count() >= MOST_WEBHOOKS:
            raise Conflict(f"A collection has at most {MOST_WEBHOOKS} webhooks. Remove one first.")
        webhook = collection.webhooks.create(
            url=url,
            events=[event.value for event in SUBSCRIBABLE if event in events],
            sealed_secret=seal(secret, url),
            created_by=user,
        )
        _note_whether_any(collection)
    return webhook, secret


def remove_webhook(webhook: Webhook) -> None:
    """Delete a webhook with its log, and the messages that are waiting."""
    with writing(webhook.collection) as collection:
        for locked in collection.webhooks.filter(pk=webhook.pk).select_for_update():  # See `report_job`.
            locked.delete()
        _note_whether_any(collection)


def _note_whether_any(collection: Collection) -> None:
    collection.has_webhooks = collection.webhooks.exists()
    collection.save(update_fields=["has_webhooks"])


def send_test(webhook: Webhook) -> Delivery:
    _refuse_if_paused(webhook)
    with writing(webhook.collection) as collection:
        if not collection.webhooks.filter(pk=webhook.pk).exists():
            raise Conflict("This webhook has just been removed.")
        return webhook.deliveries.create(event=Event.TEST)


def send_again(delivery: Delivery) -> None:
    """Make a message due now, whatever became of it. It keeps its id."""
    _refuse_if_paused(delivery.webhook)
    _make_due(Delivery.objects.filter(pk=delivery.pk))
    delivery.refresh_from_db()


def resume(webhook: Webhook) -> None:
    """End a pause, and make each message that is waiting or has failed due now. Tests are left alone."""
    if unseal(webhook.sealed_secret, webhook.url) is None:
        raise Conflict(FROM_ELSEWHERE)
    with writing(webhook.collection):
        Webhook.objects.filter(pk=webhook.pk).update(paused=False)
        undelivered = webhook.deliveries.filter(state__in=(Delivery.State.WAITING, Delivery.State.FAILED))
        _make_due(undelivered.exclude(event=Event.TEST))
    webhook.paused = False


def _make_due(deliveries: QuerySet[Delivery]) -> None:
    deliveries.update(state=Delivery.State.WAITING, due_at=timezone.now())


def _refuse_if_paused(webhook: Webhook) -> None:
    if webhook.paused:
        raise Conflict("This webhook has been paused since a backup was restored. Resume it first.")


def pause_all() -> int:
    """Pause every webhook after a restore: this may be a test machine, or one may have been removed since."""
    return Webhook.objects.filter(paused=False).update(paused=True)


def prune_logs() -> None:
    """Delete the messages that were last tried long ago. One that is waiting stays, however old."""
    limit = timezone.now() - LOG_KEPT
    old = Delivery.objects.filter(created_at__lt=limit, attempted_at__lt=limit, due_at=None)
    # A read first, since even an empty write takes SQLite's only write lock.
    if ids := list(old.values_list("pk", flat=True)[:PRUNED_AT_ONCE]):
        Delivery.objects.filter(pk__in=ids).delete()
