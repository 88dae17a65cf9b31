"""The few words that go with each label far more than with the others, such as a drug's name."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from classifiers.data import Flags, Floats

_STEADYING = 5  # Imagined documents with the word alone, and with the label alone.
_WEAKEST = 0.06  # A lower correlation is chance.
_SHARPNESS = 3


@dataclass(frozen=True)
class CueWords:
    """Counts for each pair of a feature and a label that go together."""

    together: sparse.coo_matrix  # Features by labels.
    with_word: Floats  # These two have a value for each of its cells.
    with_label: Floats
    documents: int

    @classmethod
    def count(cls, features: sparse.csr_matrix, positives: Flags) -> Self:
        present = features.astype(bool).astype(np.float32).T.tocsr()
        together = (present @ sparse.csr_matrix(positives, dtype=np.float32)).tocoo()
        with_word = np.diff(present.indptr).astype(np.float32)[together.row]
        with_label = positives.sum(axis=0, dtype=np.float32)[together.col]
        kept = cls(together, with_word, with_label, len(positives)).correlations() > 0.9 * _WEAKEST
        cells = together.data[kept], (together.row[kept], together.col[kept])
        return cls(
            sparse.coo_matrix(cells, together.shape), with_word[kept], with_label[kept], len(positives)
        )

    def correlations(self, *, without: int = 0, positive: int = 0) -> Floats:
        """Each pair's correlation, `without` one document that has the word, and may be `positive`."""
        with_word = self.with_word - without
        with_label = self.with_label - positive
        excess = self.together.data - positive - with_word * with_label / max(self.documents, 1)
        return excess / np.sqrt((with_word + _STEADYING) * (with_label + _STEADYING))

    def strongest(self) -> Floats:
        """Each feature's highest correlation with any label."""
        strongest = np.zeros(self.together.shape[0], np.float32)
        np.maximum.at(strongest, self.together.row, self.correlations())
        return strongest

    def fit(self, features: sparse.csr_matrix, positives: Flags) -> tuple[sparse.csr_matrix, Floats]:
        """Returns the weights, and the counted documents' signal, each with that document left out."""
        weights = self._weights()
        squares = np.bincount(weights.indices, weights.data**2, weights.shape[1])
        scales = (squares + 1e-4).astype(np.float32) ** -0.5
        signal = np.where(
            positives,
            (features @ self._weights(without=1, positive=1)).toarray(),
            (features @ self._weights(without=1)).toarray(),
        )
        return weights @ sparse.diags(scales), signal * scales

    def _weights(self, **left_out: int) -> sparse.csr_matrix:
        correlations = self.correlations(**left_out)
        kept = correlations > _WEAKEST
        cells = self.together.row[kept], self.together.col[kept]
        return sparse.csr_matrix((correlations[kept] ** _SHARPNESS, cells), self.together.shape)
