"""Letting outside sources bring records forward in a screening order, without misleading the stopping test.

That test reasons from the latest stretch of reading with few finds. A source that overlooks one kind of
relevant paper could make such a stretch by burying them. So a source chooses only every second record, and
none once the finds have dried up: the stretch that allows a stop is then read in our own ranker's order.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifiers.data import Document, Floats
from classifiers.evaluation.calibration import Prior, fit_combination, sigmoid
from classifiers.model import FOLDS, HeldOut, key_hashes
from classifiers.outside import PATIENCE
from classifiers.outside.stacking import Stack
from classifiers.screening.ranker import Ranker
from classifiers.tasks.binary import both_columns
from classifiers.tasks.registry import TASKS
from classifiers.tasks.screening import EXCLUDE, INCLUDE

LABELS = (INCLUDE, EXCLUDE)  # The order of the scores' columns.

_PRIORS = (Prior(1, 0.5, 0.01), Prior(-2, 3, 0.01))
_LEAST_SLOPE = 0.3  # The records that were read all looked likely, which hides how well the ranker sorts.


class Weighed(NamedTuple):
    stack: Stack
    held_out: HeldOut  # Our own probabilities for the answered records.
    slope: float  # With the intercept, it makes log odds of the ranker's standardised scores.
    intercept: float


def weigh(ranker: Ranker, answers: Mapping[int, bool], sources: Mapping[int, Floats]) -> Weighed:
    """Try the sources against the ranker's out-of-fold scores. They have a row for each of `answers`."""
    rows = np.fromiter(answers, np.int64)
    included = np.fromiter(answers.values(), np.float32)
    keys = key_hashes([Document(str(row)) for row in answers])
    folds = keys % np.uint64(FOLDS)
    own = np.zeros(len(rows), np.float32)
    for fold in range(FOLDS):
        others = {row: answers[row] for row in rows[folds != fold].tolist()}
        own[folds == fold] = _standardised(ranker.scores(others))[rows[folds == fold]]
    ones = np.ones((len(rows), 1), np.float32)
    slope, intercept = fit_combination([own[:, None]], included[:, None], ones, _PRIORS)[0].tolist()
    if slope < _LEAST_SLOPE:
        intercept += (slope - _LEAST_SLOPE) * float(own.mean())
        slope = _LEAST_SLOPE
    held_out = HeldOut(keys, both_columns(sigmoid(slope * own + intercept), 0), both_columns(included, 0))
    return Weighed(Stack.fit(held_out, sources, TASKS["screening"], LABELS), held_out, slope, intercept)


def is_still_finding(included: Sequence[bool]) -> bool:
    """Say whether sources may choose records, given the answers in the order that they were made."""
    return any(included[-PATIENCE:])


def likeliest(
    scores: Floats,
    weighed: Weighed,
    sources: Mapping[int, Floats],
    unread: NDArray[np.int64],
    *,
    turn: int,
    limit: int,
) -> list[int]:
    """Take turns between the stack's order and that of the ranker's `scores`, which are of the whole pool.

    The sources have a row for each of `unread`. `turn` counts the records read.
    """
    own = both_columns(sigmoid(weighed.slope * _standardised(scores)[unread] + weighed.intercept), 0)
    orders = [
        unread[np.argsort(-values, kind="stable")[:limit]].tolist()
        for values in (scores[unread], weighed.stack.mix(own, sources)[:, 0])
    ]
    pairs = zip(*(orders[::-1] if turn % 2 else orders), strict=True)
    return list(dict.fromkeys(chain.from_iterable(pairs)))[:limit]


def _standardised(scores: Floats) -> Floats:
    return (scores - scores.mean()) / (scores.std() or 1)
