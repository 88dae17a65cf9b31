"""Ordering the queue by the collection's strategy."""

import numpy as np

from classifiers.active.strategies import POOL, RANKED, rank
from classifiers.data import Document, Floats
from classifiers.labels.scale import rows_scored
from curation.learning.inference.suggester import Scored, Suggester
from curation.learning.models import Policy
from curation.library.labels.hierarchy import Hierarchy
from curation.library.selectors import open_items
from curation.review.queue.serving import set_ranking


class Ranking:
    def __init__(self, suggester: Suggester) -> None:
        self.suggester = suggester
        self.collection = suggester.collection
        policy = Policy.of(self.collection)
        self.strategy = policy.strategy
        label_ids = suggester.version.label_ids
        self.size = rows_scored(label_ids, POOL, fewest=RANKED)
        self.columns: list[int] = []  # Of the label whose likeliest items come first, and those below it.
        self.likeliest: dict[int, float] = {}
        if self.strategy == "most-likely" and policy.label_id:
            sought = Hierarchy(self.collection).with_descendants([policy.label_id])
            self.columns = [column for column, label in enumerate(label_ids) if label in sought]

    def pool(self) -> list[int]:
        """Choose the items to rescore and rank straight after an update, however large the collection."""
        waiting = open_items(self.collection, audit=False)
        if self.strategy == "newest":
            return list(waiting.order_by("-pk").values_list("pk", flat=True)[: self.size])
        found = waiting.order_by("rank", "draw").values_list("draw", "pk")[: self.size]
        return [pk for _, pk in sorted(found)]

    def rank(self, pool: Scored) -> None:
        if self.columns:
            self.reconsider(pool)
            return
        rows = rank(
            pool.scores,
            self.suggester.cut.thresholds,
            RANKED,
            strategy="balanced" if self.strategy == "most-likely" else self.strategy,
            vectors=_vectors(pool.documents),
            positives=self.suggester.quick.details["positives"],
        )
        set_ranking(self.collection, [pool.items[row].pk for row in rows])

    def reconsider(self, more: Scored) -> None:
        """Let more items compete to be the likeliest. For the other strategies, the pool is sample enough."""
        if self.columns:
            scores = more.scores[:, self.columns].max(axis=1, keepdims=True)
            rows = rank(scores, self.suggester.cut.thresholds, RANKED, strategy="most-likely", label=0)
            self.likeliest |= {more.items[row].pk: float(scores[row, 0]) for row in rows}
            ranked = sorted(self.likeliest, key=lambda pk: -self.likeliest[pk])[:RANKED]
            set_ranking(self.collection, ranked, likeliest=True)


def _vectors(documents: list[Document]) -> Floats | None:
    known = next((document.embedding for document in documents if document.embedding is not None), None)
    if known is None:
        return None
    return np.array([0 * known if each.embedding is None else each.embedding for each in documents])
