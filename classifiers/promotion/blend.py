"""The findings beside the learnt models, weighed as `blend` weighs the quick and the deep model."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from classifiers.blend import FEWEST_POSITIVES, FEWEST_SHARED, LEAST_GAIN, VERDICT_PRIORS
from classifiers.cuts import fit_cut
from classifiers.data import Flags, Floats
from classifiers.evaluation.calibration import Prior, combine, fit_combination, log_loss, logit, sigmoid
from classifiers.model import MIN_EXAMPLES, HeldOut, Model
from classifiers.promotion.findings import CUT, FlaggedBy
from classifiers.tasks.binary import both_columns
from classifiers.verdicts import FEWEST_OF_EACH

# The learnt model, the findings and the intercept. No model reads the labelling, so it starts with no weight.
_PRODUCT_PRIORS = (Prior(0, 0.4, 0.01), Prior(1, 0.3, 0.01), Prior(0, 1, 0.01))
_FEWEST_FOR_A_CUT = 30  # Non-compliant sentences. Fewer say too little about a high recall.
_LEARNT, _FINDINGS = 0, 1
_CERTAIN = 0.999


@dataclass(frozen=True, eq=False)
class FindingsMixer:
    """Gives one risk from a learnt model's risk and the findings' log-odds, and says where to flag it."""

    coefficients: Floats  # The learnt model's weight, the findings', and the intercept.
    cut: float  # A higher risk is flagged.
    held_out: HeldOut | None = None  # What the cut was chosen on, unless it is the findings' default.

    @classmethod
    def findings_alone(cls) -> Self:
        return cls(np.array([0, 1, 0], np.float32), float(sigmoid(np.array(CUT))))

    @classmethod
    def without_verdicts(cls, model: Model | None, *, with_product: bool) -> Self:
        """Choose one source, where no verdicts can tell how the two should be weighed."""
        if with_product or model is None or not _is_trained(model):
            return cls.findings_alone()
        return cls(np.array([1, 0, 0], np.float32), float(model.thresholds[model.positive]), model.held_out)

    @classmethod
    def fit(cls, model: Model, held_out: HeldOut, log_odds: Floats, *, with_product: bool) -> Self:
        """Weigh the two on the sentences that the model held out. `log_odds` are NaN for the others."""
        rows = ~np.isnan(log_odds) & ~np.isnan(held_out.targets[:, model.positive])
        truth = held_out.targets[rows][:, [model.positive]]
        positives = int(truth.sum())
        fewest = FEWEST_POSITIVES if with_product else FEWEST_OF_EACH
        if len(truth) < FEWEST_SHARED or min(positives, len(truth) - positives) < fewest:
            return cls.without_verdicts(model, with_product=with_product)
        signals = [logit(held_out.scores[rows][:, [model.positive]]), log_odds[rows, None]]
        priors = _PRODUCT_PRIORS if with_product else VERDICT_PRIORS
        coefficients = _coefficients(signals, truth, priors, [_LEARNT, _FINDINGS])
        if with_product:
            rival = _coefficients(signals, truth, priors, [_FINDINGS])
            if _loss(signals, truth, rival) - _loss(signals, truth, coefficients) <= LEAST_GAIN:
                if positives < _FEWEST_FOR_A_CUT:
                    return cls.findings_alone()
                coefficients = rival
        if not coefficients[:-1].any():  # Neither is any good.
            return cls.without_verdicts(model, with_product=with_product)
        risks = sigmoid(combine(signals, coefficients[None]))[:, 0]
        mixed = HeldOut(held_out.keys[rows], both_columns(risks, model.positive), held_out.targets[rows])
        return cls(
            coefficients, float(fit_cut(mixed, model.positive, details_of(model))[model.positive]), mixed
        )

    @property
    def flagged_by(self) -> FlaggedBy:
        if not self.coefficients[_LEARNT]:
            return "findings"
        return "both" if self.coefficients[_FINDINGS] else "model"

    def mix(self, learnt_risks: Floats, log_odds: Floats, certain: Flags) -> Floats:
        """Return each sentence's risk. No weight can excuse one whose findings are `certain`."""
        signals = [logit(learnt_risks)[:, None], log_odds[:, None]]
        risks = sigmoid(combine(signals, self.coefficients[None]))[:, 0]
        floor = max(_CERTAIN, (1 + self.cut) / 2)
        return np.where(certain, np.maximum(risks, floor), risks).astype(np.float32)

    def flags(self, risks: Floats) -> Flags:
        return risks > self.cut


def details_of(model: Model) -> dict[str, Any]:
    """Return a model's details. A blend's are those of its quick model."""
    return model.details.get("quick", model.details)


def _is_trained(model: Model) -> bool:
    positives = details_of(model)["positives"]
    return sum(positives) >= MIN_EXAMPLES and positives[model.positive] >= FEWEST_OF_EACH


def _coefficients(signals: list[Floats], truth: Floats, priors: tuple[Prior, ...], used: list[int]) -> Floats:
    """Fit the weights of the signals that are `used`, leaving out any whose weight would be negative."""
    coefficients = np.zeros(len(priors), np.float32)
    if not used:
        return coefficients
    places = [*used, -1]
    coefficients[places] = fit_combination(
        [signals[place] for place in used], truth, np.ones_like(truth), [priors[place] for place in places]
    )[0]
    kept = [place for place in used if coefficients[place] > 0]
    return coefficients if kept == used else _coefficients(signals, truth, priors, kept)


def _loss(signals: list[Floats], truth: Floats, coefficients: Floats) -> float:
    return float(log_loss(combine(signals, coefficients[None]), truth).sum())
