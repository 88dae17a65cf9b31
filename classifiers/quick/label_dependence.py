"""What the other labels' scores say about a label: some go together, and some exclude each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy import sparse

from classifiers.data import Floats, Label
from classifiers.evaluation.calibration import Prior, combine, fit_combination, sigmoid
from classifiers.labels.groups import groups_of
from classifiers.labels.scale import are_many
from classifiers.quick.answers import Answers
from classifiers.quick.words.name_matches import name_words
from classifiers.text.words import Integers

_MAX_PAIRS = 600  # With many labels, only the commonest speak for the others.
_MAX_EXAMPLES = 10_000
_OWN = Prior(1, 0.1, 0.1)
_RIVALS = Prior(0.1, 0.15, 0.05)
_NEEDED = Prior(0.8, 0.3, 0.1)
_OTHER = Prior(0, 0.3, 0.9)
_NARROWER = Prior(-0.3, 0.7, 0.7)  # Indexers give the most specific label, and not its parents too.
_BROADER = Prior(0, 0.5, 0.7)
_SAME_GROUP = Prior(-2, 1, 0.3)
_SAME_WORDS = Prior(-2.4, 1, 0.5)  # Of the labels whose names a text matches, it seldom gets more than one.
_INTERCEPT = Prior(0, 0.3, 0.3)


def _no_pairs() -> Integers:
    return np.zeros((2, 0), np.int64)


@dataclass(frozen=True)
class LabelDependence:
    speakers: Integers
    coefficients: Floats
    parents: Integers = field(default_factory=_no_pairs)  # A row of labels, and a row of their parents.
    groups: Integers = field(default_factory=_no_pairs)  # Likewise, of their groups' numbers.
    words: Integers = field(default_factory=_no_pairs)  # Likewise, of their names' words, if labels are many.

    @classmethod
    def fit(cls, labels: Sequence[Label], logits: Floats, answers: Answers, *, needs_one: bool) -> Self:
        """Fits how the other labels' scores correct each label's.

        `needs_one` says that every document has some label.
        """
        targets, weights = answers.sample
        speakers = np.argsort(-(targets == 1).sum(axis=0), kind="stable")[: _MAX_PAIRS // targets.shape[1]]
        columns = {label.name: column for column, label in enumerate(labels)}
        parents = [
            (column, columns[name])
            for column, label in enumerate(labels)
            for name in label.parents
            if name in columns
        ]
        groups = [
            (column, number) for number, group in enumerate(groups_of(labels)) for column in group.columns
        ]
        words = name_words(labels) if are_many(labels) else []
        unfitted = cls(speakers, np.zeros(0, np.float32), *map(_as_pairs, (parents, groups, words)))
        needed = _NEEDED if needs_one else _NEEDED._replace(mean=0)
        priors = [_OWN, _RIVALS, needed, *[_OTHER] * len(speakers)]
        priors += [_NARROWER, _BROADER] * bool(parents) + [_SAME_GROUP] * bool(groups)
        priors += [_SAME_WORDS] * bool(words) + [_INTERCEPT]
        rows = np.flatnonzero(weights.any(axis=1))[-_MAX_EXAMPLES:]
        coefficients = fit_combination(unfitted._signals(logits[rows]), targets[rows], weights[rows], priors)
        return replace(unfitted, coefficients=coefficients)

    def apply(self, logits: Floats) -> Floats:
        return combine(self._signals(logits), self.coefficients)

    def _signals(self, logits: Floats) -> list[Floats]:
        chances = sigmoid(logits)
        absent = -np.maximum(logits, 0) - np.log1p(np.exp(-np.abs(logits)))
        rivals_absent = (absent.sum(axis=1, keepdims=True) - absent).clip(-10)
        needed = -np.log(1.02 - np.exp(rivals_absent))  # What it adds to know that some label applies.
        others = (np.broadcast_to(chances[:, [column]], logits.shape) for column in self.speakers)
        signals = [logits, rivals_absent, needed, *others]
        count = logits.shape[1]
        if self.parents.size:
            parents = _as_matrix(self.parents, count, count)
            signals += [np.minimum(chances @ parents, 1), np.minimum(chances @ parents.T, 1)]
        signals += [_of_those_sharing(pairs, chances) for pairs in (self.groups, self.words) if pairs.size]
        return signals


def _of_those_sharing(pairs: Integers, chances: Floats) -> Floats:
    """For each label, the chance of another with the same group or word, averaged over its own."""
    shared = _as_matrix(pairs, chances.shape[1], pairs[1].max() + 1)
    own = shared.sum(axis=1)
    return (chances @ shared @ shared.T / own.clip(1) - chances).clip(0, 1)


def _as_pairs(pairs: list[tuple[int, int]]) -> Integers:
    return np.array(pairs, np.int64).reshape(-1, 2).T


def _as_matrix(pairs: Integers, rows: int, columns: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(pairs.shape[1], np.float32), tuple(pairs)), (rows, columns))
