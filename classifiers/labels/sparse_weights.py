"""A matrix of features by labels that holds only the weights that matter. Numpy only."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
lazy from scipy import sparse

from classifiers.data import Floats


@dataclass(frozen=True)
class SparseWeights:
    """Compressed sparse rows."""

    starts: NDArray[np.int32]
    columns: NDArray[np.unsignedinteger]
    values: NDArray[np.float16]

    @classmethod
    def of(cls, matrix: sparse.csr_matrix) -> Self:
        columns = matrix.indices.astype(np.min_scalar_type(matrix.shape[1]))
        return cls(matrix.indptr.astype(np.int32), columns, matrix.data.astype(np.float16))

    @classmethod
    def of_dense(cls, matrix: NDArray[np.float16]) -> Self:
        features, labels = matrix.shape
        columns = np.tile(np.arange(labels, dtype=np.uint16), features)
        return cls(np.arange(features + 1, dtype=np.int32) * labels, columns, matrix.ravel())

    def matrix(self, labels: int) -> sparse.csr_matrix:
        arrays = self.values.astype(np.float32), self.columns.astype(np.int32), self.starts
        return sparse.csr_matrix(arrays, (len(self.starts) - 1, labels))

    def block(self, features: NDArray[np.integer], labels: Sequence[int]) -> Floats:
        """Returns the weights of these features for the labels in these columns."""
        wanted, order = np.unique(np.array(labels, np.int64), return_inverse=True)
        lengths = self.starts[features + 1] - self.starts[features]
        rows = np.repeat(np.arange(len(features)), lengths)
        cells = np.arange(len(rows)) + (self.starts[features] - lengths.cumsum() + lengths)[rows]
        kept = np.isin(self.columns[cells], wanted)
        cells = cells[kept]
        block = np.zeros((len(features), len(wanted)), np.float32)
        block[rows[kept], np.searchsorted(wanted, self.columns[cells])] = self.values[cells]
        return block[:, order]
