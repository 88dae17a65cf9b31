"""How a collection's quick model and its other live model are weighed."""

from dataclasses import replace

import numpy as np

from classifiers import storage
from classifiers.blend import Mixer, align
from classifiers.cuts import fit_cut
from classifiers.data import Document, Floats
from classifiers.model import HeldOut, Model, key_hashes
from classifiers.quick.model import QuickModel
from curation.learning.datasets import trainable_items
from curation.learning.models import ModelVersion
from curation.learning.registry.columns import as_named_in
from curation.library.models import Item
from curation.review.likeliest import OTHER_LABELS
from curation.review.models import DeepScore

FEWEST_TO_OUTWEIGH = 100  # Decided items, before an adopted model has to prove itself here.
MOST_COMPARED = 3000


def mixer_for(quick: QuickModel, label_ids: list[int], deep: ModelVersion | None) -> Mixer | None:
    """Weigh the two models, or return None if the deep one adds nothing. `label_ids` are the quick one's."""
    if deep is None:
        return None
    labels = deep_labels(quick, label_ids, deep)
    mixer = _with_adopted(quick, deep, labels) if deep.adopted else Mixer.between(quick, deep.folder, labels)
    return mixer if mixer.uses_deep.any() else None


def deep_labels(quick: Model, label_ids: list[int], deep: ModelVersion) -> list[str]:
    """Name the deep model's columns as the quick model does."""
    return as_named_in(dict(zip(label_ids, quick.labels, strict=True)), deep.collection, deep)


def stored_scores(item: Item, version: int) -> dict[str, float]:
    """Return what this deep version stored for the item's present text, by label id, if anything."""
    deep = getattr(item, "deep_score", None)
    return deep.scores if deep and (deep.version, deep.revision) == (version, item.revision) else {}


def as_matrix(stored: list[dict[str, float]], label_ids: list[int]) -> Floats:
    """Arrange stored scores as items by labels, with NaN for a label of which they say nothing."""
    columns = {str(label): column for column, label in enumerate(label_ids)}
    matrix = np.empty((len(stored), len(label_ids)), np.float32)
    for row, scores in zip(matrix, stored, strict=True):
        row[:] = scores.get(OTHER_LABELS, np.nan)
        known = [key for key in scores if key in columns]
        row[[columns[key] for key in known]] = [scores[key] for key in known]
    return matrix


def _with_adopted(quick: QuickModel, deep: ModelVersion, labels: list[str]) -> Mixer:
    """Weigh a model that was trained elsewhere, which every item that was decided here tests."""
    scored = DeepScore.objects.filter(item__in=trainable_items(deep.collection), version=deep.number)
    stored = dict(scored.order_by("item").values_list("item", "scores")[:MOST_COMPARED])
    scores = as_matrix(list(stored.values()), deep.label_ids)
    tested = HeldOut(key_hashes([Document(str(item)) for item in stored]), scores, scores)
    mixer = Mixer.fit(quick, labels, [FEWEST_TO_OUTWEIGH] * len(labels), tested)
    if len(stored) >= FEWEST_TO_OUTWEIGH:
        return mixer
    manifest = storage.read_manifest(deep.folder)
    own = storage.read_held_out(deep.folder)
    thresholds = align(np.array([manifest["thresholds"]], np.float32), labels, quick.labels)[0]
    held_out = HeldOut(own.keys, *(align(array, labels, quick.labels) for array in (own.scores, own.targets)))
    held_out = replace(held_out, scores=np.nan_to_num(held_out.scores))
    if deep.collection.task.binary:
        thresholds = fit_cut(held_out, quick.positive, quick.details)
    return replace(
        mixer,
        coefficients=np.tile(np.array([0, 1, 0], np.float32), (len(quick.labels), 1)),
        uses_deep=~np.isnan(thresholds),
        thresholds=np.where(np.isnan(thresholds), quick.thresholds, thresholds),
        at_least_one=manifest["at_least_one"] and quick.at_least_one,
        held_out=held_out,
    )
