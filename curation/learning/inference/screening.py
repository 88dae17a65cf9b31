"""The update of a screening collection, which puts the likeliest records first and suggests nothing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from classifiers.active.strategies import RANKED
from classifiers.data import Document
from classifiers.screening.ranker import Ranker
from classifiers.tasks.screening import EXCLUDE, INCLUDE
from curation.jobs.running import Run
from curation.learning.outside.screening import OutsideOrder
from curation.library.locking import writing
from curation.library.models import Collection, Item
from curation.library.selectors import as_document, in_chunks, open_items
from curation.review.decisions.final_labels import standing_decisions
from curation.review.models import Decision
from curation.review.queue.serving import set_ranking

CHUNK = 2000
MOST_RECORDS_KEPT = 100_000  # In a worker's memory, besides those of the collection in hand.


class Pool(NamedTuple):
    """A collection's records, as a worker keeps them from one decision to the next."""

    made_from: tuple[object, ...]
    rows: dict[int, int]  # By item id.
    ranker: Ranker


_pools: dict[int, Pool] = {}  # By collection, the last used last.


def update_order(run: Run) -> None:
    collection = run.job.collection
    labels = {
        name: (pk, text) for name, pk, text in collection.labels.values_list("name", "pk", "description")
    }
    (include, inclusion), (exclude, exclusion) = labels[INCLUDE], labels[EXCLUDE]
    _, rows, ranker = _pool(run, inclusion, exclusion)
    # An item that has only just arrived has no row. Its import has made another update due.
    waiting = open_items(collection, audit=False).order_by("draw").values_list("pk", flat=True)
    unread = {rows[pk]: pk for pk in waiting if pk in rows}
    answers = {rows[pk]: answer for pk, answer in _answers(collection, include).items() if pk in rows}
    with_outside = OutsideOrder(collection, ranker, rows, answers, [include, exclude]).likeliest(unread)
    likeliest = with_outside or ranker.likeliest(answers, np.fromiter(unread, np.int64), RANKED)
    with writing(collection):
        run.record()
        set_ranking(collection, [unread[row] for row in likeliest], likeliest=True)


def _answers(collection: Collection, include: int) -> dict[int, bool]:
    """Say of each answered item whether it is included. Until it is settled, one screener's yes is enough.

    Only the order of the records that nobody has answered follows from this, so no answer is given away.
    """
    decided = collection.items.filter(state=Item.State.DECIDED).values_list("pk", "labels")
    answers = {pk: include in labels for pk, labels in decided}
    unsettled = collection.items.filter(state__in=[Item.State.AWAITING, Item.State.DISPUTED])
    given = standing_decisions().filter(item__in=unsettled, action=Decision.Action.LABEL)
    last_words = {(pk, user): labels for pk, user, labels in given.values_list("item", "user", "labels")}
    for (pk, _), labels in last_words.items():
        answers[pk] = answers.get(pk, False) or include in labels
    return answers


def _pool(run: Run, inclusion: str, exclusion: str) -> Pool:
    """Return the collection's records, which are read again only when a text has changed."""
    collection = run.job.collection
    made_from = collection.created_at, collection.text_changes, inclusion, exclusion
    if collection.pk in _pools and _pools[collection.pk].made_from != made_from:
        del _pools[collection.pk]
    pool = _pools.pop(collection.pk, None)
    while sum(len(each.rows) for each in _pools.values()) > MOST_RECORDS_KEPT:
        del _pools[next(iter(_pools))]
    if pool is None:
        rows: dict[int, int] = {}
        pool = Pool(made_from, rows, Ranker(_read(run, rows), inclusion, exclusion))
    _pools[collection.pk] = pool
    return pool


def _read(run: Run, rows: dict[int, int]) -> Iterator[Document]:
    """Yield the collection's records, and note each one's row."""
    items = run.job.collection.items.select_related("article")
    total = items.count()
    texts = (f"article__{name}" for name in ("title", "abstract", "keywords", "publication_types"))
    for chunk in in_chunks(items.only("collection", "field", *texts), CHUNK):
        run.report(len(rows) / max(total, len(rows) + 1), "Reading the records")
        for item in chunk:
            rows[item.pk] = len(rows)
            yield as_document(item)
