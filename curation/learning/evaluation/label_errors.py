"""Finding the decided items that deserve another look, from the quick model's out-of-fold scores."""

from itertools import compress

import numpy as np
from django.db.models import Count

from classifiers.active.label_errors import CONFIDENT, doubts
from classifiers.data import Flags, Floats
from classifiers.model import key_hashes
from classifiers.quick.model import QuickModel
from curation.learning.datasets import TrainingSet
from curation.learning.models import Doubt, ModelVersion
from curation.library.bulk import insert
from curation.library.locking import writing
from curation.library.models import BY_A_PERSON, Item
from curation.review.decisions.final_labels import standing_decisions

KEPT = 500  # Of each kind. As they are settled, the next ones move up.
FEWEST_EXAMPLES = 50  # Before the model's disagreement means anything.
FEWEST_USES = 10  # Of a label, before it means anything that the model does not see it in an item.
LIKELY = 0.5  # Of a label's threshold.


def renew_doubts(version: ModelVersion, quick: QuickModel, data: TrainingSet) -> None:
    """Replace the collection's doubts with those of this version, which was fitted on `data`."""
    documents = data.examples.documents
    by_hash = dict(zip(key_hashes(documents).tolist(), documents, strict=True))
    ids = np.array([int(by_hash[key].key) for key in quick.checked.keys.tolist()], dtype=np.int64)
    scores, targets = quick.checked.scores, quick.checked.targets
    found: list[Doubt] = []
    if len(ids) >= FEWEST_EXAMPLES:
        trusted = np.zeros_like(targets, dtype=bool) if version.collection.task.binary else _rare(targets)
        strengths = doubts(scores, np.where(trusted, np.nan, targets))
        chosen = quick.choose(scores) | trusted
        rows = (strengths >= CONFIDENT) & ((chosen != targets) & ~np.isnan(targets)).any(axis=1)
        found += _strongest(version, Doubt.Kind.SECOND_LOOK, ids[rows], strengths[rows], chosen[rows])
    likelihoods = np.where(np.isnan(targets), scores / quick.thresholds, 0)
    strengths = likelihoods.max(axis=1)
    rows = strengths >= LIKELY
    found += _strongest(version, Doubt.Kind.RECHECK, ids[rows], strengths[rows], likelihoods[rows] >= 1)
    with writing(version.collection) as collection:
        collection.doubts.all().delete()
        remaining = collection.items.filter(pk__in=[doubt.item_id for doubt in found])
        there = set(remaining.values_list("pk", flat=True))
        insert([doubt for doubt in found if doubt.item_id in there])


def _rare(targets: Floats) -> Flags:
    """Flag where a label was applied that has too few examples for the model to have learned it."""
    applied = targets == 1
    return applied & (applied.sum(axis=0) < FEWEST_USES)


def _strongest(
    version: ModelVersion, kind: str, ids: np.ndarray, strengths: Floats, chosen: Flags
) -> list[Doubt]:
    rows = {int(ids[row]): row for row in np.argsort(-strengths, kind="stable")[: 10 * KEPT]}
    counts = dict(
        standing_decisions().filter(item__in=rows).order_by().values_list("item").annotate(Count("pk"))
    )
    decided = Item.objects.filter(pk__in=rows, state=Item.State.DECIDED)
    if version.collection.by_sentence:
        decided = decided.exclude(article__superseded=True)
    how = dict(decided.values_list("pk", "decided_by"))

    def is_settled(pk: int) -> bool:
        """Say whether a person has looked at it after someone else, or for a second time."""
        return kind == Doubt.Kind.SECOND_LOOK and how[pk] in BY_A_PERSON and counts.get(pk, 0) > 1

    return [
        Doubt(
            collection_id=version.collection_id,
            item_id=pk,
            kind=kind,
            strength=float(strengths[row]),
            labels=list(compress(version.label_ids, chosen[row])),
            decisions=counts.get(pk, 0),
        )
        for pk, row in rows.items()
        if pk in how and not is_settled(pk)
    ][:KEPT]
