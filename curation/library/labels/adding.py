"""Adding labels, and the rules that every label keeps. `curation.labels` changes those in use."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.utils import timezone

from classifiers.tasks.registry import task_for_labels
from curation.library.labels.schemes import comparable
from curation.library.locking import note_change, writing
from curation.library.models import Collection, Hue, Label
from curation.web.errors import Conflict, Refused

LABEL_KEYS = "1234567890qwrtyiopadfghjklzcvbnm"  # The review page keeps s, u, e and x for its own actions.
MERGE = "merge-labels"  # This and the next three are kinds of job.
IMPORT_LABELS = "import-labels"
PREVIEW_LABELS = "preview-labels"
UNDO_LABELS = "undo-labels"
LABEL_JOBS = (MERGE, IMPORT_LABELS, PREVIEW_LABELS, UNDO_LABELS)
MAX_LABELS = 5000  # In use.
MAX_WITH_RETIRED = 10_000
MAX_LABEL_NAME = 200
MAX_DESCRIPTION = 5000
MAX_IDENTIFIER = 200
MAX_SYNONYMS = 300
MAX_GROUP_NAME = 100
MAX_BRANCH = 2000
BRANCH_HELP = (
    "To import only a part, give its top term's name or identifier, or a MeSH tree number such as C04. "
    "Put semicolons between several."
)
NAME_KEPT = timedelta(days=1)  # As long as a review page may stay open, or a batch await its confirmation.
# Far apart on the colour wheel first, so that a small scheme's labels are the easiest to tell apart.
HUES_IN_TURN = (
    *(Hue.BLUE, Hue.ORANGE, Hue.GREEN, Hue.PINK, Hue.YELLOW, Hue.VIOLET),
    *(Hue.CYAN, Hue.RED, Hue.LIME, Hue.INDIGO, Hue.TEAL, Hue.MAGENTA),
)

NewLabels = Sequence[tuple[str, str]]  # Name and description.


def add_labels(collection: Collection, labels: NewLabels, *, retired: bool = False) -> list[Label]:
    """Adds labels. Items decided earlier stay decided, and are unknown for them.

    Labels are `retired` from the start when an export brings articles that have them.
    """
    with writing(collection):
        existing = list(collection.labels.all())
        taken = {comparable(label.name): label for label in existing}
        offered = [label for label in existing if not label.retired]
        check_label_count(len(offered) + len(labels) * (not retired), len(existing) + len(labels))
        keys = iter([] if retired else free_keys(offered))
        hues = Counter(label.hue for label in offered)
        added_later = retired or collection.items.exclude(decided_by="").exists()
        added = []
        for name, description in labels:
            if len(description) > MAX_DESCRIPTION:
                raise Refused(f"A description has at most {MAX_DESCRIPTION:,} characters.", field="labels")
            label = Label(
                collection=collection, description=description, added_later=added_later, retired=retired
            )
            label.name = checked_name(name, taken, field="labels")
            label.key = next(keys, "")
            label.hue = min(HUES_IN_TURN, key=hues.__getitem__)
            hues[label.hue] += 1
            taken[comparable(name)] = label
            added.append(label)
        check_labels_suit_task(
            collection, (label.name for label in [*offered, *added] if not label.retired), field="labels"
        )
        refuse_names_just_left(existing, [label.name for label in added], field="labels")
        release_names(existing, [label.name for label in added])
        note_change(collection, texts=True)
        return Label.objects.bulk_create(added)


def check_label_count(offered: int, total: int, *, advice: str = "", field: str = "labels") -> None:
    """Refuse a change that would leave a collection with more labels than it may have."""
    if offered > MAX_LABELS:
        message = f"A collection holds at most {MAX_LABELS:,} labels in use, and this would make {offered:,}."
    elif total > MAX_WITH_RETIRED:
        message = (
            f"With the retired ones, a collection holds at most {MAX_WITH_RETIRED:,} labels, "
            f"and this would make {total:,}."
        )
    else:
        return
    raise Refused(f"{message} {advice}".strip(), field=field)


def refuse_names_just_left(others: Iterable[Label], names: Iterable[str], *, field: str) -> None:
    """Refuse a name that another label has just given up, since open pages and batches still use it."""
    wanted = {comparable(name) for name in names}
    for label in others:
        if not label.names_left_at or (free_at := label.names_left_at + NAME_KEPT) < timezone.now():
            continue
        left = [name for name in (*label.former_names, *label.merged_names) if comparable(name) in wanted]
        if left and _has_been_worked_on(label.collection):
            raise Conflict(
                f"On pages that are still open, “{left[0]}” means “{label.name}”. "
                f"Another label can take that name from {free_at:%Y-%m-%d %H:%M} UTC.",
                field=field,
            )


def _has_been_worked_on(collection: Collection) -> bool:
    return collection.batches.exists() or collection.items.filter(leases__isnull=False).exists()


def release_names(labels: Iterable[Label], names: Iterable[str]) -> None:
    """Remove these names from the labels' former ones, since they are being given out again."""
    given = {comparable(name) for name in names}
    for label in labels:
        for field in ("former_names", "merged_names"):
            kept = [name for name in getattr(label, field) if comparable(name) not in given]
            if kept != getattr(label, field):
                setattr(label, field, kept)
                label.save(update_fields=[field])


def free_keys(labels: Iterable[Label]) -> list[str]:
    used = {label.key for label in labels}
    return [key for key in LABEL_KEYS if key not in used]


def checked_name(name: str, taken: dict[str, Label], *, field: str) -> str:
    """Return the name tidied, or refuse it. `taken` holds the other labels, by comparable name."""
    name = " ".join(name.split())
    if not comparable(name) or len(name) > MAX_LABEL_NAME:
        raise Refused(f"A label's name has 1 to {MAX_LABEL_NAME} characters.", field=field)
    if ";" in comparable(name):
        raise Refused(f"“{name}” holds a semicolon, which separates labels in tables.", field=field)
    if other := taken.get(comparable(name)):
        kind = "a retired label" if other.retired else "a label"
        raise Refused(f"There is already {kind} called “{other.name}”.", field=field)
    return name


def check_labels_suit_task(
    collection: Collection, offered: Iterable[str], *, field: str | None = None
) -> None:
    """Refuse labels that do not suit the task. A file or a model tells its task by its labels alone."""
    found = task_for_labels(list(offered))
    if found is not collection.task:
        task = collection.task if collection.task.fixed_labels else found
        message = (
            f"A {task.name} collection, and no other, has just the labels {' and '.join(task.fixed_labels)}."
        )
        raise Refused(message, field=field)
