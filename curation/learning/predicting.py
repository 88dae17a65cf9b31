"""The jobs that score text which is not stored, with models that stay loaded."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from classifiers.blend import BlendModel
from classifiers.data import Document, Prediction
from classifiers.kinds import load_model, prepare
from classifiers.model import Model
from classifiers.quick.model import QuickModel
from curation.jobs.running import Run
from curation.learning.asking import answer_path, question_path
from curation.learning.failures import model_errors_fail_the_job
from curation.library.models import Collection
from curation.library.serializers import span_fields


@model_errors_fail_the_job()
def run_prediction(run: Run) -> dict[str, Any]:
    collection = run.job.collection
    documents = [
        Document(str(number), **{name: _frozen(value) for name, value in record.items()})
        for number, record in enumerate(json.loads(question_path(run.job).read_text()))
    ]
    model = _live_model(collection)
    answer = {
        "results": [
            {
                "labels": prediction.labels,
                "scores": {name: round(score, 4) for name, score in prediction.scores.items()},
                "evidence": {name: span_fields(spans) for name, spans in prediction.evidence.items()},
            }
            for prediction in _predict(model, documents, run)
        ],
        "thresholds": dict(zip(model.labels, model.thresholds.astype(float).round(4).tolist(), strict=True)),
        "quick_version": collection.quick_version,
        "deep_version": collection.deep_version if isinstance(model, BlendModel) else None,
    }
    answer_path(run.job).write_text(json.dumps(answer))
    return {}


@model_errors_fail_the_job()
def run_warming(run: Run) -> dict[str, Any]:
    """Loads the models, so that the first check does not wait for that."""
    _predict(_live_model(run.job.collection), [Document("", text="A sentence.")], run)
    return {}


def _predict(model: Model, documents: list[Document], run: Run) -> list[Prediction]:
    if model.embedder:
        from curation.learning.embedding import warm_embedder  # Words alone need no torch.

        documents = warm_embedder(model.embedder).fill(documents, run.report)
    return model.predict(prepare(model, documents), run.report)


def _live_model(collection: Collection) -> Model:
    quick = _quick_model(collection.model_folder(collection.quick_version))
    if collection.deep_version:
        blend = BlendModel.of(quick, _deep_model(collection.model_folder(collection.deep_version)))
        if blend.mixer.uses_deep.any():
            return blend
    return quick


@lru_cache(maxsize=4)
def _quick_model(folder: Path) -> QuickModel:
    return QuickModel.load(folder)


@lru_cache(maxsize=4)
def _deep_model(folder: Path) -> Model:
    return load_model(folder)


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value
