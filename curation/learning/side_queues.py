"""Queues beside the main one: second looks, re-checks for a label added later, and audit items alone."""

from typing import Any

from django.db.models import Count, F, Q, QuerySet

from curation.accounts.models import User
from curation.learning.models import Doubt
from curation.library.locking import writing
from curation.library.models import Collection
from curation.library.selectors import open_items
from curation.review.leases import hold, hold_all
from curation.review.models import Decision, Pick
from curation.review.queue import available_to, find_item
from curation.review.serializers import served_fields

AUDITS = "audits"
QUEUES = (*Doubt.Kind.values, AUDITS)


def unsettled(collection: Collection, kind: str) -> QuerySet[Doubt]:
    """Strongest first. A decision since the last refit has settled its doubt."""
    standing = Q(item__decisions__action__in=Decision.ANSWERS, item__decisions__undone_by=None)
    doubts = collection.doubts.filter(kind=kind).annotate(now=Count("item__decisions", filter=standing))
    return doubts.filter(now=F("decisions")).order_by("-strength")


def take_next(collection: Collection, user: User, queue: str) -> dict[str, Any] | None:
    with writing(collection) as collection:
        if queue == AUDITS:
            item = available_to(user, open_items(collection, audit=True)).order_by("draw").first()
            return served_fields(hold(item, user, Pick.AUDIT)) | {"hint": None} if item else None
        doubted = collection.items.filter(pk__in=collection.doubts.filter(kind=queue).values("item"))
        doubt = unsettled(collection, queue).filter(item__in=available_to(user, doubted)).first()
        if doubt is None:
            return None
        (lease,) = hold_all(
            [find_item(collection, doubt.item_id)], user, Pick.CHOSEN, prompted=[doubt.item_id]
        )
        names = collection.label_names()
        return served_fields(lease) | {"hint": [names[label] for label in doubt.labels]}
