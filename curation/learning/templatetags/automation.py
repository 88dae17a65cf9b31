"""The template tag that says where automation has paused."""

from collections.abc import Iterable
from typing import Any

from django import template
from django.db.models import Exists, OuterRef

from curation.learning.models import Automation
from curation.library.access import has_role
from curation.library.models import Collection, How, Role

register = template.Library()


@register.inclusion_tag("learning/paused.html", takes_context=True)
def paused_automation(context: template.Context, shown: Collection | Iterable[Collection]) -> dict[str, Any]:
    """Show the notices for one collection, or for several."""
    collections = [shown] if isinstance(shown, Collection) else shown
    later = Automation.objects.filter(collection=OuterRef("collection"), pk__gt=OuterRef("pk"))
    replaced = Exists(later.filter(certificate__isnull=False))  # Its labels were withdrawn then.
    paused = Automation.objects.filter(~replaced, collection__in=collections, state=Automation.State.PAUSED)
    latest = {
        automation.collection: automation for automation in paused.select_related("collection").reverse()
    }
    return {
        "notices": [
            {
                "collection": collection,
                "explanation": automation.explanation,
                "automatic": collection.items.filter(decided_by=How.AUTOMATIC).count(),
                "manages": has_role(context["user"], collection, Role.MANAGER),
            }
            for collection, automation in latest.items()
        ]
    }
