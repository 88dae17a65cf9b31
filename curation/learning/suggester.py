"""The live models together: the quick model's scores, mixed with the deep model's stored ones."""

from collections.abc import Sequence

import numpy as np

from classifiers.blend import Mixer
from classifiers.data import Floats
from classifiers.model import Flags
from classifiers.quick.model import QuickModel
from curation.learning.examples import documents_of
from curation.learning.models import ModelVersion
from curation.library.models import Collection, Item
from curation.review.models import DeepScore, Suggestion


class Suggester:
    def __init__(self, collection: Collection, version: ModelVersion, quick: QuickModel) -> None:
        self.collection, self.version, self.quick = collection, version, quick
        self.mixer: Mixer | None = None
        self.thresholds = quick.thresholds
        if collection.deep_version:
            mixer = Mixer.between(quick, collection.model_folder(collection.deep_version))
            if mixer.uses_deep.any():
                self.mixer, self.thresholds = mixer, mixer.thresholds

    def judge(self, items: Sequence[Item]) -> tuple[Floats, Flags]:
        scores = self.quick.scores(documents_of(items))
        chosen = self.quick.choose(scores)
        stored = {row: deep.scores for row, item in enumerate(items) if (deep := self.deep_score(item))}
        if self.mixer and stored:
            rows, keys = list(stored), [str(label) for label in self.version.label_ids]
            deep_scores = np.array(
                [[row.get(key, np.nan) for key in keys] for row in stored.values()], np.float32
            )
            scores[rows] = self.mixer.mix(scores[rows], deep_scores)
            chosen[rows] = self.mixer.choose(scores[rows])
        return scores, chosen

    def deep_score(self, item: Item) -> DeepScore | None:
        """The item's stored deep score, if it is current and of use."""
        deep = getattr(item, "deep_score", None) if self.mixer else None
        is_current = deep and (deep.revision, deep.version) == (item.revision, self.collection.deep_version)
        return deep if is_current else None

    def suggestions(
        self, items: Sequence[Item], scores: Floats, chosen: Flags, as_of: int
    ) -> list[Suggestion]:
        labels = self.version.label_ids
        return [
            Suggestion(
                item_id=item.pk,
                revision=item.revision,
                as_of=as_of,
                quick_version=self.version.number,
                deep_version=self.collection.deep_version if self.deep_score(item) else None,
                scores=dict(zip(labels, row, strict=True)),
                labels=[label for label, flag in zip(labels, flags, strict=True) if flag],
            )
            for item, row, flags in zip(items, scores.astype(float).round(4).tolist(), chosen, strict=True)
        ]
