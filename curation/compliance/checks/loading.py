"""The checker that a worker keeps loaded."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db.models import Max

from classifiers.model import ModelError
from classifiers.neural.encoders import findings_embedder
from classifiers.promotion.checker import Checker, entailment_named
from classifiers.promotion.findings import Sentence
from classifiers.promotion.reference.labelling import Labelling
from curation.compliance.products.lookup import labelling_of, newest_version
from curation.jobs.running import Run
from curation.learning.inference import predicting
from curation.learning.inference.loading import cached_embedder

WARM_PRODUCTS = 3


def worker_checker() -> Checker:
    embedder = findings_embedder(settings.EMBEDDER)
    return _checker(embedder, entailment_named(settings.ENTAILMENT), settings.HOME / "labellings")


def run_warming(run: Run) -> dict[str, Any]:
    """Load the models and prepare the latest labellings, so that the first check does not wait for that."""
    collection = run.job.collection
    latest = collection.products.annotate(latest=Max("versions")).order_by("-latest")[:WARM_PRODUCTS]
    labellings: list[Labelling | None] = [labelling_of(newest_version(product)) for product in latest]
    for labelling in labellings[::-1] or [None]:
        worker_checker().check([Sentence("It works well.")], labelling, progress=run.report)
    return predicting.run_warming(run) if collection.quick_version else {}


@lru_cache(maxsize=1)
def _checker(embedder: str, entailment: str | None, cache: Path) -> Checker:
    with suppress(ModelError):  # The checker then says what is off.
        return Checker(cached_embedder(embedder), entailment, cache)
    return Checker(embedder, entailment, cache)
