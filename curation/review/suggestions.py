"""Reading stored suggestions, and finding the words behind them."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypedDict

import numpy as np

from classifiers import storage
from classifiers.data import Document, Evidence, Passages, Span
from classifiers.evidence import explain, merge
from classifiers.model import ModelError
from curation.library.models import Collection, Item
from curation.library.selectors import as_document
from curation.library.views.serializers import LabelNames
from curation.review.likeliest import NEXT_LIKELIEST, SMALL_SCHEME, likeliest_scores
from curation.review.models import DeepScore, Suggestion

logger = logging.getLogger(__name__)

CALIBRATED_FROM = 30  # Sampled examples. With fewer, a score orders the labels but is no probability.


class SuggestionReply(TypedDict):
    labels: LabelNames
    scores: Annotated[dict[str, float], "With over 50 labels, only the suggested and the next likeliest."]
    quick_version: int
    deep_version: int | None


class LiveModel(NamedTuple):
    label_ids: list[int]  # In the order of its columns.
    sampled: int  # Its examples, without those that were picked for their answer.


def current_suggestion(item: Item) -> Suggestion | None:
    """Return the item's suggestion, if it was made for the text as it is now."""
    # An audit item may have one, if a refit raced a change of the audit share.
    suggestion = None if item.audit else getattr(item, "suggestion", None)
    return suggestion if suggestion and suggestion.revision == item.revision else None


def snapshot(suggestion: Suggestion) -> dict[str, Any]:
    """Return the suggestion as a lease and a decision store it."""
    scores = suggestion.scores
    if len(scores) > max(
        SMALL_SCHEME, len(suggestion.labels) + NEXT_LIKELIEST
    ):  # Format 0.1 stored them all.
        chosen = np.isin(list(scores), [str(label) for label in suggestion.labels])
        (scores,) = likeliest_scores(list(scores), np.array([list(scores.values())]), chosen[None])
    return {
        "labels": suggestion.labels,
        "scores": scores,
        "quick_version": suggestion.quick_version,
        "deep_version": suggestion.deep_version,
    }


def by_name(suggested: dict[str, Any], names: Mapping[int, str]) -> SuggestionReply:
    """Name the labels in a snapshot, and leave out those that `names` lacks."""
    scores = sorted((int(label), score) for label, score in suggested["scores"].items())
    return {
        "labels": [names[label] for label in suggested["labels"] if label in names],
        "scores": {names[label]: score for label, score in scores if label in names},
        "quick_version": suggested["quick_version"],
        "deep_version": suggested["deep_version"],
    }


def is_calibrated(collection: Collection) -> bool:
    """Whether the models have learnt from enough decisions for their scores to be shown as percentages."""
    if not collection.quick_version:
        return False
    try:
        live = _live_model(collection, collection.model_folder(collection.quick_version))
    except ModelError:
        return False
    return live.sampled >= CALIBRATED_FROM


def evidence_for(item: Item, names: Mapping[int, str]) -> Evidence:
    """Find the words behind the item's suggestion, for the labels in `names`.

    Doing so as it is served spares refits the work.
    """
    collection = item.collection
    evidence: Evidence = {}
    if collection.quick_version:
        folder = collection.model_folder(collection.quick_version)
        try:
            fitted = _fitted_names(collection, folder)
            wanted = {fitted[label]: name for label, name in names.items() if label in fitted}
            found = explain(folder, as_document(item), wanted)
            evidence = {wanted[name]: spans for name, spans in found.items()}
        except ModelError as error:  # Review goes on, without highlights, until the next refit.
            logger.warning("No evidence for %s: %s", collection.slug, error)
    if deep := collection.deep_version and _deep_evidence(item):
        evidence = merge(evidence, _named(deep, names))
    if (suggestion := current_suggestion(item)) and suggestion.quotes:
        evidence = merge(_named(suggestion.quotes, names), evidence)
    return evidence


def load_word_weights(collection: Collection) -> None:
    """Read a new model's files, so that `evidence_for` does not while the collection is locked."""
    if collection.quick_version:
        with suppress(ModelError):
            _fitted_names(collection, collection.model_folder(collection.quick_version))


def _named(stored: dict[str, Any], names: Mapping[int, str]) -> Evidence:
    return {
        names[int(label)]: Passages(Span(*span) for span in spans)
        for label, spans in stored.items()
        if int(label) in names
    }


@lru_cache(maxsize=16)
def _fitted_names(collection: Collection, folder: Path) -> dict[int, str]:
    """Return the names that the labels had when the model was fitted, by id. It loads the weights too."""
    names = storage.read_manifest(folder)["labels"]
    explain(folder, Document("", title="Text"), names[:1])
    return dict(zip(_live_model(collection, folder).label_ids, names, strict=True))


@lru_cache(maxsize=16)
def _live_model(collection: Collection, folder: Path) -> LiveModel:
    """Read the live quick version's row. It never changes, so once for each folder is enough."""
    versions = collection.versions.filter(number=collection.quick_version)
    row = versions.values_list("label_ids", "details", "examples").first()
    if row is None:
        raise ModelError("Its model has just been replaced.")
    label_ids, details, examples = row
    return LiveModel(label_ids, details.get("sampled", examples))  # Format 0.1 does not tell the two apart.


def _deep_evidence(item: Item) -> Any:
    current = DeepScore.objects.filter(
        item=item, revision=item.revision, version=item.collection.deep_version
    )
    return current.values_list("evidence", flat=True).first()
