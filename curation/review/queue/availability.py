"""Conditions on items that the queues share."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from curation.library.models import Item
from curation.review.decisions.final_labels import BY_A_CURATOR, standing_decisions
from curation.review.models import Lease

SKIPPED_ITEMS = Lease.objects.filter(skipped_at__isnull=False).values("item")


def is_free() -> Q:
    return Q(held_until=None) | Q(held_until__lte=timezone.now())


def skipped_by(user: int) -> Q:
    return Q(pk__in=SKIPPED_ITEMS.filter(user=user))


def answered_by(user: int) -> Exists:
    return Exists(standing_decisions().filter(item=OuterRef("pk"), user=user, how__in=BY_A_CURATOR))


def available_to(user: int, items: QuerySet[Item]) -> QuerySet[Item]:
    return items.filter(is_free() | Q(held_by=user), ~skipped_by(user))
