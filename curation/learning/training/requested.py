"""The job that trains a model from a recipe, whether a manager or the schedule asked for it."""

import time
from pathlib import Path
from typing import Any

from django.conf import settings

from classifiers import kinds
from classifiers.hardware.machine import Machine
from classifiers.model import ModelError, Options
from curation.jobs.running import Run
from curation.learning.datasets import TrainingSet, documents_of
from curation.learning.evaluation.audits import Audits
from curation.learning.inference.loading import prepared
from curation.learning.models import ModelVersion, Recipe
from curation.learning.registry.columns import starting_point
from curation.learning.registry.promotion import compare_with_live
from curation.learning.registry.versions import is_whole, publish
from curation.learning.training.outlook import timing


def run_training(run: Run) -> dict[str, Any]:
    started = time.monotonic()
    collection = run.job.collection
    recipe: Recipe = run.job.params
    run.report(0, "Preparing")
    data = TrainingSet.pinned(collection, run.job.folder / "training-set.json")
    for version in collection.versions.filter(fingerprint=data.fingerprint, kind=recipe["model"]):
        if version.recipe == recipe and is_whole(version) and not version.undone_source:
            return _result(version) | {"skipped": True}
    options = Options(
        encoder=settings.EMBEDDER if recipe["model"] == "quick" else recipe["encoder"] or None,
        seed=recipe["seed"],
        recall=collection.recall,
        preset=recipe["preset"],
        checkpoints=_take_over_checkpoints(run),
        start_from=starting_point(run.job, data),
        augment=tuple(recipe["augment"]),
        translators=tuple(recipe["translators"]),
    )
    unlabelled = len(data.examples.documents) - data.size
    expected = timing(collection, recipe, Machine.here(), labelled=data.size, unlabelled=unlabelled)
    model = kinds.train(recipe["model"], data.examples, options, run.stage(0, 0.98))
    run.await_database()
    start = collection.versions.numbered(recipe["start_from"])
    inherited = start.details.get("learnt_from", ()) if start else ()
    model.details["learnt_from"] = sorted({*data.jobs, *inherited})
    if expected and not model.details.get("resumed_at_step"):
        model.details["timing"] = expected
    audits = Audits(collection)
    measuring = run.stage(0.98, 0.99)
    scores = model.scores(prepared(model, documents_of(audits.items), measuring), measuring)
    measured = audits.measure(data.label_ids, model.labels, scores, model.choose(scores))
    comparison: dict[str, Any] = {}
    if kinds.KINDS[model.kind].blendable:
        try:
            comparison = compare_with_live(collection, model, data, scores, audits, run.stage(0.99, 1))
        except ModelError as error:  # A live model that is missing or damaged must not cost the new one.
            comparison = {"passed": False, "problem": str(error)}
    version = publish(run, model, data, measured, started, recipe=recipe, comparison=comparison)
    return _result(version)


def _take_over_checkpoints(run: Run) -> Path:
    """Move the last attempt's checkpoints to a new folder, which a stalled worker cannot spoil."""
    own = run.job.folder / f"checkpoints-{run.job.claim}"
    if earlier := list(run.job.folder.glob("checkpoints-*")):
        max(earlier, key=lambda folder: folder.stat().st_mtime).rename(own)
    return own


def _result(version: ModelVersion) -> dict[str, Any]:
    version.collection.refresh_from_db()
    return {
        "version": version.number,
        "examples": version.examples,
        "metrics": version.metrics,
        "live": version.is_live,
        "comparison": version.comparison,
    }
