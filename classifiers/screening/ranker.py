"""Ranks a review's unread records by class-weighted ridge regression on their words."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from classifiers.data import Document, Flags, Floats
from classifiers.screening.features import pool_features

_MEAN_WEIGHT = 0.5  # Of an example, against a penalty of 1.
# The excluded records' share of all the weight. They were served for looking relevant, so at their full
# weight they would teach that the review's own subject is a bad sign.
_EXCLUDED_SHARE = 0.05
_PATIENCE = 10  # Excluded records, after which criteria that have found nothing no longer lead alone.
_TOLERANCE = 1e-3
_MOST_STEPS = 100


class Ranker:
    """Holds the records' features, and learns afresh from the answers at each call.

    The inclusion criteria count as one included record, and the exclusion criteria as one excluded record.
    Until one is found, the average record may stand in for an included one, since
    a search centres on its subject.
    """

    def __init__(self, records: Iterable[Document], inclusion: str = "", exclusion: str = "") -> None:
        criteria = [Document("inclusion", inclusion, inclusion), Document("exclusion", exclusion, exclusion)]
        self._records, described = pool_features(records, criteria)
        has_words = described.getnnz(axis=1) > 0
        self._criteria = described[has_words]
        self._criteria_included = np.array([True, False])[has_words]
        total = self._records.T @ np.ones(self._records.shape[0], np.float32)
        self._average = sparse.csr_matrix(total / (np.linalg.norm(total) or 1))

    def likeliest(self, answers: Mapping[int, bool], unread: NDArray[np.int64], limit: int) -> list[int]:
        """Return the likeliest unread rows, given which others were included. Ties keep their order."""
        return unread[np.argsort(-self.scores(answers)[unread], kind="stable")[:limit]].tolist()

    def scores(self, answers: Mapping[int, bool]) -> Floats:
        """Score every record, given which were included. Only the order of the scores has a meaning."""
        examples = [self._criteria, self._records[list(answers)]]
        included = np.append(self._criteria_included, np.fromiter(answers.values(), bool))
        is_fruitless = len(answers) >= _PATIENCE and not any(answers.values())
        if is_fruitless or not included.any():
            examples.append(self._average)
            included = np.append(included, True)
        return self._records @ _fit(sparse.vstack(examples, format="csr"), included)


def _fit(examples: sparse.csr_matrix, included: Flags) -> Floats:
    """Return the features' weights. Conjugate gradients solve the dual, in time linear in the examples."""
    class_sizes = np.where(included, included.sum(), (~included).sum())
    shares = np.where(included, 1 - _EXCLUDED_SHARE, _EXCLUDED_SHARE) / class_sizes
    roots = np.sqrt(_MEAN_WEIGHT * len(included) * shares).astype(np.float32)
    transposed = examples.T
    system = LinearOperator(
        (len(roots), len(roots)),
        matvec=lambda dual: dual + roots * (examples @ (transposed @ (roots * dual))),
        dtype=np.float32,
    )
    dual, _ = cg(system, np.where(included, roots, -roots), rtol=_TOLERANCE, maxiter=_MOST_STEPS)
    return transposed @ (roots * dual)
