"""The limits that keep memory and time in bounds with thousands of labels. Numpy only."""

import sys
from collections.abc import Sized

FEW_LABELS = 32
MOST_CELLS = 10_000_000  # Documents by labels, in any one array of a fit.
_MOST_HELD = 20_000  # Documents, with many labels.
_CELLS_SCORED = 1_000_000


def are_many(labels: Sized) -> bool:
    """Whether the labels are a vocabulary of narrow terms, rather than a few broad topics."""
    return len(labels) > FEW_LABELS


def rows_held(labels: Sized) -> int:
    """How many documents a fit of the quick model holds at once. It reads any others part by part."""
    return min(MOST_CELLS // len(labels), _MOST_HELD) if are_many(labels) else sys.maxsize


def rows_scored(labels: Sized, most: int, fewest: int = 1) -> int:
    """How many documents to score at once."""
    return min(max(_CELLS_SCORED // max(len(labels), 1), fewest), most)
