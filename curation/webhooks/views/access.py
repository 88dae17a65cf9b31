"""Finding webhooks for a request. Only an admin sees them, since an address may hold a token."""

from django.db.models import Count, FilteredRelation, Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from curation.accounts.authentication import require_admin
from curation.library.access import collection_for
from curation.library.models import Collection
from curation.webhooks.models import Delivery, Event, Webhook


def administered(request: HttpRequest, slug: str) -> Collection:
    collection = collection_for(request, slug)
    require_admin(request)
    return collection


def with_counts(collection: Collection) -> QuerySet[Webhook]:
    """Return the webhooks, each with how many of its messages are `waiting` and have `failed`."""
    states = (Delivery.State.WAITING.value, Delivery.State.FAILED.value)
    # Joining only these spares reading the rest of the log.
    wanted = Q(deliveries__state__in=states) & ~Q(deliveries__event=Event.TEST)
    webhooks = collection.webhooks.annotate(undelivered=FilteredRelation("deliveries", condition=wanted))
    counts = {state: Count("undelivered", filter=Q(undelivered__state=state)) for state in states}
    return webhooks.select_related("created_by").annotate(**counts).order_by("pk")


def webhook_for(request: HttpRequest, slug: str, webhook_id: int) -> Webhook:
    return get_object_or_404(with_counts(administered(request, slug)), pk=webhook_id)
