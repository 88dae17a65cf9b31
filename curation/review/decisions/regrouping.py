"""What a change to the groups means for the items that are labelled already."""

from itertools import batched

from curation.library.labels.hierarchy import Hierarchy
from curation.library.locking import note_change, requires_writing
from curation.library.models import Collection, Item
from curation.review.decisions.final_labels import decisions_by_item, settle
from curation.review.decisions.groups import broken_group
from curation.review.queue.leases import free_for_reviewers
from curation.web.errors import Conflict

STEP = 250


class BreaksGroups(Conflict):
    """The change would send items to a reviewer, and nobody has agreed to that yet."""


@requires_writing
def follow_groups(collection: Collection, *, confirmed: bool) -> int:
    """Once a change is saved, send the items whose labels break a group to a reviewer, and count them.

    Those that were with a reviewer only because of a group that has gone get their labels back.
    """
    collection.refresh_from_db(fields=["required_groups"])
    breaking = _breaking(collection)
    if (count := len(breaking)) and not confirmed:
        names = " or ".join(f"“{name}”" for name in sorted(set(breaking.values()))[:3])
        raise BreaksGroups(
            f"{count:,} labelled article{'s' * (count > 1)} would break the group {names}, with several of "
            "its labels or without a required one. If you confirm, such articles go to a reviewer, and have "
            "no labels until then. They get their labels back if you take the change back.",
            field="confirm",
        )
    affected = [*breaking, *collection.items.filter(state=Item.State.DISPUTED).values_list("pk", flat=True)]
    for ids in batched(affected, STEP, strict=False):
        items = list(collection.items.filter(pk__in=ids))
        undisputed = [item for item in items if item.state != Item.State.DISPUTED]
        settle(items, decisions_by_item(items))
        free_for_reviewers(undisputed)
    note_change(collection)
    return count


def _breaking(collection: Collection) -> dict[int, str]:
    """Return the name of a group that it breaks, for each item that breaks any."""
    if not (groups := list(Hierarchy(collection).groups.values())):
        return {}
    labelled = collection.items.exclude(decided_by="")
    # What was judged is long, so it is read only where it matters.
    every = [label for group in groups for label in group.offered]
    rows = labelled.values_list("pk", "labels").iterator()
    suspects = [pk for pk, labels in rows if broken_group(groups, labels, every)]
    return {
        pk: group.name
        for ids in batched(suspects, STEP, strict=False)
        for pk, labels, judged in labelled.filter(pk__in=ids).values_list("pk", "labels", "judged")
        if (group := broken_group(groups, labels, judged))
    }
