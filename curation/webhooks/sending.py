"""Sending the messages that are due, and retrying those that fail."""

import logging
import time
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta

from django.db import connection
from django.db.models import F
from django.utils import timezone

from curation.database.outages import is_outage
from curation.web.outgoing import unseal
from curation.webhooks.models import Delivery, Event
from curation.webhooks.payloads import body_of
from curation.webhooks.posting import MOST_SECONDS, Outcome, post
from curation.webhooks.services import FROM_ELSEWHERE

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_TICKS = 0.25
SECONDS_AFTER_ERROR = 5
MOST_AT_ONCE = 200  # Each webhook takes one thread at most, and only while it waits for its receiver.
CLAIM = timedelta(seconds=MOST_SECONDS + 5)  # After that, an attempt's process is taken to have died.
WAITS = (
    *(timedelta(seconds=seconds) for seconds in (2, 5, 15)),
    *(timedelta(minutes=minutes) for minutes in (1, 5, 30)),
    *(timedelta(hours=hours) for hours in (2, 5, 10, 24, 24)),
)
# Plain SQL, because it runs all day, and Django takes longer to build a query than to run it.
FIRST_DUE = """SELECT webhook.id, (
        SELECT id FROM webhooks_delivery WHERE webhook_id = webhook.id AND due_at <= %s
        ORDER BY due_at LIMIT 1
    ) FROM webhooks_webhook webhook WHERE NOT paused ORDER BY webhook.id"""
UNEXPECTED = "The message could not be sent. The scheduler's log has the details."


class Sender:
    """Keeps one request under way for each webhook. Other threads make them, so none waits for another."""

    def __init__(self) -> None:
        self.threads = ThreadPoolExecutor(MOST_AT_ONCE)
        self.under_way: dict[int, tuple[Delivery, Future[Outcome]]] = {}  # By webhook.

    def run(self) -> None:
        while True:
            try:
                self.tick()
            except Exception:
                logger.exception("Webhooks wait for the database")
                connection.close()
                time.sleep(SECONDS_AFTER_ERROR)
            time.sleep(SECONDS_BETWEEN_TICKS)

    def tick(self) -> None:
        for webhook_id, (delivery, request) in list(self.under_way.items()):
            if request.done():
                error = request.exception()
                _record(delivery, _unexpected(delivery, error) if error else request.result())
                del self.under_way[webhook_id]
        for webhook_id, delivery_id in _first_due():
            is_busy = webhook_id in self.under_way or _has_claim(webhook_id)
            if not is_busy and (claimed := _claim(delivery_id)):
                self._start(claimed)

    def _start(self, delivery: Delivery) -> None:
        webhook = delivery.webhook
        try:
            body = body_of(delivery)
        except Exception as error:
            if is_outage(error):
                raise
            _record(delivery, _unexpected(delivery, error))
            return
        if body is None:
            _record(delivery, None)
        elif secret := unseal(webhook.sealed_secret, webhook.url):
            request = self.threads.submit(post, webhook.url, secret, delivery.message_id, body)
            self.under_way[webhook.pk] = delivery, request
        else:
            _record(delivery, Outcome(problem=FROM_ELSEWHERE))


def _first_due() -> list[tuple[int, int]]:
    """Return each webhook's id, with that of the delivery that has been due for longest."""
    with connection.cursor() as cursor:
        cursor.execute(FIRST_DUE, [connection.ops.adapt_datetimefield_value(timezone.now())])
        return [(webhook_id, delivery_id) for webhook_id, delivery_id in cursor.fetchall() if delivery_id]


def _has_claim(webhook_id: int) -> bool:
    """Say whether another sender has a request under way, which a newer message must not overtake."""
    now = timezone.now()
    soon = (now, now + 2 * CLAIM)  # Its clock may be ahead of ours.
    due_soon = Delivery.objects.filter(webhook=webhook_id, due_at__range=soon)
    return due_soon.filter(due_at=F("attempted_at") + CLAIM).exists()


def _claim(delivery_id: int) -> Delivery | None:
    """Count an attempt, after which no item joins the message. Of two senders, only one finds it due."""
    now = timezone.now()
    delivery = Delivery.objects.filter(pk=delivery_id)
    if delivery.filter(due_at__lte=now).update(
        attempts=F("attempts") + 1, attempted_at=now, due_at=now + CLAIM
    ):
        return delivery.select_related("webhook__collection").first()
    return None


def _record(delivery: Delivery, outcome: Outcome | None) -> None:
    """Store how an attempt went, and when the next is due. Without an outcome, there was nothing to send."""
    due_at = None
    if outcome is None:
        state = Delivery.State.OUTDATED
    elif not outcome.problem:
        state = Delivery.State.DELIVERED
    elif delivery.event == Event.TEST or delivery.attempts > len(WAITS):
        state = Delivery.State.FAILED
        logger.warning(
            "Webhook %s gave up on %s. %s", delivery.webhook_id, delivery.message_id, outcome.problem
        )
    else:
        state = Delivery.State.WAITING
        due_at = timezone.now() + WAITS[delivery.attempts - 1]
    still_ours = Delivery.objects.filter(pk=delivery.pk, attempts=delivery.attempts)
    still_ours.update(state=state, due_at=due_at, **(outcome or Outcome())._asdict())


def _unexpected(delivery: Delivery, error: BaseException) -> Outcome:
    logger.error("Webhook %s could not send %s", delivery.webhook_id, delivery.message_id, exc_info=error)
    return Outcome(problem=UNEXPECTED)
