"""The frozen model of an automation, and its answers."""

from functools import cached_property
from itertools import compress
from typing import TypedDict

import numpy as np

from classifiers.blend import Mixer, align
from classifiers.data import Document, Floats
from classifiers.evaluation.certification.confidence import Confidence
from classifiers.kinds import load_model
from classifiers.model import Model, Progress
from classifiers.quick.model import QuickModel
from curation.learning.datasets import documents_of
from curation.learning.inference.blending import as_matrix, deep_labels, mixer_for, stored_scores
from curation.learning.inference.loading import prepared
from curation.learning.models import Automation, PinnedScore
from curation.library.models import Item


class FrozenMixer(TypedDict):
    coefficients: list[list[float]]
    uses_deep: list[bool]
    thresholds: list[float]
    at_least_one: bool


class Frozen(TypedDict):
    """What is fitted on top of the pinned versions, once. It is stored as `Automation.frozen`."""

    mixer: FrozenMixer | None
    labels: list[str]
    confidence: list[list[float]]  # The coefficients of a `Confidence`, and its usual values.


def fit_confidence(cut: Mixer | QuickModel) -> Confidence:
    return Confidence.fit(cut.labels, cut.held_out, cut.choose(cut.held_out.scores), cut.task)


def confidence_of(automation: Automation) -> Confidence:
    frozen: Frozen = automation.frozen or PinnedModel(automation).frozen
    coefficients, usual = (np.array(values, np.float32) for values in frozen["confidence"])
    return Confidence(frozen["labels"], coefficients, usual, automation.collection.task)


class PinnedModel:
    """The versions that an automation pinned, mixed and calibrated as they were when it began."""

    def __init__(self, automation: Automation) -> None:
        self.automation = automation
        version = automation.collection.versions.get(number=automation.quick_version)
        self.label_ids = version.label_ids
        self.deep_version = automation.collection.versions.numbered(automation.deep_version)
        self.quick = QuickModel.load(version.folder)
        self.frozen: Frozen = automation.frozen or self._freeze()
        self.confidence = confidence_of(automation)
        self.mixer = None
        if mixed := self.frozen["mixer"]:
            self.mixer = Mixer(
                task=self.quick.task,
                labels=self.quick.labels,
                coefficients=np.array(mixed["coefficients"], np.float32),
                uses_deep=np.array(mixed["uses_deep"], bool),
                thresholds=np.array(mixed["thresholds"], np.float32),
                at_least_one=mixed["at_least_one"],
                held_out=self.quick.held_out,
                groups=self.quick.groups,
            )

    def answer(self, items: list[Item], progress: Progress) -> list[PinnedScore]:
        documents = prepared(self.quick, documents_of(items), progress)
        scores = self.quick.scores(documents)
        if self.mixer:
            scores = self.mixer.mix(scores, self._deep_scores(items, documents, progress))
        chosen = (self.mixer or self.quick).choose(scores)
        confidences = self.confidence.of(scores, chosen).tolist()
        answered = self.quick.task.automatic_answers(chosen, self.quick.labels)
        return [
            PinnedScore(
                item_id=item.pk,
                automation_id=self.automation.pk,
                revision=item.revision,
                confidence=confidence,
                labels=sorted(compress(self.label_ids, flags)),
            )
            for item, confidence, flags in zip(items, confidences, answered, strict=True)
        ]

    def _freeze(self) -> Frozen:
        mixer = mixer_for(self.quick, self.label_ids, self.deep_version)
        confidence = fit_confidence(mixer or self.quick)
        calibration = [confidence.coefficients.tolist(), confidence.usual.tolist()]
        frozen = Frozen(mixer=None, labels=self.quick.labels, confidence=calibration)
        if mixer:
            frozen["mixer"] = FrozenMixer(
                coefficients=mixer.coefficients.tolist(),
                uses_deep=mixer.uses_deep.tolist(),
                thresholds=mixer.thresholds.tolist(),
                at_least_one=mixer.at_least_one,
            )
        self.automation.frozen = frozen
        self.automation.save(update_fields=["frozen"])
        return frozen

    def _deep_scores(self, items: list[Item], documents: list[Document], progress: Progress) -> Floats:
        """Use the stored scores where they are the pinned deep model's, and run it on the other items."""
        assert self.deep_version
        stored = [stored_scores(item, self.deep_version.number) for item in items]
        scores = as_matrix(stored, self.label_ids)
        if missing := [row for row, found in enumerate(stored) if not found]:
            unscored = prepared(self._deep, [documents[row] for row in missing], progress)
            labels = deep_labels(self.quick, self.label_ids, self.deep_version)
            scores[missing] = align(self._deep.scores(unscored, progress), labels, self.quick.labels)
        return scores

    @cached_property
    def _deep(self) -> Model:
        return load_model(self.automation.collection.model_folder(self.automation.deep_version))
