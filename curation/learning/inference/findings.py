"""Weighing the stored findings of sentences beside the live models. `compliance.checks` stores them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from django.db.models import F, Q, QuerySet

from classifiers.blend import Mixer
from classifiers.data import Document, Floats
from classifiers.model import HeldOut, key_hashes
from classifiers.promotion.blend import FindingsMixer
from classifiers.promotion.findings import CUT
from classifiers.quick.model import QuickModel
from curation.learning.datasets import trainable_items
from curation.learning.inference.blending import MOST_COMPARED, as_matrix
from curation.library.models import Collection, Item
from curation.review.models import DeepScore

EDITION = "article__checked_against__version"  # The prescribing information of a sentence's document.


class Signal(NamedTuple):
    has_product: bool
    log_odds: float | None  # None until it has been checked against its document's present product.
    certain: bool  # No model may overrule its findings.


def signals_of(items: Sequence[Item]) -> dict[int, Signal]:
    rows = Item.objects.filter(pk__in=[item.pk for item in items]).values_list(
        "pk", EDITION, "sentence_check__version", "sentence_check__score", "sentence_check__signals"
    )
    return {
        pk: Signal(bool(edition), score if edition == checked else None, bool(more and more.get("certain")))
        for pk, edition, checked, score, more in rows
    }


def without_findings(sentences: QuerySet[Item]) -> QuerySet[Item]:
    """Keep the sentences that have no finding, and are not waiting to be checked against a product."""
    is_current = Q(**{EDITION: None}) | Q(sentence_check__version=F(EDITION))
    return sentences.filter(is_current, Q(sentence_check=None) | Q(sentence_check__score__lte=CUT))


def findings_mixer(
    collection: Collection,
    quick: QuickModel,
    mixer: Mixer | None,
    label_ids: list[int],
    *,
    with_product: bool,
) -> FindingsMixer:
    """Weigh the findings by the verdicts on sentences that have a product, or on those that have none."""
    items = trainable_items(collection).filter(sentence_check__isnull=False)
    if with_product:
        items = items.filter(sentence_check__version=F(EDITION))
    else:
        items = items.filter(sentence_check__version=None, **{EDITION: None})
    scores = dict(items.order_by("draw").values_list("pk", "sentence_check__score")[:MOST_COMPARED])
    model = replace(quick, thresholds=mixer.thresholds, held_out=mixer.held_out) if mixer else quick
    held_out = model.held_out
    if with_product:  # Most of these were decided since the deep model was trained.
        held_out = _with_deep_scores(collection, quick.checked, mixer, label_ids, items)
    by_key = dict(zip(keys_of(scores), scores.values(), strict=True))
    log_odds = np.array([by_key.get(key, np.nan) for key in held_out.keys.tolist()], np.float32)
    return FindingsMixer.fit(model, held_out, log_odds, with_product=with_product)


def _with_deep_scores(
    collection: Collection, quick: HeldOut, mixer: Mixer | None, label_ids: list[int], items: QuerySet[Item]
) -> HeldOut:
    """Mix in what the live deep model gave the sentences while they were open, and so new to it."""
    if mixer is None:
        return quick
    scored = DeepScore.objects.filter(item__in=items, version=collection.deep_version)
    stored = dict(scored.order_by("item__draw").values_list("item", "scores")[:MOST_COMPARED])
    by_key = dict(zip(keys_of(stored), stored.values(), strict=True))
    deep: Floats = as_matrix([by_key.get(key, {}) for key in quick.keys.tolist()], label_ids)
    return replace(quick, scores=mixer.mix(quick.scores, deep))


def keys_of(item_ids: Iterable[int]) -> list[int]:
    """Return the keys by which the models' held-out scores know these items."""
    return key_hashes([Document(str(pk)) for pk in item_ids]).tolist()
