"""Writing a message in the transaction of the change that it reports, so that both commit or neither does."""

from itertools import batched
from typing import Any

from django.db.models import QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver

from curation.compliance.models import SignOff
from curation.jobs.models import Job, JobKind, Queue
from curation.jobs.signals import job_ended
from curation.library.models import Collection
from curation.library.signals import conclusions_changed
from curation.webhooks.models import Delivery, Event, Webhook

MOST_ITEMS = 1000  # In one message.


@receiver(conclusions_changed)
def report_items(collection: Collection, concluded: list[int], reopened: list[int], **_: Any) -> None:
    for webhook in _subscribed(collection.webhooks.all(), Event.ITEM_DECIDED):
        _add_items(webhook, Event.ITEM_REOPENED, reopened)
        _add_items(webhook, Event.ITEM_DECIDED, concluded)


@receiver(job_ended)
def report_job(job: Job, **_: Any) -> None:
    if _is_known_to_people(job):
        # A job ends without the collection's lock, so this one keeps the webhooks from being removed.
        webhooks = Webhook.objects.filter(collection=job.collection_id).select_for_update(no_key=True)
        for webhook in _subscribed(webhooks, Event.JOB_FINISHED):
            webhook.deliveries.create(event=Event.JOB_FINISHED, subject=_job_fields(job))


@receiver(post_save, sender=SignOff)
def report_sign_off(instance: SignOff, created: bool, **_: Any) -> None:
    webhooks = Webhook.objects.filter(collection=instance.article.collection_id)
    for webhook in _subscribed(webhooks, Event.DOCUMENT_SIGNED) if created else ():
        subject = {"document": instance.article_id, "sign_off": instance.pk}
        webhook.deliveries.create(event=Event.DOCUMENT_SIGNED, subject=subject)


def _subscribed(webhooks: QuerySet[Webhook], event: Event) -> list[Webhook]:
    return [webhook for webhook in webhooks if event in webhook.events]


def _add_items(webhook: Webhook, event: Event, ids: list[int]) -> None:
    """Fill the newest message that has not been tried yet, and put the other items into new ones."""
    if not ids:
        return
    untried = webhook.deliveries.filter(event=event, attempts=0)
    if last := untried.last():
        together = list(dict.fromkeys([*last.subject["items"], *ids]))
        # No row matches if the sender has just taken it.
        if untried.filter(pk=last.pk).update(subject={"items": together[:MOST_ITEMS]}):
            ids = together[MOST_ITEMS:]
    Delivery.objects.bulk_create(
        Delivery(webhook=webhook, event=event, subject={"items": some})
        for some in batched(ids, MOST_ITEMS, strict=False)
    )


def _is_known_to_people(job: Job) -> bool:
    """Say whether someone asked for the job, or set it to recur. A check or a preview changes nothing."""
    was_asked_for = job.created_by_id is not None or job.kind in (JobKind.IMPORT, JobKind.TRAIN)
    return was_asked_for and job.queue != Queue.INSTANT and job.kind != "preview-labels"


def _job_fields(job: Job) -> dict[str, Any]:
    """Describe a job without its title and error, which may quote a text that is later purged."""
    return {
        "id": job.pk,
        "kind": job.kind,
        "state": job.state,
        "undoes": job.undoes_id,
        "result": {name: value for name, value in job.result.items() if isinstance(value, int)},
    }
