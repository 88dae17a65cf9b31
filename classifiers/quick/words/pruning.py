"""Word weights for thousands of labels, of which only those that matter most are kept."""

import numpy as np
from scipy import sparse

from classifiers.data import Floats

MOST_WEIGHTS = 5_000_000  # Bounds the folder and the time to score.
_LABELS_AT_ONCE = 128
_SAMPLED_FEATURES = 4000


def weighted_sums(features: sparse.csr_matrix, duals: Floats, limit: int = MOST_WEIGHTS) -> sparse.csr_matrix:
    """Sums the documents' features for each label (features by labels), and keeps about `limit` weights."""
    by_feature = features.T.tocsr()
    used = np.flatnonzero(np.diff(by_feature.indptr))
    by_feature = by_feature[used]
    reach = np.sqrt(np.asarray(by_feature.power(2).sum(axis=1)))  # A common word's weight moves more scores.
    by_feature.data *= np.repeat(reach, np.diff(by_feature.indptr))
    dropped = 1 - limit / max(len(used) * duals.shape[1], limit)
    step = len(used) // _SAMPLED_FEATURES + 1
    parts = []
    for start in range(0, duals.shape[1], _LABELS_AT_ONCE):
        effects = by_feature @ np.ascontiguousarray(duals[:, start : start + _LABELS_AT_ONCE], np.float32)
        sizes = np.abs(effects)
        least = np.quantile(sizes[::step], dropped, axis=0) if dropped else 0
        rows, columns = np.divmod(np.flatnonzero(sizes > least), effects.shape[1])
        values = effects[rows, columns] / reach[rows, 0]
        parts.append(
            sparse.csr_matrix((values, (used[rows], columns)), (features.shape[1], effects.shape[1]))
        )
    return sparse.hstack(parts, format="csr")


def pruned(weights: sparse.csr_matrix, reach: Floats) -> sparse.csr_matrix:
    """Drops, in place, the weights beyond the limit. `reach` says how much each feature's own count."""
    if weights.nnz > MOST_WEIGHTS:
        sizes = np.abs(weights.data) * np.repeat(reach, np.diff(weights.indptr))
        weights.data[sizes < np.partition(sizes, -MOST_WEIGHTS)[-MOST_WEIGHTS]] = 0
        weights.eliminate_zeros()
    return weights
