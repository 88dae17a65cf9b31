"""Which items to review first."""

import numpy as np

from classifiers.calibration import logit
from classifiers.data import Floats


def rank(scores: Floats, thresholds: Floats, limit: int) -> list[int]:
    """Row indexes, most useful first: each label in turn takes the row that lies nearest its threshold.

    Taking turns keeps the common labels from crowding out the rare ones.
    """
    limit = min(limit, len(scores))
    if limit <= 0:
        return []
    queues = [
        iter(_nearest(column, cut, limit)) for column, cut in zip(scores.T, logit(thresholds), strict=True)
    ]
    ranked: dict[int, None] = {}
    for turn in range(limit):
        ranked[next(row for row in queues[turn % len(queues)] if row not in ranked)] = None
    return list(ranked)


def _nearest(scores: Floats, cut: float, limit: int) -> list[int]:
    distances = np.abs(logit(scores) - cut)
    rows = np.sort(np.argpartition(distances, limit - 1)[:limit])
    return rows[np.argsort(distances[rows], kind="stable")].tolist()
