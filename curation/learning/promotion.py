"""Whether a newly trained model may go live by itself."""

from typing import Any, cast

import numpy as np

from classifiers.blend import Mixer, align
from classifiers.comparison import compare, is_no_worse
from classifiers.data import Floats
from classifiers.metrics import evaluate
from classifiers.model import Flags, HeldOut, Model, ModelError, Progress
from classifiers.quick.model import QuickModel
from curation.learning.examples import documents_of
from curation.learning.loading import load_pair, prepared
from curation.learning.models import headline
from curation.learning.quality import Audits
from curation.library.models import Collection

FEWEST_AUDITS = 100
FEWEST_TO_JUDGE_A_REFIT = 100
COLLAPSE = 0.5  # Of the live model's F1.


def compare_with_live(
    collection: Collection, model: Model, scores: Floats, audits: Audits, progress: Progress
) -> dict[str, Any]:
    """Compares what curators would get: either deep model, blended with the same quick one.

    `scores` are the new model's, for the audit items.
    """
    collection.refresh_from_db()
    if not collection.quick_version:
        raise ModelError("There is no quick model yet to compare it with.")
    live = load_pair(collection, collection.quick_version, collection.deep_version)
    quick = cast(QuickModel, getattr(live, "quick", live))
    label_ids = collection.versions.get(number=collection.quick_version).label_ids
    mixer = Mixer.fit(quick, model.labels, model.details["positives"], model.held_out)
    samples = audits.samples(label_ids)
    verdict = {"against": collection.deep_version, "adds_to_quick": bool(mixer.uses_deep.any())}
    source = next((name for name, sample in samples.items() if len(sample.rows) >= FEWEST_AUDITS), None)
    if source is None:
        count = max((len(sample.rows) for sample in samples.values()), default=0)
        return verdict | {
            "passed": False,
            "audits": count,
            "estimate": _estimate(collection, quick, model, mixer),
        }
    rows, targets, groups = samples[source]
    documents = prepared(live, documents_of(audits.items[row] for row in rows), progress)
    new = mixer.choose(mixer.mix(quick.scores(documents), align(scores[rows], model.labels, quick.labels)))
    figures = compare(quick.labels, targets, new, live.choose(live.scores(documents, progress)), groups)
    return verdict | {
        "passed": is_no_worse(figures),
        "audits": len(rows),
        "source": source,
        "figures": figures,
    }


def _estimate(collection: Collection, quick: QuickModel, model: Model, mixer: Mixer) -> dict[str, Any] | None:
    """On the labelled items that the new model held out, with the quick model's out-of-fold scores."""
    _, ours, theirs = np.intersect1d(quick.held_out.keys, model.held_out.keys, return_indices=True)
    if not len(ours):
        return None
    alone, targets = quick.held_out.scores[ours], quick.held_out.targets[ours]
    mixed = mixer.mix(alone, align(model.held_out.scores[theirs], model.labels, quick.labels))
    return {
        "count": len(ours),
        "new": _f1(collection, quick.labels, targets, mixer.choose(mixed)),
        "quick": _f1(collection, quick.labels, targets, quick.choose(alone)),
    }


def has_collapsed(collection: Collection, refit: QuickModel, live: QuickModel) -> bool:
    """Judged out of fold, so that audits play no part in choosing a quick model."""
    if not np.isfinite(refit.held_out.scores).all():
        return True
    if (
        refit.labels != live.labels
        or min(_size(refit.held_out), _size(live.held_out)) < FEWEST_TO_JUDGE_A_REFIT
    ):
        return False
    new, old = (
        _f1(collection, model.labels, model.held_out.targets, model.choose(model.held_out.scores))
        for model in (refit, live)
    )
    return new < COLLAPSE * old


def _size(held_out: HeldOut) -> int:
    return int((held_out.targets == 1).any(axis=1).sum())


def _f1(collection: Collection, labels: list[str], targets: Floats, chosen: Flags) -> float:
    return headline(collection, evaluate(labels, targets, chosen))["f1"]
