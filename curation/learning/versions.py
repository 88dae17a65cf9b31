"""Model versions: saving them, making them live, and pruning them."""

import shutil
import time
from typing import Any

from django.db.models import Max

from classifiers.model import Model
from curation.jobs.running import Run
from curation.learning.examples import TrainingSet
from curation.learning.models import ModelVersion
from curation.learning.services import make_live
from curation.library.locking import writing
from curation.library.models import Collection

KEPT_QUICK_VERSIONS = 3


def publish(
    run: Run, model: Model, data: TrainingSet, metrics: dict[str, Any], started: float, *, live: bool
) -> ModelVersion:
    """The version appears, and goes live, only once its folder is whole and if the job is still ours."""
    staging = run.job.folder / f"model-{run.job.claim}"
    model.save(staging)
    with writing(run.job.collection) as collection:
        run.record()
        version = ModelVersion.objects.create(
            collection=collection,
            number=(collection.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
            kind=model.kind,
            encoder=model.encoder or "",
            augmentation=" and ".join(run.job.params.get("augment", [])),
            label_ids=data.label_ids,
            fingerprint=data.fingerprint,
            examples=data.size,
            recall=run.job.collection.recall,
            metrics=metrics,
            details=model.details,
            seconds=time.monotonic() - started,
            created_by=run.job.created_by,
        )
        version.folder.parent.mkdir(parents=True, exist_ok=True)
        if version.folder.exists():  # Left by an attempt that died before its row was committed.
            shutil.rmtree(version.folder)
        staging.rename(version.folder)
        if live:
            make_live(version)
    _prune(collection)
    return version


def _prune(collection: Collection) -> None:
    """Refits come every few seconds and can be made again. Trainings are kept."""
    for version in collection.versions.filter(kind="quick", augmentation="")[KEPT_QUICK_VERSIONS:]:
        version.delete()
        shutil.rmtree(version.folder, ignore_errors=True)
