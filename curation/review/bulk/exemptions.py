"""The items that labelling in bulk leaves alone."""

from typing import Any

import numpy as np
from django.db.models import (
    Case,
    Count,
    Exists,
    OuterRef,
    Q,
    QuerySet,
    StringAgg,
    TextChoices,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Cast
from django.utils import timezone
from numpy.typing import NDArray

from curation.accounts.models import User
from curation.library.labels.hierarchy import Group
from curation.library.models import BY_A_PERSON, Collection, How, Item
from curation.library.search.branch_lookups import lists_any
from curation.library.search.json_lookups import Lists
from curation.review.decisions.final_labels import standing_decisions
from curation.review.models import Decision
from curation.review.queue.overlap import goes_to_several

NO_LIMIT = 2**62
MOST_RULED_OUT = 100  # Of a group, one by one. Should it happen to a larger one, a reviewer is asked.


class Exemption(TextChoices):
    """Why an item is left alone. Of those that hold for it, the first is the one named."""

    AUDIT = "audit", "Set aside for the audit, which measures the model"
    SEVERAL = "several_curators", "Meant for several curators"
    SUPERSEDED = "superseded", "In a document that has a newer version"
    ANSWERED = "answered", "A person has answered"
    IMPORTED = "imported", "Screened in an imported file, or given as a known paper"
    OBJECTED = "objected", "In a document whose earlier version was found non-compliant or disputed"
    UNCHANGED = "unchanged", "Labelled so already"
    REQUIRED = "required_group", "They would be left without a label of a required group"
    HELD = "held", "Someone else is reviewing them"


def with_exemptions(
    collection: Collection,
    user: User,
    items: QuerySet[Item],
    label: int | None,
    unchanged: Q,
    group: Group | None = None,
    *,
    removing: bool = False,
) -> QuerySet[Any]:
    """Adds `exemption`, empty where there is none. `label` is the one to be judged, or None for all.

    `group` is that label's.
    """
    about_it = Q(Lists("judged", label)) if label else Q()
    if group and not removing:  # Adding it would take another of the group away.
        about_it |= Q(lists_any("labels", group.labels))
    # In the grid and in a document, they had the item before their eyes too.
    seen = Q(user__isnull=False, job=None) & about_it
    answers = standing_decisions().filter(Q(how__in=BY_A_PERSON) | seen, item=OuterRef("pk"))
    conditions = {
        Exemption.AUDIT: Q(audit=True),
        Exemption.SEVERAL: goes_to_several(collection),
        Exemption.SUPERSEDED: Q(article__superseded=True) if collection.by_sentence else None,
        # The item's own fields nearly always tell, which spares a look into the log.
        Exemption.ANSWERED: Q(decided_by__in=BY_A_PERSON)
        | Q(state__in=[Item.State.DISPUTED, Item.State.OUT_OF_SCOPE])
        | (~Q(decided_by="") & Exists(answers)),
        Exemption.IMPORTED: Q(decided_by=How.IMPORTED) if collection.task.seeks_positives else None,
        Exemption.OBJECTED: _revised_after_objection(collection) if collection.by_sentence else None,
        Exemption.UNCHANGED: unchanged,
        Exemption.REQUIRED: _needs(label, group) if removing and label and group and group.required else None,
        Exemption.HELD: Q(held_until__gt=timezone.now()) & ~Q(held_by=user),
    }
    cases = [When(condition, Value(name.value)) for name, condition in conditions.items() if condition]
    return items.annotate(exemption=Case(*cases, default=Value("")))


def _needs(label: int, group: Group) -> Q:
    """Return the condition that the item has the label, or that the rest of its group is ruled out."""
    others = set(group.offered) - {label}
    has = Q(Lists("labels", label))
    if len(others) > MOST_RULED_OUT:
        return has
    return has | Q(*(Lists("judged", other) for other in others), ~Q(lists_any("labels", group.labels)))


def _revised_after_objection(collection: Collection) -> Q:
    """Return the condition that an earlier version of the item's document drew an objection.

    It covers the whole document, since the claim may be back with a word or a footnote number changed.
    """
    objecting = collection.labels.get(name=collection.task.label_with_reason).pk
    objections = standing_decisions().filter(
        Q(Lists("labels", objecting)) | Q(action=Decision.Action.UNSURE),
        collection=collection,
        user__isnull=False,
        item__article__superseded=True,
    )
    return Q(article__previous__isnull=False, article__group__in=objections.values("item__article__group"))


def tally(items: QuerySet[Any]) -> tuple[NDArray[np.int64], dict[str, int]]:
    """Return the sorted ids of those without an `exemption`, and how many have each."""
    counts = {f"{name}_count": Count("pk", filter=Q(exemption=name)) for name in Exemption.values}
    # Under a limit, the database works out an item's exemption once, not once for each count.
    once = items.order_by()[:NO_LIMIT]
    # One long text is far quicker to fetch than a row for each id.
    listed = StringAgg(Cast("pk", TextField()), Value(","), filter=Q(exemption=""))
    found = once.aggregate(ids=listed, **counts)
    ids = np.fromstring(found["ids"] or "", np.int64, sep=",")
    return np.sort(ids), {name: count for name in Exemption.values if (count := found[f"{name}_count"])}
