"""Reading stored suggestions, and finding the words behind them."""

import logging
from typing import Any

from classifiers import storage
from classifiers.data import Evidence, Span
from classifiers.evidence import explain, merge
from classifiers.model import ModelError
from curation.library.models import Item
from curation.library.selectors import as_document
from curation.review.models import DeepScore, Suggestion

logger = logging.getLogger(__name__)


def current_suggestion(item: Item) -> Suggestion | None:
    """None unless it was made for the text as it is now. A refit may race a change of audit share."""
    suggestion = None if item.audit else getattr(item, "suggestion", None)
    return suggestion if suggestion and suggestion.revision == item.revision else None


def snapshot(suggestion: Suggestion) -> dict[str, Any]:
    return {name: getattr(suggestion, name) for name in ("labels", "scores", "quick_version", "deep_version")}


def by_name(suggested: dict[str, Any], names: dict[int, str]) -> dict[str, Any]:
    return suggested | {
        "labels": [names[label] for label in suggested["labels"] if label in names],
        "scores": {
            name: suggested["scores"][str(pk)] for pk, name in names.items() if str(pk) in suggested["scores"]
        },
    }


def evidence_for(item: Item, names: dict[int, str]) -> Evidence:
    """Worked out as the item is served, so that a refit need not explain every item."""
    collection = item.collection
    evidence: Evidence = {}
    live = collection.versions.filter(number=collection.quick_version).values_list("label_ids", flat=True)
    if label_ids := live.first():
        folder = collection.model_folder(collection.quick_version)
        try:
            found = explain(folder, as_document(item))
            # The model knows its labels by the names that they had when it was fitted.
            ids = dict(zip(storage.read_manifest(folder)["labels"], label_ids, strict=True))
            evidence = {names[ids[name]]: spans for name, spans in found.items() if ids[name] in names}
        except ModelError as error:  # Review goes on, without highlights, until the next refit.
            logger.warning("No evidence for %s: %s", collection.slug, error)
    deep = DeepScore.objects.filter(
        item=item, revision=item.revision, version=collection.deep_version
    ).first()
    if deep is None:
        return evidence
    attended = {
        names[int(label)]: [Span(*span) for span in spans]
        for label, spans in deep.evidence.items()
        if int(label) in names
    }
    return merge(attended, evidence)
