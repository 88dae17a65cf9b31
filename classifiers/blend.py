"""The quick model and a deep model together. Importing this does not import torch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from classifiers import storage
from classifiers.cuts import fit_cut
from classifiers.data import Document, Evidence, Examples, Flags, Floats
from classifiers.evaluation.calibration import (
    Prior,
    combine,
    fit_combination,
    fit_thresholds,
    log_loss,
    logit,
    sigmoid,
)
from classifiers.evidence import merge
from classifiers.kinds import model_class
from classifiers.labels.groups import Group, within_groups
from classifiers.model import HeldOut, Model, Options, Progress, portion, silent
from classifiers.neural.encoders import DEFAULT_EMBEDDER
from classifiers.quick.model import QuickModel
from classifiers.selection_bias.weighting import with_bounded_picks
from classifiers.tasks.base import Task
from classifiers.tasks.binary import both_columns
from classifiers.tasks.registry import TASKS

_PRIORS = (Prior(0.6, 0.3, 0.07), Prior(0.5, 0.3, 0.07), Prior(0, 0.2, 0.15))  # Quick, deep, intercept.
VERDICT_PRIORS = (Prior(0.5, 0.4, 0.01), Prior(0.5, 0.4, 0.01), Prior(0, 0.15, 0.01))  # For compliance.
FEWEST_SHARED = 20  # Documents that both models held out.
FEWEST_POSITIVES = 10  # With fewer, the deep model has learnt little more than that a label is rare.
LEAST_GAIN = 3.0  # In log likelihood: twenty to one that the deep model adds something.
_DEEP_SHARE = 0.99  # Of the time.


@dataclass(frozen=True, eq=False)
class Mixer:
    """Weighs the two models by their scores for documents that neither was trained on."""

    labels: list[str]
    coefficients: Floats
    uses_deep: Flags  # By label. False until the deep model has shown that it helps.
    thresholds: Floats
    at_least_one: bool
    held_out: HeldOut
    task: Task
    groups: Sequence[Group] = ()

    @classmethod
    def between(cls, quick: QuickModel, deep_folder: Path, labels: list[str] | None = None) -> Self:
        """Fits a mixer from the quick model and a deep model's folder.

        `labels` are the deep model's, where the quick one calls them otherwise.
        """
        folder = Path(deep_folder)
        manifest = storage.read_manifest(folder)
        return cls.fit(
            quick,
            labels or manifest["labels"],
            manifest["details"]["positives"],
            storage.read_held_out(folder),
        )

    @classmethod
    def fit(cls, quick: QuickModel, deep_labels: list[str], positives: list[int], deep: HeldOut) -> Self:
        """Fits a mixer on the documents that both models held out.

        `positives` counts the deep model's examples of each of its labels.
        """
        keys, ours, theirs = np.intersect1d(quick.held_out.keys, deep.keys, return_indices=True)
        quick_scores = quick.held_out.scores[ours]
        deep_scores = align(deep.scores[theirs], deep_labels, quick.labels)
        targets = quick.held_out.targets[ours]  # The later of the two models' targets.
        learnt = align(np.array([positives], np.float32), deep_labels, quick.labels)[0] >= FEWEST_POSITIVES
        learnt &= (quick.held_out.targets == 0).any(axis=0)  # Or it may know the label from a list alone.
        weights = (~np.isnan(targets) & learnt).astype(np.float32)
        if quick.task.binary:  # Its two columns are one verdict, which must count once.
            weights[:, 1 - quick.positive] = 0
            weights *= learnt.all()

        signals = [logit(quick_scores), logit(np.nan_to_num(deep_scores))]
        if quick.task.binary:
            coefficients = _verdict_coefficients(signals, targets, weights, quick.positive)
        else:
            coefficients = fit_combination(signals, targets, weights, _PRIORS)
        # The rival is recalibrated on the same documents, or merely refitting would pass for a gain.
        rival = fit_combination(signals[:1], targets, weights, [_PRIORS[0]._replace(mean=1), _PRIORS[2]])
        gains = log_loss(combine(signals[:1], rival), targets) - log_loss(
            combine(signals, coefficients), targets
        )
        helps = len(keys) >= FEWEST_SHARED and (gains * weights).sum() > LEAST_GAIN
        uses_deep = learnt & (coefficients[:, 1] > 0) & helps

        mixer = cls(
            quick.labels,
            coefficients,
            uses_deep,
            quick.thresholds,
            quick.at_least_one,
            quick.held_out,
            quick.task,
            quick.groups,
        )
        if not uses_deep.any():
            return mixer
        mixed = mixer.mix(quick_scores, deep_scores)
        held_out = HeldOut(keys, mixed, targets)
        if quick.task.binary:
            thresholds = fit_cut(held_out, quick.positive, quick.details)
        else:
            thresholds = np.where(uses_deep, fit_thresholds(mixed), quick.thresholds)
        return replace(mixer, thresholds=thresholds, held_out=held_out)

    def mix(self, quick_scores: Floats, deep_scores: Floats) -> Floats:
        """Combines the two models' scores.

        Both are in the quick model's label order. Where a deep score is NaN, the quick one stands.
        """
        mixed = sigmoid(combine([logit(quick_scores), logit(deep_scores)], self.coefficients))
        if self.task.binary:
            (positive,) = self.task.sought_columns(self.labels)
            mixed = both_columns(mixed[:, positive], positive)
        return np.where(self.uses_deep & ~np.isnan(deep_scores), mixed, quick_scores).astype(np.float32)

    def choose(self, scores: Floats) -> Flags:
        chosen = self.task.choose(scores, self.thresholds, self.at_least_one, self.labels)
        return within_groups(chosen, scores, self.groups)


def _verdict_coefficients(signals: list[Floats], targets: Floats, weights: Floats, risk: int) -> Floats:
    """Fits the weights of two binary models.

    Either model can take all the weight, and neither's is ever negative.
    """
    coefficients = fit_combination(signals, targets, weights, VERDICT_PRIORS)[risk]
    if coefficients[0] < 0:
        coefficients = np.r_[0, fit_combination(signals[1:], targets, weights, VERDICT_PRIORS[1:])[risk]]
    return np.array([coefficients, coefficients], np.float32)


def align(scores: Floats, labels: Sequence[str], wanted: Sequence[str]) -> Floats:
    """The scores' columns in the wanted order, with NaN for a label that they lack."""
    columns = {name: column for column, name in enumerate(labels)}
    padded = np.hstack([scores, np.full((len(scores), 1), np.nan, np.float32)])
    return padded[:, [columns.get(name, -1) for name in wanted]]


@dataclass(kw_only=True, eq=False, repr=False)
class BlendModel(Model):
    kind = "blend"

    quick: QuickModel
    deep: Model
    mixer: Mixer

    @classmethod
    def fit(cls, examples: Examples, options: Options, progress: Progress = silent) -> Self:
        deep_class = model_class(examples.task.deep_kind)
        deep = deep_class.fit(with_bounded_picks(examples), options, portion(progress, 0, _DEEP_SHARE))
        quick_options = replace(options, encoder=DEFAULT_EMBEDDER)
        return cls.of(QuickModel.fit(examples, quick_options, portion(progress, _DEEP_SHARE, 1)), deep)

    @classmethod
    def of(cls, quick: QuickModel, deep: Model, mixer: Mixer | None = None) -> Self:
        mixer = mixer or Mixer.fit(quick, deep.labels, deep.details["positives"], deep.held_out)
        return cls(
            task=quick.task,
            labels=quick.labels,
            thresholds=mixer.thresholds,
            at_least_one=mixer.at_least_one,
            encoder=deep.encoder,
            embedder=quick.embedder or deep.embedder,
            details={"quick": quick.details, deep.kind: deep.details, "uses_deep": mixer.uses_deep.tolist()},
            held_out=mixer.held_out,
            groups=quick.groups,
            quick=quick,
            deep=deep,
            mixer=mixer,
        )

    def scores(self, documents: Sequence[Document], progress: Progress = silent) -> Floats:
        deep = self.deep.scores(documents, portion(progress, 0, _DEEP_SHARE))
        return self._mix(self.quick.scores(documents, portion(progress, _DEEP_SHARE, 1)), deep)

    def scores_with_evidence(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> tuple[Floats, list[Evidence]]:
        deep, attended = self.deep.scores_with_evidence(documents, portion(progress, 0, 0.93))
        quick, evidence = self.quick.scores_with_evidence(documents, portion(progress, 0.93, 1))
        used = {label for label, uses in zip(self.labels, self.mixer.uses_deep, strict=True) if uses}
        return self._mix(quick, deep), [
            merge(first, {label: spans for label, spans in second.items() if label in used})
            for first, second in zip(evidence, attended, strict=True)
        ]

    def _mix(self, quick: Floats, deep: Floats) -> Floats:
        return self.mixer.mix(quick, align(deep, self.deep.labels, self.labels))

    def save(self, folder: Path) -> None:
        with storage.writing(self, folder) as staging:
            self.quick.save(staging / "quick")
            self.deep.save(staging / self.deep.kind)

    @classmethod
    def load(cls, folder: Path) -> Self:
        deep = TASKS[storage.read_manifest(folder, cls.kind)["task"]].deep_kind
        return cls.of(QuickModel.load(folder / "quick"), model_class(deep).load(folder / deep))
