"""Whether a newly trained model may go live by itself."""

from typing import Any, cast

import numpy as np

from classifiers.blend import Mixer, align
from classifiers.data import Flags, Floats
from classifiers.evaluation.comparison import compare, is_no_worse
from classifiers.labels.renaming import renamed
from classifiers.metrics import evaluate
from classifiers.model import HeldOut, Model, ModelError, Progress
from classifiers.quick.model import QuickModel
from curation.learning.datasets import documents_of
from curation.learning.evaluation.audits import Audits, Sample
from curation.learning.inference.loading import load_pair, prepared
from curation.learning.registry.columns import Columns, as_named_in
from curation.library.models import Collection

FEWEST_AUDITS = 100
FEWEST_TELLING = 20
FEWEST_TO_JUDGE_AN_UPDATE = 100
COLLAPSE = 0.5  # Of the live model's F1.


def compare_with_live(
    collection: Collection, model: Model, columns: Columns, scores: Floats, audits: Audits, progress: Progress
) -> dict[str, Any]:
    """Compare what curators would get: either deep model, blended with the same quick one.

    `scores` are the new model's, for the audit items.
    """
    collection.refresh_from_db()
    if not collection.quick_version:
        raise ModelError("There is no quick model yet to compare it with.")
    live, label_ids = load_pair(collection)
    quick = cast(QuickModel, getattr(live, "quick", live))
    model = renamed(model, as_named_in(dict(zip(label_ids, quick.labels, strict=True)), collection, columns))
    mixer = Mixer.fit(quick, model.labels, model.details["positives"], model.held_out)
    samples = audits.samples(label_ids)
    verdict = {"against": collection.deep_version, "adds_to_quick": bool(mixer.uses_deep.any())}
    source = next((name for name in samples if _is_enough(collection, quick.labels, samples[name])), None)
    if source is None:
        count = max((len(sample.rows) for sample in samples.values()), default=0)
        estimate = _estimate(collection, quick, live, model, mixer)
        return verdict | {"passed": False, "audits": count, "estimate": estimate}
    rows, targets, groups = samples[source]
    documents = prepared(live, documents_of(audits.items[row] for row in rows), progress)
    new = mixer.choose(mixer.mix(quick.scores(documents), align(scores[rows], model.labels, quick.labels)))
    old = live.choose(live.scores(documents, progress))
    figures = compare(quick.labels, targets, new, old, groups, collection.task)
    return verdict | {
        "passed": is_no_worse(figures),
        "audits": len(rows),
        "source": source,
        "figures": figures,
    }


def _is_enough(collection: Collection, labels: list[str], sample: Sample) -> bool:
    """Say whether the sample can tell models apart, which takes positives and several documents."""
    wanted = sample.targets[:, collection.task.sought_columns(labels)]
    positives = int((wanted == 1).any(axis=1).sum())
    documents = len(set(sample.groups.tolist()))
    return len(sample.rows) >= FEWEST_AUDITS and min(positives, documents) >= FEWEST_TELLING


def _estimate(
    collection: Collection, quick: QuickModel, live: Model, model: Model, mixer: Mixer
) -> dict[str, Any] | None:
    """Estimate both F1 scores from the labelled items that all the models held out."""
    keys = np.intersect1d(quick.held_out.keys, model.held_out.keys)
    rival = live if np.isin(keys, live.held_out.keys).any() else quick  # An adopted model held none out.
    keys = np.intersect1d(keys, rival.held_out.keys)
    if not len(keys):
        return None

    def rows(held_out: HeldOut) -> np.ndarray:
        return np.intersect1d(held_out.keys, keys, return_indices=True)[1]

    alone, deep, old = (part.held_out.scores[rows(part.held_out)] for part in (quick, model, rival))
    targets = quick.held_out.targets[rows(quick.held_out)]
    mixed = mixer.mix(alone, align(deep, model.labels, quick.labels))
    return {
        "count": len(keys),
        "new": _f1(collection, quick.labels, targets, mixer.choose(mixed)),
        "old": _f1(collection, quick.labels, targets, rival.choose(old)),
        "old_is_quick": rival is quick,
    }


def has_collapsed(collection: Collection, updated: QuickModel, live: QuickModel) -> bool:
    """Say whether an update is far worse than the live model: out of fold, so audits play no part."""
    if not np.isfinite(updated.held_out.scores).all():
        return True
    positives = min((model.held_out.targets == 1).any(axis=1).sum() for model in (updated, live))
    if updated.labels != live.labels or positives < FEWEST_TO_JUDGE_AN_UPDATE:
        return False
    new, old = (
        _f1(collection, model.labels, model.held_out.targets, model.choose(model.held_out.scores))
        for model in (updated, live)
    )
    return new < COLLAPSE * old


def _f1(collection: Collection, labels: list[str], targets: Floats, chosen: Flags) -> float:
    return collection.task.headline(evaluate(labels, targets, chosen))["f1"]
