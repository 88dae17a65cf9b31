"""Which of today's labels a model's columns stand for.

A model's folder holds the names that it was trained with. Labels are renamed and merged afterwards, so
columns are always matched by id.
"""

import shutil
from pathlib import Path

from classifiers import storage
from classifiers.labels.renaming import rename_in_folder
from curation.jobs.models import Job
from curation.learning.datasets import TrainingSet
from curation.learning.models import ModelVersion, Scoreboard
from curation.library.labels.adding import add_labels
from curation.library.labels.schemes import comparable
from curation.library.locking import requires_writing
from curation.library.models import Collection

NO_LABEL = 0  # In place of an id.
OUTDATED = " (before a merge)"

type Columns = ModelVersion | TrainingSet  # A version, or the training set of one to come.


def present_ids(collection: Collection, columns: Columns) -> list[int]:
    """Return each column's label id, or `NO_LABEL` if a merge has removed or widened its label since."""
    unchanged = set(collection.labels.exclude(merged_at__gt=columns.read_at).values_list("pk", flat=True))
    return [pk if pk in unchanged else NO_LABEL for pk in columns.label_ids]


def as_named_in(names: dict[int, str], collection: Collection, columns: Columns) -> list[str]:
    """Name the columns as another model does, given its `names` by label id."""
    return _named(present_ids(collection, columns), names)


def present_names(version: ModelVersion) -> list[str]:
    labels = version.collection.label_names()
    names = []
    taken = set(labels.values())
    for pk, last in zip(present_ids(version.collection, version), version.label_names, strict=True):
        name = labels.get(pk) or last.removesuffix(OUTDATED) + OUTDATED
        while pk not in labels and name in taken:
            name += OUTDATED
        taken.add(name)
        names.append(name)
    return names


@requires_writing
def follow_labels(version: ModelVersion) -> None:
    """Put the labels' present names on the version's figures."""
    names = dict(zip(version.label_names, present_names(version), strict=True))
    if list(names.values()) != version.label_names:
        version.label_names = list(names.values())
        _rename_figures(version, names)
        if version.number == version.collection.quick_version:
            for board in Scoreboard.objects.filter(collection=version.collection):
                _rename_figures(board, names)


def copy_of(version: ModelVersion, destination: Path, names: list[str] | None = None) -> Path:
    """Copy the version's folder, by default under the labels' present names."""
    storage.read_manifest(version.folder)  # This says so if the folder is missing.
    shutil.copytree(version.folder, destination, dirs_exist_ok=True)
    rename_in_folder(destination, names or present_names(version))
    return destination


def starting_point(job: Job, data: TrainingSet) -> Path | None:
    """Copy the folder that a training starts warm from, if any, under the names that it trains with."""
    if not (number := job.params["start_from"]):
        return None
    names = {pk: label.name for pk, label in zip(data.label_ids, data.examples.labels, strict=True)}
    version = job.collection.versions.get(number=number)
    # What it learnt of a label before a merge is still a good start.
    return copy_of(version, job.folder / "start", _named(version.label_ids, names))


def adopt_labels(collection: Collection, names: list[str]) -> list[int]:
    """Return the label ids for a model that was trained elsewhere, adding labels that are missing."""
    labels = list(collection.labels.all())
    wanted = [comparable(name) for name in names]
    ids = {comparable(name): NO_LABEL for label in labels for name in label.merged_names}
    for label in labels:
        # Of several names for one label, the latest that the model has stands for it.
        known = [name for name in map(comparable, [*label.former_names, label.name]) if name in wanted]
        ids |= dict.fromkeys(known, NO_LABEL) | dict.fromkeys(known[-1:], label.pk)
    missing = [name for name in names if comparable(name) not in ids and not name.endswith(OUTDATED)]
    if missing:
        added = add_labels(collection, [(name, "") for name in missing])
        ids |= {comparable(label.name): label.pk for label in added}
    return [ids.get(name, NO_LABEL) for name in wanted]


def _named(ids: list[int], names: dict[int, str]) -> list[str]:
    return [names.get(pk, f";{column}") for column, pk in enumerate(ids)]  # No label has a semicolon.


def _rename_figures(measured: ModelVersion | Scoreboard, names: dict[str, str]) -> None:
    for figures in measured.metrics.values():
        figures["per_label"] = {names.get(name, name): row for name, row in figures["per_label"].items()}
    for mistake in measured.mistakes:
        for side in ("answer", "suggested"):
            mistake[side] = [names.get(name, name) for name in mistake[side]]
    measured.save()
