"""Making, changing and removing groups: labels of which an item has at most one."""

from collections.abc import Sequence

from curation.labels.places import checked_group, refuse_if_labels_are_flat
from curation.library.labels.hierarchy import Hierarchy
from curation.library.locking import note_change, requires_writing, writing
from curation.library.models import Collection
from curation.library.services import LabelIndex
from curation.review.decisions.regrouping import follow_groups
from curation.web.errors import Conflict, Refused


def set_group(
    collection: Collection,
    name: str,
    *,
    labels: Sequence[str] | None = None,
    required: bool | None = None,
    new_name: str | None = None,
    confirm: bool = False,
) -> tuple[str, int]:
    """Change what is given, making the group if it is new. Without labels, it is removed.

    Return its name, and the number of items that were sent to a reviewer, which needs `confirm`.
    """
    refuse_if_labels_are_flat(collection)
    with writing(collection) as collection:
        tree = Hierarchy(collection)
        name = checked_group(name, tree.groups, field="name")
        before = set(tree.groups[name].labels if name in tree.groups else ())
        members = before if labels is None else set(LabelIndex(collection).ids(labels))
        if not before and not members:
            raise Refused("A new group needs labels.", field="labels")
        if required is None:
            required = name in collection.required_groups
        others = tree.groups.keys() - {name}
        final = checked_group(new_name or name, others, field="new_name")
        if not final:
            raise Refused("A group needs a name.", field="name")
        if final in others:
            raise Refused(f"There is already a group called “{final}”.", field="new_name")
        if taken := sorted(members.difference(before).intersection(tree.group_of)):
            first, other = tree.snapshot.names[taken[0]], tree.group_of[taken[0]].name
            raise Refused(
                f"“{first}” is in the group “{other}”. A label has one group at most.", field="labels"
            )
        for label in collection.labels.filter(pk__in=before | members):
            if (group := final if label.pk in members else "") != label.group:
                label.group = group
                label.edited = sorted({*label.edited, "group"})
                label.save(update_fields=["group", "edited"])
        collection.required_groups = [each for each in collection.required_groups if each != name]
        collection.required_groups += [final] * required
        return final, settle_groups(collection, confirm=confirm)


@requires_writing
def settle_groups(collection: Collection, *, confirm: bool) -> int:
    """Save the required groups, and count the items that the changed groups have sent to a reviewer."""
    tree = Hierarchy(collection)
    for label in tree.snapshot.labels.values():
        if label.merging_into_id and label.group != tree.snapshot.labels[label.merging_into_id].group:
            raise Conflict(f"“{label.name}” is being merged. Change its group once that has ended.")
    collection.required_groups = sorted(tree.groups.keys() & set(collection.required_groups))
    collection.save(update_fields=["required_groups"])
    note_change(collection, texts=True)
    return follow_groups(collection, confirmed=confirm)
