"""Weighing the outside sources of a screening collection, and letting them bring records forward."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from django.db.models import Exists, Max, OuterRef
lazy from sklearn.metrics import roc_auc_score

from classifiers.active.strategies import RANKED
from classifiers.data import Floats
from classifiers.outside import PATIENCE, screening
from classifiers.screening.ranker import Ranker
from curation.learning.inference.blending import MOST_COMPARED
from curation.learning.models import Policy
from curation.learning.outside.scores import as_matrices, counted
from curation.learning.outside.standing import Comparison, Figure, note_standings
from curation.library.models import Collection, How, Item
from curation.library.selectors import open_items
from curation.review.decisions.final_labels import standing_decisions
from curation.review.models import Decision

MOST_CANDIDATES = 2000  # Of our own likeliest, and of each source's.


class OutsideOrder:
    """`rows` has each item's row in the ranker, and `answers` is by row. `labels` are include and exclude."""

    def __init__(
        self,
        collection: Collection,
        ranker: Ranker,
        rows: Mapping[int, int],
        answers: Mapping[int, bool],
        labels: list[int],
    ) -> None:
        self.collection = collection
        self.ranker = ranker
        self.rows = rows
        self.answers = answers
        self.labels = labels

    def likeliest(self, unread: Mapping[int, int]) -> list[int] | None:
        """Return the likeliest rows of `unread`, which maps rows to items, or None if no source has a say."""
        sources = list(self.collection.outside_sources.values_list("pk", flat=True))
        weighed = self._weigh(sources) if sources else None
        if not (weighed and weighed.stack.stages and unread and self._is_still_finding()):
            return None
        with_weight = [stage.source for stage in weighed.stack.stages]
        scores = self.ranker.scores(self.answers)
        rows = np.fromiter(unread, np.int64)
        candidates = rows[np.argsort(-scores[rows], kind="stable")[:MOST_CANDIDATES]].tolist()
        if len(rows) > MOST_CANDIDATES:
            favoured = (self.rows.get(pk) for source in with_weight for pk in self._favoured_by(source))
            candidates = list(dict.fromkeys([*candidates, *(row for row in favoured if row in unread)]))
        outside = as_matrices(with_weight, [unread[row] for row in candidates], self.labels)
        Policy.store(self.collection, ranked_with_outside=True)
        turn = len(self.answers)
        return screening.likeliest(scores, weighed, outside, np.array(candidates), turn=turn, limit=RANKED)

    def _weigh(self, sources: list[int]) -> screening.Weighed | None:
        """Weigh them on settled records alone, so that no figure gives a sealed answer away."""
        decided = self.collection.items.filter(state=Item.State.DECIDED).exclude(decided_by=How.BULK)
        is_scored = Exists(counted(sources).filter(item=OuterRef("pk")))
        found = decided.order_by(is_scored.desc(), "draw").values_list("pk", "labels")[:MOST_COMPARED]
        settled = {pk: self.labels[0] in labels for pk, labels in found if pk in self.rows}
        if not settled:
            note_standings(sources, [], {})
            return None
        outside = as_matrices(sources, list(settled), self.labels)
        weighed = screening.weigh(self.ranker, {self.rows[pk]: yes for pk, yes in settled.items()}, outside)
        note_standings(
            sources, [weighed.stack], {source: _compare(source, weighed, outside) for source in sources}
        )
        return weighed

    def _is_still_finding(self) -> bool:
        answers = standing_decisions().filter(collection=self.collection, action=Decision.Action.LABEL)
        served = answers.filter(user__isnull=False, job=None).order_by().values("item")
        latest = served.annotate(last=Max("pk")).order_by("-last")[:PATIENCE]
        included = [self.answers.get(self.rows.get(entry["item"], -1), False) for entry in latest]
        return screening.is_still_finding(included[::-1])

    def _favoured_by(self, source: int) -> list[int]:
        scores = counted([source]).filter(item__in=open_items(self.collection, audit=False))
        by_item = {pk: its.get(str(self.labels[0]), 0) for pk, its in scores.values_list("item", "scores")}
        return sorted(by_item, key=by_item.__getitem__, reverse=True)[:MOST_CANDIDATES]


def _compare(source: int, weighed: screening.Weighed, outside: dict[int, Floats]) -> list[Comparison]:
    """Compare on the settled records that this source scored. Screeners see no score, so all are blind."""
    stack, own = weighed.stack, weighed.held_out
    if not stack.trials[source].is_telling:
        return []
    order = [stage.source for stage in stack.stages]
    place = order.index(source) if source in order else len(order)
    mixed = (replace(stack, stages=stack.stages[:end]).mix(own.scores, outside) for end in (place, place + 1))
    rows = ~np.isnan(outside[source][:, 0])
    alone, without_it, with_it = (
        Figure(value=float(roc_auc_score(own.targets[rows, 0], scores[rows, 0])), interval=None)
        for scores in (outside[source], *mixed)
    )
    count = int(rows.sum())
    return [Comparison(answers="screeners", count=count, alone=alone, without_it=without_it, with_it=with_it)]
