"""The jobs that score text which is not stored, with models that stay loaded."""

import json
from typing import Any, cast

import numpy as np

from classifiers.blend import BlendModel
from classifiers.data import Document, Prediction
from classifiers.model import Model
from classifiers.quick.model import QuickModel
from curation.jobs.running import Run
from curation.learning.inference.instant_jobs import (
    PredictionReply,
    PredictionsReply,
    answer_path,
    question_path,
)
from curation.learning.inference.loading import load_pair, prepared
from curation.library.views.serializers import span_fields
from curation.review.likeliest import SMALL_SCHEME, labels_to_explain, likeliest_scores


def run_prediction(run: Run) -> dict[str, Any]:
    collection = run.job.collection
    question = json.loads(question_path(run.job).read_text())
    documents = [
        Document(str(number), **{name: _frozen(value) for name, value in record.items()})
        for number, record in enumerate(question["records"])
    ]
    model, label_ids = load_pair(collection, keep=True)
    labels = collection.label_snapshot()
    # The model may predate a change of labels.
    fitted = zip(model.labels, label_ids, strict=True)
    names = {name: labels.names[pk] for name, pk in fitted if pk in labels.offered}
    if len(names) > SMALL_SCHEME:
        predictions = _predict_likeliest(model, documents, run, all_scores=question["all_scores"])
    else:
        predictions = _predict(model, documents, run)
    scored = {name for prediction in predictions for name in prediction.scores}
    thresholds = dict(zip(model.labels, model.thresholds.astype(float).round(4).tolist(), strict=True))
    answer: PredictionsReply = {
        "results": [_prediction_fields(prediction, names) for prediction in predictions],
        "thresholds": {now: thresholds[name] for name, now in names.items() if name in scored},
        "quick_version": collection.quick_version,
        "deep_version": collection.deep_version if isinstance(model, BlendModel) else None,
    }
    answer_path(run.job).write_text(json.dumps(answer))
    return {}


def _prediction_fields(prediction: Prediction, names: dict[str, str]) -> PredictionReply:
    """Give the labels their present names, and leave out those that `names` lacks."""
    return {
        "labels": [names[name] for name in prediction.labels if name in names],
        "scores": {
            names[name]: round(score, 4) for name, score in prediction.scores.items() if name in names
        },
        "evidence": {
            names[name]: span_fields(spans) for name, spans in prediction.evidence.items() if name in names
        },
    }


def _predict_likeliest(
    model: Model, documents: list[Document], run: Run, *, all_scores: bool
) -> list[Prediction]:
    """Predict for a large scheme. The evidence is the quick model's, which can explain a few labels alone."""
    scores = model.scores(prepared(model, documents, run.report), run.report)
    chosen = model.choose(scores)
    words = cast(QuickModel, model.quick if isinstance(model, BlendModel) else model).bag_of_words.words
    kept = likeliest_scores(model.labels, scores, chosen | all_scores)
    predictions = []
    for document, flags, by_label in zip(documents, chosen, kept, strict=True):
        labels = [model.labels[column] for column in np.flatnonzero(flags)]
        evidence = words.explain(document, set(labels_to_explain(by_label, labels)))
        predictions.append(Prediction(labels, by_label, evidence))
    return predictions


def run_warming(run: Run) -> dict[str, Any]:
    """Load the models, so that the first check does not wait for that."""
    _predict(load_pair(run.job.collection, keep=True)[0], [Document("", text="A sentence.")], run)
    return {}


def _predict(model: Model, documents: list[Document], run: Run) -> list[Prediction]:
    return model.predict(prepared(model, documents, run.report), run.report)


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value
