"""The collection's own words for each label, found in the documents that best match its description."""

import numpy as np
from scipy import sparse

from classifiers.data import Flags, Floats
from classifiers.quick.words.pruning import MOST_WEIGHTS, weighted_sums

_BEST_SHARE = 0.05  # Of the documents: those that are taken for a label's own, the best counting most.
_STEADYING = 5  # Imagined documents that are like any other, so that a few real ones say little.
_FEWEST_READ = 1000
_MOST_CELLS = 500_000  # With many labels, only so many documents by labels are read,
_WORDS_EACH = 200  # and each label keeps so many words.


def feedback(
    features: sparse.csr_matrix, matches: Floats, usual: Flags, *, many: bool
) -> tuple[sparse.csr_matrix, Floats]:
    """Word weights (features by labels), and the documents' signal, each with that document left out.

    This is Rocchio's relevance feedback. It reads no verdict, so it helps before the first one.
    Only the `usual` documents give words.
    """
    labels = matches.shape[1]
    rows = np.flatnonzero(usual)
    if many:
        rows = rows[:: max(len(rows) // max(_MOST_CELLS // labels, _FEWEST_READ), 1)]
    if not len(rows):
        return sparse.csr_matrix((features.shape[1], labels), dtype=np.float32), np.zeros_like(matches)
    read = features[rows]
    excess = (matches[rows] - np.quantile(matches[rows], 1 - _BEST_SHARE, axis=0)).clip(0).astype(np.float32)
    count = (excess > 0).sum(axis=0, dtype=np.float32)
    shares = excess - excess.mean(axis=0)
    directions = weighted_sums(read, shares, _WORDS_EACH * labels if many else MOST_WEIGHTS)
    lengths = np.sqrt(np.bincount(directions.indices, directions.data**2, labels), dtype=np.float32)
    scales = count / (count + _STEADYING) / lengths.clip(1e-9)
    signal = (features @ directions).toarray()
    signal[rows] -= shares * (read.power(2) @ directions.astype(bool)).toarray()
    return directions @ sparse.diags(scales), signal * scales
