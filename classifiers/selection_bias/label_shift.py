"""Correcting a file in which some labels are far commoner than in the collection.

Nothing in a file says how its records were chosen, but their texts do. If the file is a sample, a model
scores its texts as it scores the collection's. The gap between the two gives the label's share of the
collection (the adjusted count).
"""

import numpy as np

from classifiers.data import SAMPLED, Examples, Flags, Floats, Sources
from classifiers.evaluation.calibration import logit, sigmoid
from classifiers.model import silent
from classifiers.quick.discriminant import fit_discriminants
from classifiers.vectors import embedding_size, embeddings_of

_FEWEST_COMPARED = 50  # Texts on either side.
_FEWEST_OF_EACH = 10  # Answers of yes, and of no, without which a label's scores say too little.
# A label may be this many times commoner in a file, as literature drifts from one year to the next.
_TOLERATED_SHARE = 3
_TOLERATED_ODDS = 10
_ERRORS = 1.5  # Standard errors that are allowed in the file's favour.
_RAREST = 0.02  # A lower share cannot be told from the drift of the texts themselves.


def importance_weights(
    examples: Examples, sources: Sources, weights: Floats, files: list[list[int]]
) -> Floats:
    """Weigh each answer as 1, or less if its record has a label that its file was picked for.

    `files` are groups of sources, and `weights` leave out the picked answers.
    """
    importance = np.ones(sources.shape, np.float32)
    if not files or not (size := embedding_size(examples)):
        return importance
    embedded, vectors = embeddings_of(examples.documents, size)
    cells = [np.isin(sources, file) for file in files]
    members = [np.asarray(file.any(axis=1))[embedded] for file in cells]
    reference = (sources == SAMPLED).all(axis=1)[embedded]
    if reference.sum() < _FEWEST_COMPARED:
        # With little else in it, the collection is what its first file is, if that is also the largest.
        largest = int(np.argmax([rows.sum() for rows in members]))
        if min(files[largest]) > min(map(min, files)):
            return importance
        reference = members[largest]
    targets = np.where(weights > 0, examples.targets, np.nan)[embedded]
    scores = _left_out_scores(vectors, targets, weights[embedded])
    for file, rows in zip(cells, members, strict=True):
        if min(rows.sum(), reference.sum()) >= _FEWEST_COMPARED:
            ratios = _odds_ratios(scores, targets, rows, reference)
            by_record = np.where(file & (examples.targets == 1), ratios, 1).min(axis=1, keepdims=True)
            importance = np.where(file, by_record, importance).astype(np.float32)
    return importance


def _left_out_scores(vectors: Floats, targets: Floats, weights: Floats) -> Floats:
    _, discriminants = fit_discriminants(vectors, targets, weights, silent)
    return sigmoid(discriminants + logit(_mean(targets == 1, ~np.isnan(targets))))


def _odds_ratios(scores: Floats, targets: Floats, file: Flags, reference: Flags) -> Floats:
    """Divide each label's odds in the collection by its odds in the file. It is 1 unless clearly lower."""
    yes = targets == 1
    no = targets == 0
    separation = (_mean(scores, yes) - _mean(scores, no)).clip(1e-3)
    in_file = _mean(yes[file], (yes | no)[file])
    gap = scores[reference].mean(axis=0) - scores[file].mean(axis=0)
    error = np.sqrt(sum(scores[rows].var(axis=0) / rows.sum() for rows in (reference, file)))
    in_collection = (in_file + (gap + _ERRORS * error) / separation).clip(_RAREST, 1 - _RAREST)
    ratios = np.exp(logit(in_collection) - logit(in_file.clip(max=1 - _RAREST)))
    known = np.minimum(yes.sum(axis=0), no.sum(axis=0)) >= _FEWEST_OF_EACH
    skewed = (in_file > _TOLERATED_SHARE * in_collection) | (ratios < 1 / _TOLERATED_ODDS)
    return np.where(known & skewed, ratios, 1)


def _mean(values: Floats | Flags, among: Flags) -> Floats:
    return ((values * among).sum(axis=0) / among.sum(axis=0).clip(1)).astype(np.float32)
