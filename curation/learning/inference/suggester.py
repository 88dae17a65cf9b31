"""The live models together: the quick model's scores, mixed with stored deep scores and findings."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from classifiers.blend import Mixer
from classifiers.data import Document, Flags, Floats
from classifiers.model import ModelError
from classifiers.promotion.blend import FindingsMixer
from classifiers.quick.model import QuickModel
from classifiers.tasks.binary import both_columns
from curation.learning.datasets import documents_of
from curation.learning.inference.blending import as_matrix, mixer_for, stored_scores
from curation.learning.inference.findings import findings_mixer, signals_of
from curation.learning.models import ModelVersion
from curation.library.models import Collection, Item
from curation.review.likeliest import likeliest_scores
from curation.review.models import Suggestion


class Scored(NamedTuple):
    items: Sequence[Item]
    documents: list[Document]
    scores: Floats
    chosen: Flags
    unchecked: frozenset[int] = frozenset()  # Sentences that get no suggestion before their findings.
    learnt: Scored | None = None  # The same without the findings.


class Suggester:
    def __init__(self, collection: Collection, version: ModelVersion, quick: QuickModel) -> None:
        self.collection = collection
        self.version = version
        self.quick = quick
        self.mixer = None
        self.notice = ""
        try:
            self.mixer = mixer_for(
                quick, version.label_ids, collection.versions.numbered(collection.deep_version)
            )
        except ModelError:
            self.notice = (
                f"The files of version {collection.deep_version} are missing or damaged, so only the quick "
                "model makes suggestions. Roll back, or retrain."
            )
        self.cut: Mixer | QuickModel = self.mixer or quick
        self._remembered: tuple[Sequence[Item], Floats] | None = None

    def remember(self, items: Sequence[Item], quick_scores: Floats) -> None:
        """Keep the quick model's scores for this very list of items, so that it is not scored twice."""
        self._remembered = items, quick_scores

    def score(self, items: Sequence[Item]) -> Scored:
        documents = documents_of(items)
        if self._remembered and self._remembered[0] is items:
            scores = self._remembered[1].copy()
        else:
            scores = self.quick.scores(documents)
        chosen = self.quick.choose(scores)
        rows = [row for row, item in enumerate(items) if self.uses_deep(item)]
        if self.mixer and rows:
            deep_scores = as_matrix([items[row].deep_score.scores for row in rows], self.version.label_ids)
            scores[rows] = self.mixer.mix(scores[rows], deep_scores)
            chosen[rows] = self.mixer.choose(scores[rows])
        scored = Scored(items, documents, scores, chosen)
        return self._with_findings(scored) if self.collection.by_sentence else scored

    @cached_property
    def findings_mixers(self) -> dict[bool, FindingsMixer]:
        """How the findings are weighed, by whether a sentence has a product."""
        models = self.quick, self.mixer, self.version.label_ids
        return {has: findings_mixer(self.collection, *models, with_product=has) for has in (False, True)}

    def _with_findings(self, learnt: Scored) -> Scored:
        """Weigh in the findings. Until then, a sentence without a product keeps the models' score."""
        signals = signals_of(learnt.items)
        scores, chosen = learnt.scores.copy(), learnt.chosen.copy()
        positive = self.quick.positive
        for has_product, mixer in self.findings_mixers.items():
            its = {
                row: signal
                for row, item in enumerate(learnt.items)
                if (signal := signals.get(item.pk))
                and signal.has_product == has_product
                and signal.log_odds is not None
            }
            rows = list(its)
            log_odds = np.array([signal.log_odds for signal in its.values()], np.float32)
            certain = np.array([signal.certain for signal in its.values()], bool)
            risks = mixer.mix(scores[rows, positive], log_odds, certain)
            scores[rows] = both_columns(risks, positive)
            chosen[rows] = both_columns(mixer.flags(risks).astype(np.float32), positive) == 1
        unchecked = (pk for pk, signal in signals.items() if signal.has_product and signal.log_odds is None)
        return Scored(learnt.items, learnt.documents, scores, chosen, frozenset(unchecked), learnt)

    def uses_deep(self, item: Item) -> bool:
        return bool(self.mixer and stored_scores(item, self.collection.deep_version))

    def suggestions(self, scored: Scored, as_of: int) -> list[Suggestion]:
        labels = self.version.label_ids
        scores = likeliest_scores(labels, scored.scores, scored.chosen)
        chosen = ([labels[column] for column in np.flatnonzero(flags)] for flags in scored.chosen)
        return [
            Suggestion(
                item_id=item.pk,
                revision=item.revision,
                as_of=as_of,
                quick_version=self.version.number,
                deep_version=self.collection.deep_version if self.uses_deep(item) else None,
                confidence=min((row[label] for label in suggested), default=None),
                scores=row,
                labels=suggested,
            )
            for item, row, suggested in zip(scored.items, scores, chosen, strict=True)
            if item.pk not in scored.unchecked
        ]
