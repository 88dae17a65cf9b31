"""A second look at the words' logits, which adds what no sum of word weights can say."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from classifiers.data import Document, Examples, Floats
from classifiers.evaluation.calibration import Prior, combine, fit_combination, sigmoid
from classifiers.quick.answers import Weighted
from classifiers.quick.words.joint_ridge import View
from classifiers.quick.words.name_matches import NameMatches
from classifiers.sparse_weights import SparseWeights

_FEW_LABELS = (
    Prior(1, 0.1, 0.05),  # The words' logit
    Prior(1, 0.7, 0.5),  # A name, in one place
    Prior(1, 0.7, 0.5),  # A name, in the heading
    Prior(0, 0.3, 0.1),  # Intercept
)
_MANY_LABELS = (
    Prior(0.1, 0.2, 0.05),  # The words' logit
    Prior(0.2, 0.7, 0.7),  # A name, in one place
    Prior(1.3, 0.7, 0.7),  # A name, in the heading
    Prior(1.4, 0.7, 0.3),  # Part of a name
    Prior(1.1, 0.5, 0.15),  # What the words add, with diminishing returns
    Prior(0.7, 0.2, 0.02),  # The logit of a text without words
    Prior(0.7, 0.5, 0.4),  # Cue words
    Prior(0.8, 0.5, 0.01),  # How readily the label is named in headings
    Prior(-1.1, 1, 0.4),  # Intercept
)
_STEADYING = 3
_SATURATION = 2
_CUE_SCALE = 30


@dataclass(frozen=True)
class Ranker:
    names: NameMatches
    cues: SparseWeights | None  # With many labels.
    coefficients: Floats

    @classmethod
    def fit(
        cls, examples: Examples, logits: Floats, intercepts: Floats, cues: View | None, sample: Weighted
    ) -> tuple[Self, Floats]:
        """Weighs the signals. `logits` are out of fold, and so is the result."""
        names = NameMatches.of(examples.labels)
        matches = names.signals(examples.documents)
        signals = _signals(matches, logits, intercepts, cues.signal if cues else None)
        if cues is None:
            coefficients = fit_combination(signals, *sample, _FEW_LABELS)
            return cls(names, None, coefficients), combine(signals, coefficients)
        prominence = _prominence(matches[1], logits)
        fitted = fit_combination([*signals, np.broadcast_to(prominence, logits.shape)], *sample, _MANY_LABELS)
        coefficients = np.column_stack([fitted[:, :-2], fitted[:, -1] + fitted[:, -2] * prominence])
        return cls(names, SparseWeights.of(cues.weights), coefficients), combine(signals, coefficients)

    def logits(
        self, documents: Sequence[Document], features: sparse.csr_matrix, logits: Floats, intercepts: Floats
    ) -> Floats:
        cues = (features @ self._cue_weights).toarray() if self.cues else None
        return combine(_signals(self.names.signals(documents), logits, intercepts, cues), self.coefficients)

    @cached_property
    def _cue_weights(self) -> sparse.csr_matrix | None:
        return self.cues and self.cues.matrix(len(self.coefficients))


def _signals(matches: list[Floats], logits: Floats, intercepts: Floats, cues: Floats | None) -> list[Floats]:
    in_text, in_heading = matches
    signals = [logits, in_text**2, in_heading**2]
    if cues is None:
        return signals
    added = np.arcsinh(_SATURATION * (logits - intercepts))
    return [*signals, in_text, added, np.broadcast_to(intercepts, logits.shape), np.log1p(_CUE_SCALE * cues)]


def _prominence(in_heading: Floats, logits: Floats) -> Floats:
    """Higher for a label that is named in headings than for one that is only mentioned in passing."""
    ratios = np.log(((in_heading**2).sum(axis=0) + _STEADYING) / (sigmoid(logits).sum(axis=0) + _STEADYING))
    return ratios - ratios.mean()
