"""The job that fine-tunes the deep model."""

import time
from typing import Any

from classifiers.kinds import model_class
from classifiers.model import Options
from curation.jobs.running import Run
from curation.learning.examples import TrainingSet, documents_of
from curation.learning.failures import model_errors_fail_the_job
from curation.learning.quality import Audits
from curation.learning.versions import publish


@model_errors_fail_the_job()
def run_training(run: Run) -> dict[str, Any]:
    started, collection = time.monotonic(), run.job.collection
    run.report(0, "Loading the encoder")
    data = TrainingSet(collection)
    options = Options(**run.job.params, checkpoints=run.job.folder / "checkpoints")
    model = model_class("lwan").fit(data.examples, options, run.stage(0, 0.99))
    audits = Audits(collection)
    chosen = model.choose(model.scores(documents_of(audits.items), run.stage(0.99, 1)))
    version = publish(run, model, data, audits.measure(data.label_ids, model.labels, chosen), started)
    return {"version": version.number, "examples": version.examples, "metrics": version.metrics}
