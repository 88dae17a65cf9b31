"""What the most similar labelled documents say about a label."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from classifiers.data import Floats
from classifiers.evaluation.calibration import logit
from classifiers.model import Progress

_REMEMBERED = 10_000  # The last so many examples. With the next line, it bounds the folder and the time.
_DIMENSIONS = 128
_SHARPNESS = 20
_USUAL_WEIGHT = 0.3  # Of the label's frequency, against 1 for the nearest document.
_BATCH = 250


@dataclass(frozen=True)
class Neighbours:
    projection: Floats  # Onto the principal components, with the average document in the last column.
    places: NDArray[np.int8]
    verdicts: NDArray[np.int8]  # Examples by labels: 1 applies, -1 does not, 0 was not judged.

    @classmethod
    def fit(
        cls, vectors: Floats, targets: Floats, weights: Floats, progress: Progress
    ) -> tuple[Self, Floats]:
        """Remembers the labelled examples.

        Also returns the examples' signal, each computed with that example left out.
        """
        centre = vectors.sum(axis=0) / (len(vectors) + 1)
        components = np.linalg.eigh((vectors - centre).T @ (vectors - centre))[1][:, -_DIMENSIONS:]
        projection = np.column_stack([components, centre]).astype(np.float32)
        kept = np.flatnonzero(weights.any(axis=1))[-_REMEMBERED:]
        places = np.round(127 * _place(vectors[kept], projection)).astype(np.int8)
        verdicts = ((2 * np.nan_to_num(targets) - 1) * (weights > 0))[kept].astype(np.int8)
        neighbours = cls(projection, places, verdicts)
        own = np.full(len(vectors), -1)
        own[kept] = np.arange(len(kept))
        signal = np.zeros(targets.shape, np.float32)
        for start in range(0, len(vectors), 10 * _BATCH):
            progress(start / len(vectors), "Comparing examples")
            rows = slice(start, start + 10 * _BATCH)
            signal[rows] = neighbours.signal(vectors[rows], own[rows])
        return neighbours, signal

    def signal(self, vectors: Floats, own: NDArray[np.int64] | None = None) -> Floats:
        """How far the neighbours move each label's log odds. `own` gives a vector's own place, or -1."""
        signal = np.zeros((len(vectors), self.verdicts.shape[1]), np.float32)
        if len(self.places) < 2:
            return signal
        places = self.places.T.astype(np.float32) * np.float32(_SHARPNESS / 127)
        positives, judged, pattern, usual = self._votes
        for start in range(0, len(vectors), _BATCH):
            rows = slice(start, start + _BATCH)
            nearness = _place(vectors[rows], self.projection) @ places
            if own is not None:
                remembered = np.flatnonzero(own[rows] >= 0)
                nearness[remembered, own[rows][remembered]] = -np.inf
            nearness -= nearness.max(axis=1, keepdims=True)
            np.exp(nearness, out=nearness)
            near_positives = (positives @ np.ascontiguousarray(nearness.T)).T
            share = (near_positives + _USUAL_WEIGHT * usual) / (nearness @ judged + _USUAL_WEIGHT)[:, pattern]
            signal[rows] = logit(share) - logit(usual)
        return signal

    @cached_property
    def _votes(self) -> tuple[sparse.csr_matrix, Floats, list[int], Floats]:
        """The labels' positives, the distinct sets of judged examples, and each label's set and frequency."""
        positives = sparse.csr_matrix(self.verdicts.T == 1, dtype=np.float32)
        judged = np.ascontiguousarray(self.verdicts.T != 0)
        numbers: dict[bytes, int] = {}
        pattern = [numbers.setdefault(row.tobytes(), len(numbers)) for row in judged]
        distinct = judged[np.unique(pattern, return_index=True)[1]].T.astype(np.float32)
        usual = (positives.getnnz(axis=1) + 0.5) / (judged.sum(axis=1) + 1)
        return positives, distinct, pattern, usual.astype(np.float32)


def _place(vectors: Floats, projection: Floats) -> Floats:
    # Scaled before projecting, since the components fit the examples better than they fit new documents.
    centred = vectors - projection[:, -1]
    return centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9) @ projection[:, :-1]
