"""People's latest decisions, which are what the dashboard reads, however long the log is."""

from django.db.models import QuerySet

from curation.library.models import Collection, Item
from curation.review.models import Decision, Pick

WINDOW = 2000
FEWEST = 10  # Items, below which a share is not worth showing.


def by_people(collection: Collection) -> QuerySet[Decision]:
    """Newest first."""
    return collection.decisions.filter(user__isnull=False).order_by("-created_at")


def on_random_picks(collection: Collection) -> QuerySet[Decision]:
    """Standing labels for items that chance picked. None is sealed, as a share would give its answer away."""
    picked = by_people(collection).filter(pick__in=[Pick.AUDIT, Pick.RANDOM], action=Decision.Action.LABEL)
    return picked.filter(undone_by=None).exclude(item__state__in=Item.SEALED)
