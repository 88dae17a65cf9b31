"""The job that updates the quick model, renews the suggestions and re-ranks the queue."""

import time
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Never

from django.db.models import F, Q

from classifiers.active.strategies import POOL
from curation.jobs.models import Job
from curation.jobs.running import Run
from curation.learning.datasets import for_models
from curation.learning.evaluation.audits import Audits
from curation.learning.evaluation.label_errors import renew_doubts
from curation.learning.evaluation.scoreboard import update_scoreboard
from curation.learning.inference.ranking import Ranking
from curation.learning.inference.screening import update_order
from curation.learning.inference.suggester import Scored, Suggester
from curation.learning.job_state import UpdateResult, continued_update
from curation.learning.outside.suggester import StackedSuggester
from curation.learning.registry.versions import drop_outdated
from curation.learning.training.quick_fit import update_quick_model
from curation.library.bulk import upsert
from curation.library.models import Collection, Item
from curation.library.selectors import open_items
from curation.review.models import Suggestion
from curation.review.pacing import giving_way

CHUNK = 500
FOUND_AT_ONCE = 20 * POOL  # Finding stale items takes a scan.
TIME_SLICE = 8  # Seconds for the items outside the pool. Then other collections get their turn.


def run_update(run: Run) -> UpdateResult | dict[str, Never]:
    if run.job.collection.task.seeks_positives:
        update_order(run)
        return {}  # Any curator may read a job, so it says nothing of the answers.
    return _update_suggestions(run)


def _update_suggestions(run: Run) -> UpdateResult:
    collection = run.job.collection
    drop_outdated(collection)
    audits = Audits(collection)
    version, quick, notice, data, audit_scores = update_quick_model(run, audits)
    suggester = StackedSuggester(collection, version, quick)
    if audit_scores is not None:
        suggester.remember(audits.items, audit_scores)
    ranking = Ranking(suggester)
    # A job that only carries on shares its predecessor's stamp, so what that one scored stays fresh.
    continued = continued_update(run.job)
    as_of = continued["as_of"] if continued else run.job.pk
    run.report(0.7, "Renewing suggestions")
    pool = _suggest(run, suggester, ranking.pool(), as_of)
    ranking.rank(pool)
    update_scoreboard(suggester, audits, pool, notice or suggester.notice)
    if data and not continued:
        renew_doubts(version, quick, data)
    result = UpdateResult(version=version.number, examples=version.examples, as_of=as_of)
    deadline = time.monotonic() + TIME_SLICE
    newer_decisions = Collection.objects.filter(pk=collection.pk, changes__gt=collection.changes)
    others_wait = Job.ready().filter(queue=run.job.queue).exclude(params__has_key="continues")
    for stale, urgent in _stale_ids(collection, as_of, ranking.size):
        if not urgent and (newer_decisions.exists() or others_wait.exists()):
            return result | {"more": True}
        ranking.reconsider(_suggest(run, suggester, stale, as_of))
        if time.monotonic() > deadline:
            return result | {"more": True}
    return result


def _suggest(run: Run, suggester: Suggester, ids: Sequence[int], as_of: int) -> Scored:
    found = for_models(suggester.collection, Item.objects.all()).select_related("deep_score")
    by_id = {item.pk: item for item in found.defer("deep_score__evidence").filter(pk__in=ids)}
    scored = suggester.score([by_id[pk] for pk in ids if pk in by_id])
    for chunk in batched(suggester.suggestions(scored, as_of), CHUNK, strict=False):
        run.record()
        with giving_way():
            upsert(chunk)
    if scored.unchecked:  # Their document has been given another product.
        Suggestion.objects.filter(item__in=scored.unchecked).delete()
    return scored


def _stale_ids(collection: Collection, as_of: int, size: int) -> Iterator[tuple[Sequence[int], bool]]:
    """Yield items with no suggestion for their present text, which is urgent, then the longest unscored."""
    waiting = open_items(collection, audit=False)
    unscored = waiting.filter(Q(suggestion=None) | Q(suggestion__revision__lt=F("revision"))).order_by("pk")
    outdated = waiting.filter(suggestion__as_of__lt=as_of).order_by("suggestion__as_of")
    for items, urgent in ((unscored, True), (outdated, False)):
        after = 0
        while ids := list(items.filter(pk__gt=after).values_list("pk", flat=True)[:FOUND_AT_ONCE]):
            yield from ((chunk, urgent) for chunk in batched(ids, size, strict=False))
            after = ids[-1] if urgent else 0  # Or each batch of a running import would cost another scan.
