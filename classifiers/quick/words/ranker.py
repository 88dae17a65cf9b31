"""A second look at the words' logits, which adds what no sum of word weights can say."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from classifiers.data import Document, Examples, Floats, Label
from classifiers.evaluation.calibration import Prior, combine, fit_combination, sigmoid
from classifiers.labels.sparse_weights import SparseWeights
from classifiers.quick.answers import Weighted
from classifiers.quick.words.joint_ridge import View
from classifiers.quick.words.name_matches import NameMatches

_FEW_LABELS = (
    Prior(1, 0.1, 0.05),  # The words' logit
    Prior(1, 0.7, 0.5),  # A name, in one place
    Prior(1, 0.7, 0.5),  # A name, in the heading
    Prior(0, 0.3, 0.1),  # Intercept
)
_MANY_LABELS = (
    Prior(0.1, 0.2, 0.05),  # The words' logit
    Prior(0.6, 0.7, 0.7),  # A name, in one place
    Prior(1.3, 0.7, 0.7),  # A name, in the heading
    Prior(1.4, 0.7, 0.3),  # Part of a name
    Prior(1.1, 0.5, 0.15),  # What the words add, with diminishing returns
    Prior(0.7, 0.2, 0.02),  # The logit of a text without words
    Prior(0.7, 0.5, 0.4),  # Cue words
    Prior(0.65, 0.5, 0.01),  # The label is named in headings, and not only in passing
    Prior(-0.3, 0.3, 0.01),  # Its name is in many texts
    Prior(0.75, 0.5, 0.01),  # It has a parent, and so is specific
    Prior(-1.1, 1, 0.4),  # Intercept
)
_STEADYING = 3
_WHOLE = 0.99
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
        traits = _traits(examples.labels, matches, logits)
        constants = [np.broadcast_to(trait, logits.shape) for trait in traits.T]
        fitted = fit_combination([*signals, *constants], *sample, _MANY_LABELS)
        of_signals, of_traits, intercept = np.hsplit(fitted, [len(signals), -1])
        coefficients = np.hstack([of_signals, intercept + (of_traits * traits).sum(axis=1, keepdims=True)])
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


def _traits(labels: Sequence[Label], matches: list[Floats], logits: Floats) -> Floats:
    """What is known of each label without any answer, against the average. It joins the intercept."""
    in_text, in_heading = matches
    prominence = ((in_heading**2).sum(axis=0) + _STEADYING) / (sigmoid(logits).sum(axis=0) + _STEADYING)
    mentions = (in_text > _WHOLE).sum(axis=0) + _STEADYING
    traits = np.column_stack(
        [np.log(prominence), np.log(mentions), [bool(label.parents) for label in labels]]
    )
    return (traits - traits.mean(axis=0)).astype(np.float32)
