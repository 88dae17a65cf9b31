"""The examples' answers, as the quick model learns from them and as it is calibrated on them."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from classifiers.data import Flags, Floats
from classifiers.selection_bias.positive_unlabelled import Presumed
from classifiers.selection_bias.weighting import Weights


class Weighted(NamedTuple):
    """Targets and their weights, both documents by labels."""

    targets: Floats
    weights: Floats


@dataclass(frozen=True)
class Answers:
    given: Floats  # The targets, without the presumed ones.
    weights: Weights
    presumed: Presumed

    @property
    def teaching(self) -> Weighted:
        """The answers that show what each label looks like."""
        if not self.presumed.trust.any():
            return Weighted(self.given, self.weights.teaching)
        targets = np.where(self.presumed.cells, self.presumed.chances.round(), self.given)
        return Weighted(targets, self.weights.teaching + self.presumed.teaching_weights)

    @property
    def sample(self) -> Weighted:
        """The answers that show how common each label is. A presumed one is a probability here."""
        if not self.presumed.trust.any():
            return Weighted(self.given, self.weights.sample)
        targets = np.where(self.presumed.cells, self.presumed.chances, self.given)
        return Weighted(targets, self.weights.sample + self.presumed.sample_weights)

    def rows(self, kept: Flags) -> Self:
        if kept.all():
            return self
        return replace(
            self, given=self.given[kept], weights=self.weights.rows(kept), presumed=self.presumed.rows(kept)
        )
