"""Writes to collections and their teams, and finding their labels by name."""

from collections.abc import Container, Sequence
from datetime import datetime

from django.db import IntegrityError, transaction

from classifiers.tasks.registry import TASKS, task_for_labels
from curation.accounts.models import User
from curation.accounts.services import note_access_change
from curation.library.labels.adding import NewLabels, add_labels
from curation.library.labels.schemes import SCHEMES, comparable, comparable_identifier
from curation.library.locking import end_holds, note_change, writing
from curation.library.models import Collection, Member, Role
from curation.web.errors import Conflict, Refused


@transaction.atomic
def create_collection(
    *, slug: str, name: str, kind: str = "", scheme: str = "", labels: NewLabels = ()
) -> Collection:
    """Create a collection with a scheme's labels or with its own. Without a kind, the labels decide it."""
    if kind and TASKS[kind].fixed_labels and not labels:
        scheme = scheme or kind
    if bool(scheme) == bool(labels):
        raise Refused("Give either a scheme or labels of your own.", field="labels")
    labels = labels or list(SCHEMES[scheme].labels.items())
    task = task_for_labels([name for name, _ in labels])
    if task.fixed_labels:
        built_in = SCHEMES[task.name].labels
        labels = [(comparable(name), text or built_in[comparable(name)]) for name, text in labels]
    collection = new_collection(slug=slug, name=name, kind=kind or task.name)
    add_labels(collection, labels)
    return collection


def new_collection(*, slug: str, name: str, kind: str) -> Collection:
    """Create a collection, in a transaction that goes on to give it labels."""
    collection = Collection(slug=slug, name=name, kind=kind)
    collection.reasons = list(collection.task.starting_reasons)
    if collection.task.seeks_positives:
        collection.audit_share = 0
    try:
        collection.save()
    except IntegrityError as error:
        raise Conflict(f"There is already a collection called “{slug}”.", field="slug") from error
    return collection


class LabelIndex:
    """Finds labels by name, former name, identifier or synonym, in that order and in any letter case."""

    def __init__(self, collection: Collection) -> None:
        self.snapshot = collection.label_snapshot()
        self.offered = self.snapshot.offered
        self.names = self.snapshot.names
        self.other_names = self.snapshot.other_names

    def _meanings(self, name: str) -> list[int]:
        """Return the labels that the name may mean. Only a synonym can mean several."""
        if pk := (
            self.snapshot.by_exact_name.get(name)
            or self.snapshot.by_name.get(comparable(name))
            or self.snapshot.by_identifier.get(comparable_identifier(name))
        ):
            return [pk]
        labels = self.snapshot.by_synonym.get(comparable(name), set())
        return sorted(labels & self.offered or labels)

    def __contains__(self, name: str) -> bool:
        return len(self._meanings(name)) == 1

    def ambiguity(self, name: str) -> str:
        """Return a message if the name is a synonym of several labels, and otherwise nothing."""
        meanings = [f"“{self.names[pk]}”" for pk in self._meanings(name)]
        if len(meanings) < 2:
            return ""
        which = " and ".join(meanings) if len(meanings) == 2 else f"{', '.join(meanings[:2])} and others"
        return f"“{name}” is a synonym of {which}. Give the label's name or identifier instead."

    def ids(self, names: Sequence[str], *, field: str = "labels") -> list[int]:
        for name in names:
            if name not in self:
                message = self.ambiguity(name) or f"“{name}” is not a label of this collection."
                raise Refused(message, field=field)
        return sorted({self._meanings(name)[0] for name in names})

    def refuse_names_taken_since(self, ids: Sequence[int], seen_at: datetime) -> None:
        """Refuse labels whose names meant other labels at the time when someone saw them."""
        for label in map(self.snapshot.labels.__getitem__, ids):
            if label.name_taken_at and label.name_taken_at > seen_at:
                raise Conflict(
                    f"Since you opened this article, a new vocabulary has given the name “{label.name}” to "
                    "another label. Open the article again, and check its labels.",
                    field="labels",
                )

    def allowed(self, ids: Sequence[int], kept: Container[int] = ()) -> list[int]:
        """Return those that may apply. A retired label is never added, and stays only if `kept`."""
        return [label for label in ids if label in self.offered or label in kept]

    def offers(self, name: str) -> bool:
        """Whether the name means a label that may be added."""
        return name in self and bool(self.allowed(self.ids([name])))

    def ids_to_add(self, names: Sequence[str], *, field: str = "labels") -> list[int]:
        """Return the labels' ids, and refuse a retired label."""
        ids = self.ids(names, field=field)
        if retired := set(ids).difference(self.allowed(ids)):
            raise Refused(f"“{self.names[min(retired)]}” is retired, so it cannot be added.", field=field)
        return ids


def set_recall(collection: Collection, recall: float) -> None:
    """Set the recall to aim at. The next refit moves the threshold."""
    with writing(collection):
        collection.recall = recall
        collection.save(update_fields=["recall"])
        note_change(collection)


def set_member(collection: Collection, *, username: str, role: Role) -> Member:
    """Add a member, or change their role. What a new reader held goes back to the queue."""
    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        message = f"Nobody is called “{username}”. An admin adds people on the People page."
        raise Refused(message, field="username")
    with writing(collection):
        if role == Role.READER and not user.is_admin:
            end_holds(collection.items.filter(held_by=user))
        note_access_change(user.pk)
        return Member.objects.update_or_create(collection=collection, user=user, defaults={"role": role})[0]


def remove_member(collection: Collection, member_id: int) -> None:
    """Take someone off the team. Their decisions stay, and what they hold goes back to the queue."""
    with writing(collection):
        member = collection.members.filter(pk=member_id)
        end_holds(collection.items.filter(held_by__in=member.values("user")))
        for user_id in member.values_list("user", flat=True):
            note_access_change(user_id)
        member.delete()
