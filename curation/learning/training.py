"""The job that trains a model on request."""

import time
from typing import Any

from django.conf import settings

from classifiers import kinds
from classifiers.model import Options
from curation.jobs.running import Run
from curation.learning.examples import TrainingSet, documents_of
from curation.learning.failures import model_errors_fail_the_job
from curation.learning.models import BLENDED_KINDS
from curation.learning.quality import Audits
from curation.learning.versions import publish


@model_errors_fail_the_job()
def run_training(run: Run) -> dict[str, Any]:
    started, collection, params = time.monotonic(), run.job.collection, run.job.params
    run.report(0, "Preparing")
    data = TrainingSet.pinned(collection, run.job.folder / "examples.json")
    options = Options(
        encoder=settings.EMBEDDER if params["model"] == "quick" else params["encoder"] or None,
        seed=params["seed"],
        recall=collection.recall,
        preset=params["preset"],
        checkpoints=run.job.folder / "checkpoints",
        start_from=collection.model_folder(params["start_from"]) if params["start_from"] else None,
        augment=tuple(params["augment"]),
        translators=tuple(params["translators"]),
    )
    model = kinds.train(params["model"], data.examples, options, run.stage(0, 0.99))
    audits, measuring = Audits(collection), run.stage(0.99, 1)
    scores = model.scores(kinds.prepare(model, documents_of(audits.items), measuring), measuring)
    metrics = audits.measure(data.label_ids, model.labels, model.choose(scores))
    version = publish(run, model, data, metrics, started, live=model.kind in BLENDED_KINDS)
    return {"version": version.number, "examples": version.examples, "metrics": version.metrics}
