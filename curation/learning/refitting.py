"""The job that refits the quick model, renews the suggestions and re-ranks the queue."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db.models import F, Q

from classifiers.cuts import COMPLIANT, tradeoff
from classifiers.data import Floats
from classifiers.model import ModelError, Options
from classifiers.quick.model import QuickModel
from classifiers.selection import rank
from curation.jobs.running import Run
from curation.learning.examples import TrainingSet, documents_of, for_models
from curation.learning.failures import model_errors_fail_the_job
from curation.learning.models import ModelVersion, Scoreboard
from curation.learning.quality import Audits
from curation.learning.suggester import Suggester
from curation.learning.versions import publish
from curation.library.bulk import upsert
from curation.library.models import Collection, Item
from curation.library.selectors import open_items
from curation.review.queue import set_ranking

POOL = 5000  # Items rescored and ranked straight after a refit, however large the collection.
RANKED = 300
CHUNK = 1000
SHIFT_SECONDS = 8  # For the other items. Then newer decisions, and other collections, get their turn.


@model_errors_fail_the_job()
def run_refit(run: Run) -> dict[str, Any]:
    collection = run.job.collection
    audits = Audits(collection)
    suggester = Suggester(collection, *_up_to_date_model(run, audits))
    # A shift that only carries on shares its predecessor's stamp, so what that one scored stays fresh.
    as_of = run.job.params.get("continues", {}).get("as_of", run.job.pk)
    run.report(0.7, "Renewing suggestions")
    pool = list(
        open_items(collection, audit=False).order_by("rank", "draw").values_list("pk", flat=True)[:POOL]
    )
    if pool:
        ids, scores = _suggest(run, suggester, pool, as_of)
        set_ranking(collection, [ids[row] for row in rank(scores, suggester.thresholds, RANKED)])
    _update_scoreboard(suggester, audits)
    result = {"version": suggester.version.number, "examples": suggester.version.examples, "as_of": as_of}
    deadline = time.monotonic() + SHIFT_SECONDS
    for stale in _stale_ids(collection, as_of):
        _suggest(run, suggester, stale, as_of)
        if time.monotonic() > deadline:
            return result | {"more": True}
    return result


def _up_to_date_model(run: Run, audits: Audits) -> tuple[ModelVersion, QuickModel]:
    started, collection = time.monotonic(), run.job.collection
    data = TrainingSet.current(collection)
    options = Options(encoder=settings.EMBEDDER, recall=collection.recall)
    live = collection.versions.filter(number=collection.quick_version, fingerprint=data.fingerprint).first()
    if live and live.recall == collection.recall:
        with suppress(ModelError):  # A damaged folder is simply made again.
            return live, QuickModel.load(live.folder)
    model = QuickModel.fit(data.examples, options, run.stage(0, 0.7))
    metrics = audits.measure(
        data.label_ids, model.labels, model.choose(model.scores(documents_of(audits.items)))
    )
    return publish(run, model, data, metrics, started, live=True), model


def _suggest(run: Run, suggester: Suggester, ids: list[int], as_of: int) -> tuple[list[int], Floats]:
    items = list(
        for_models(suggester.collection, Item.objects.filter(pk__in=ids))
        .select_related("deep_score")
        .defer("deep_score__evidence")
    )
    scores, chosen = suggester.judge(items)
    suggestions = suggester.suggestions(items, scores, chosen, as_of)
    for start in range(0, len(items), CHUNK):
        run.record()
        upsert(suggestions[start : start + CHUNK])
    return [item.pk for item in items], scores


def _stale_ids(collection: Collection, as_of: int) -> Iterator[list[int]]:
    """Items with no suggestion for their present text, then those with the oldest ones."""
    waiting = open_items(collection, audit=False)
    unscored = waiting.filter(Q(suggestion=None) | Q(suggestion__revision__lt=F("revision"))).order_by("draw")
    outdated = waiting.filter(suggestion__as_of__lt=as_of).order_by("suggestion__as_of")
    for items in (unscored, outdated):
        while ids := list(items.values_list("pk", flat=True)[: 20 * POOL]):  # Finding them takes a scan.
            yield from (ids[start : start + POOL] for start in range(0, len(ids), POOL))


def _update_scoreboard(suggester: Suggester, audits: Audits) -> None:
    _, chosen = suggester.judge(audits.items)
    metrics = audits.measure(suggester.version.label_ids, suggester.quick.labels, chosen)
    blended = suggester.mixer is not None and all(suggester.deep_score(item) for item in audits.items)
    board = Scoreboard(collection=suggester.collection, metrics=metrics, blended=blended)
    if suggester.collection.is_compliance:
        held_out, labels = (suggester.mixer or suggester.quick).held_out, suggester.quick.labels
        board.tradeoff, board.tradeoff_sentences = tradeoff(held_out, labels), len(held_out.keys)
        board.alpha = float(suggester.thresholds[labels.index(COMPLIANT)])
    upsert([board])
