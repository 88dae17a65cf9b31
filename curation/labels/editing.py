"""Renaming, describing and retiring labels. None of it touches a decision."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

from django.http import Http404
from django.utils import timezone

from curation.jobs.models import Job, JobKind
from curation.labels import places
from curation.labels.groups import settle_groups
from curation.learning.registry.columns import follow_labels
from curation.library.labels.adding import (
    LABEL_KEYS,
    add_labels,
    check_label_count,
    check_labels_suit_task,
    checked_name,
    free_keys,
    refuse_names_just_left,
    release_names,
)
from curation.library.labels.schemes import comparable
from curation.library.locking import note_change, requires_writing, writing
from curation.library.models import Collection, Hue, Label
from curation.library.views.label_finder import SEPARATOR
from curation.web.errors import Conflict, Refused

# All that an edit needs to know of the other labels, of which there may be thousands.
COMPARED = (
    "collection",
    "name",
    "key",
    "group",
    "retired",
    "merging_into",
    "former_names",
    "merged_names",
    "names_left_at",
)
READ_BY_MODELS = ("name", "description", "synonyms", "parents", "group", "retired")


def find_label(collection: Collection, label_id: int) -> Label:
    label = collection.labels.filter(pk=label_id).first()
    if label is None:
        raise Http404("There is no such label. It may have been merged into another.")
    return label


def add_label(collection: Collection, *, name: str, description: str = "", **fields: Any) -> Label:
    """Add a label, with any of the fields that `edit_label` takes."""
    with writing(collection):
        (added,) = add_labels(collection, [(name, description)])
        label = edit_label(collection, added.pk, **fields)
        label.edited = []  # It is as it was made, so a release may update it.
        label.save(update_fields=["edited"])
        return label


def edit_label(
    collection: Collection,
    label_id: int,
    *,
    name: str | None = None,
    description: str | None = None,
    identifier: str | None = None,
    synonyms: Sequence[str] | None = None,
    parents: Sequence[str] | None = None,
    group: str | None = None,
    colour: str | None = None,
    key: str | None = None,
    retired: bool | None = None,
    confirm: bool = False,
) -> Label:
    """Change what is given, or nothing if any of it is refused.

    It takes `confirm` to send items to a reviewer because their labels now break a group.
    """
    if identifier or synonyms or parents or group:
        places.refuse_if_labels_are_flat(collection)
    with writing(collection) as collection:
        label = find_label(collection, label_id)
        if label.merging_into:
            raise Conflict(f"“{label.name}” is being merged into “{label.merging_into.name}”.")
        others = list(collection.labels.exclude(pk=label.pk).only(*COMPARED))
        before = copy.copy(label)
        if name is not None and name != label.name:
            _rename(label, name, others)
        if description is not None:
            label.description = description
        if identifier is not None and identifier != label.identifier:
            label.identifier = places.free_identifier(label, identifier)
        if synonyms is not None and list(synonyms) != label.synonyms:
            label.synonyms = places.checked_synonyms(label.name, synonyms)
        if parents is not None:
            label.parents = places.checked_parents(label, parents)
        if group is not None:
            label.group = places.checked_group(group, {other.group for other in others})
        if colour is not None:
            label.hue = Hue[colour.upper()]
        if retired is not None and retired != label.retired:
            (retire if retired else _bring_back)(label, others)
        if key is not None and key.lower() != label.key:
            _give_key(label, key.lower(), others)
        _save(collection, label, before, confirm)
        return label


def present_new_labels(collection: Collection, wanted: Sequence[Mapping[str, Any]]) -> None:
    """Give a new collection's labels, in order, the `colour`, `key` and `retired` that are asked for."""
    with writing(collection) as collection:
        labels = list(collection.labels.all())
        keys = [fields["key"].lower() for fields in wanted if fields.get("key")]
        if len(set(keys)) < len(keys):
            raise Refused("Two labels have the same key.", field="labels")
        collection.labels.update(key="")
        for label, fields in zip(labels, wanted, strict=True):
            label.hue = Hue[fields.get("colour", label.colour).upper()]
            label.retired = label.added_later = fields.get("retired", False)
            unasked = "" if label.retired or label.key in keys else label.key
            label.key = _checked_key(label, fields.get("key", unasked).lower())
        offered = [label.name for label in labels if not label.retired]
        if len(offered) < len(labels):
            refuse_if_labels_are_fixed(collection, field="labels")
        if not offered:
            raise Refused("A collection keeps at least one label in use.", field="labels")
        check_labels_suit_task(collection, offered, field="labels")
        collection.labels.bulk_update(labels, ["hue", "retired", "added_later", "key"], batch_size=500)


def _save(collection: Collection, label: Label, before: Label, confirm: bool) -> None:
    changed = {field for field in READ_BY_MODELS if getattr(label, field) != getattr(before, field)}
    label.edited = sorted(changed.union(label.edited))
    if changed & {"description", "synonyms"}:
        label.described_at = timezone.now()
    label.save()
    if changed:
        check_labels_suit_task(collection, collection.offered_labels().values_list("name", flat=True))
        note_change(collection, texts=True)
    if "name" in changed:
        follow_names(collection, {before.name: label.name})
    if "group" in changed or (label.group and "retired" in changed):
        settle_groups(collection, confirm=confirm)


def refuse_if_labels_are_fixed(collection: Collection, *, field: str | None = None) -> None:
    if collection.task.fixed_labels:
        message = f"A {collection.kind} collection's two labels cannot be renamed, merged or retired."
        raise Refused(message, field=field)


def retire(label: Label, others: list[Label]) -> None:
    """Mark the label as retired, without saving it."""
    refuse_if_labels_are_fixed(label.collection, field="retired")
    if all(other.retired for other in others):
        raise Refused("A collection keeps at least one label in use. Add another first.", field="retired")
    if any(other.merging_into_id == label.pk for other in others):
        raise Conflict(f"Another label is still being merged into “{label.name}”.", field="retired")
    label.retired = True
    label.added_later = True
    label.key = ""


@requires_writing
def follow_names(collection: Collection, renamed: Mapping[str, str]) -> None:
    """Rename the labels wherever they are held by name, which others may take. `renamed` is by old name."""
    new_names = {comparable(old): new for old, new in renamed.items()}
    for saved in collection.saved_queries.exclude(label=""):
        if new := new_names.get(comparable(saved.label)):
            collection.saved_queries.filter(pk=saved.pk).update(label=new)
    for key in collection.feed_keys.filter(filters__has_key="label"):
        names = (new_names.get(comparable(name), name) for name in key.filters["label"].split(SEPARATOR))
        followed = key.filters | {"label": SEPARATOR.join(dict.fromkeys(names))}
        collection.feed_keys.filter(pk=key.pk).update(filters=followed)
    for job in collection.jobs.filter(kind=JobKind.IMPORT, state__in=Job.ACTIVE):
        if new := new_names.get(comparable(job.params.get("label") or "")):
            collection.jobs.filter(pk=job.pk).update(params=job.params | {"label": new})
    for batch in collection.batches.filter(job=None).only("collection", "labels"):
        labels = dict.fromkeys(renamed.get(name, name) for name in batch.labels)
        collection.batches.filter(pk=batch.pk).update(labels=list(labels))
    for version in collection.versions.all():
        follow_labels(version)


def _rename(label: Label, name: str, others: list[Label]) -> None:
    refuse_if_labels_are_fixed(label.collection, field="name")
    name = checked_name(name, {comparable(other.name): other for other in others}, field="name")
    refuse_names_just_left(others, [name], field="name")
    label.former_names.append(label.name)
    label.names_left_at = timezone.now()
    release_names([label, *others], [name])
    label.name = name


def _bring_back(label: Label, others: list[Label]) -> None:
    check_label_count(1 + sum(not other.retired for other in others), 1 + len(others), field="retired")
    label.retired = False
    label.key = next(iter(free_keys(others)), "")


def _give_key(label: Label, key: str, others: list[Label]) -> None:
    """Give the label a key. The label that has it gets this one's in exchange."""
    _checked_key(label, key)
    Label.objects.filter(pk=label.pk).update(key="")
    if key:
        Label.objects.filter(pk__in=[other.pk for other in others if other.key == key]).update(key=label.key)
    label.key = key


def _checked_key(label: Label, key: str) -> str:
    if key not in ["", *LABEL_KEYS]:
        raise Refused("A key is a digit, or a letter other than s, u, e and x.", field="key")
    if key and label.retired:
        raise Refused("A retired label has no key.", field="key")
    return key
