"""The text that nobody has labelled, of which a collection may hold any amount."""

from collections.abc import Sized
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from classifiers.data import Examples, Further
from classifiers.labels.scale import rows_held
from classifiers.model import key_hashes, side_hashes

MOST_UNLABELLED = 5000  # A sample of this size shows what is usual, and bounds the time spent on it.
FEWEST_DOCUMENTS = 1000


def unlabelled_wanted(sampled: int, labels: Sized) -> int:
    """How many unlabelled documents the quick model needs beside the sampled ones, to see what is usual."""
    return max(min(FEWEST_DOCUMENTS, rows_held(labels) // 4) - sampled, 0)


def rows_of(examples: Examples, rows: NDArray[np.int64]) -> Examples:
    return Examples(
        labels=examples.labels,
        documents=[examples.documents[row] for row in rows],
        targets=examples.targets[rows],
        weights=None if examples.weights is None else examples.weights[rows],
        sources=None if examples.sources is None else examples.sources[rows],
        task=examples.task,
    )


def with_bounded_unlabelled(examples: Examples, limit: int = MOST_UNLABELLED) -> Examples:
    """Drops the unlabelled documents beyond the limit.

    The sample goes by hash, so it hardly changes as the text grows.
    """
    unlabelled = np.flatnonzero(np.isnan(examples.targets).all(axis=1))
    if len(unlabelled) <= limit:
        return examples
    hashes = key_hashes([examples.documents[row] for row in unlabelled])
    dropped = unlabelled[np.argsort(hashes, kind="stable")[limit:]]
    return rows_of(examples, np.delete(np.arange(len(examples.documents)), dropped))


def in_parts(examples: Examples) -> Examples:
    """Keeps a sample of as many documents as a fit can hold. The other labelled ones become `further`."""
    size = rows_held(examples.labels)
    if len(examples.documents) <= size + unlabelled_wanted(0, examples.labels):
        return examples
    bounded = with_bounded_unlabelled(examples, unlabelled_wanted(0, examples.labels))
    order = np.argsort(side_hashes(bounded.documents), kind="stable")
    parts = [
        partial(rows_of, bounded, order[start : start + size]) for start in range(size, len(order), size)
    ]
    further = Further(len(order[size:]) + examples.further.size, [*parts, *examples.further.readers])
    return replace(rows_of(bounded, np.sort(order[:size])), further=further)
