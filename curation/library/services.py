"""Writes to collections, their labels and their teams."""

from collections.abc import Sequence

from django.db import IntegrityError, transaction

from classifiers.cuts import is_compliance
from curation.accounts.models import User
from curation.library.locking import note_change, writing
from curation.library.models import Collection, Label, Member, Role
from curation.library.schemes import SCHEMES, comparable
from curation.web.errors import Conflict, Refused

LABEL_KEYS = "1234567890qwertyiopadfghjklzxcvbnm"  # The review page keeps s and u for skip and undo.
MAX_LABELS = 1000
MAX_LABEL_NAME = 200

NewLabels = Sequence[tuple[str, str]]  # Name and description.


@transaction.atomic
def create_collection(
    *, slug: str, name: str, kind: str = "", scheme: str = "", labels: NewLabels = ()
) -> Collection:
    """Without a kind, the labels decide it."""
    if kind == Collection.Kind.COMPLIANCE and not labels:
        scheme = scheme or kind
    if bool(scheme) == bool(labels):
        raise Refused("Give either a scheme or labels of your own.", field="labels")
    labels = labels or list(SCHEMES[scheme].labels.items())
    if is_compliance([name for name, _ in labels]):
        kind = kind or Collection.Kind.COMPLIANCE
        built_in = SCHEMES[Collection.Kind.COMPLIANCE].labels
        labels = [(comparable(name), text or built_in[comparable(name)]) for name, text in labels]
    kind = kind or Collection.Kind.TOPICS
    try:
        collection = Collection.objects.create(slug=slug, name=name, kind=kind)
    except IntegrityError as error:
        raise Conflict(f"There is already a collection called “{slug}”.", field="slug") from error
    add_labels(collection, labels)
    return collection


def add_labels(collection: Collection, labels: NewLabels) -> None:
    """Items decided earlier stay decided, and are unknown for the new labels."""
    with writing(collection):
        existing = list(collection.labels.all())
        if len(existing) + len(labels) > MAX_LABELS:
            raise Refused(f"A collection holds at most {MAX_LABELS:,} labels.", field="labels")
        taken = {comparable(label.name) for label in existing}
        for name, _ in labels:
            _check_label_name(name, taken)
            taken.add(comparable(name))
        if is_compliance(sorted(taken)) != collection.is_compliance:
            message = (
                "A compliance collection, and no other, has just the labels compliant and non-compliant."
            )
            raise Refused(message, field="labels")
        used_keys = {label.key for label in existing}
        keys = (key for key in LABEL_KEYS if key not in used_keys)
        shared = {"collection": collection, "added_later": collection.items.exclude(decided_by="").exists()}
        Label.objects.bulk_create(
            Label(name=" ".join(name.split()), description=description, key=next(keys, ""), **shared)
            for name, description in labels
        )
        note_change(collection, texts=True)


def _check_label_name(name: str, taken: set[str]) -> None:
    if not 0 < len(name.strip()) <= MAX_LABEL_NAME:
        raise Refused(f"A label's name has 1 to {MAX_LABEL_NAME} characters.", field="labels")
    if ";" in name:
        raise Refused(f"“{name}” holds a semicolon, which separates labels in tables.", field="labels")
    if comparable(name) in taken:
        raise Refused(f"There are two labels called “{name}”.", field="labels")


class LabelIndex:
    """Finds a collection's labels by name, in any letter case."""

    def __init__(self, collection: Collection) -> None:
        self.names = collection.label_names()
        self._ids = {comparable(name): pk for pk, name in self.names.items()}

    def __contains__(self, name: str) -> bool:
        return comparable(name) in self._ids

    def ids(self, names: Sequence[str], *, field: str = "labels") -> list[int]:
        try:
            return sorted({self._ids[comparable(name)] for name in names})
        except KeyError:
            unknown = next(name for name in names if comparable(name) not in self._ids)
            raise Refused(f"“{unknown}” is not a label of this collection.", field=field) from None


def set_recall(collection: Collection, recall: float) -> None:
    """The next refit moves the cut."""
    with writing(collection):
        collection.recall = recall
        collection.save(update_fields=["recall"])
        note_change(collection)


def set_member(collection: Collection, *, username: str, role: Role) -> Member:
    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        message = f"Nobody is called “{username}”. An admin adds people on the People page."
        raise Refused(message, field="username")
    return Member.objects.update_or_create(collection=collection, user=user, defaults={"role": role})[0]


def remove_member(collection: Collection, member_id: int) -> None:
    """Their decisions stay."""
    collection.members.filter(pk=member_id).delete()
