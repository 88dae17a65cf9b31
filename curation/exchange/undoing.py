"""The job that undoes an import. What people and other imports have said since stays."""

from collections import defaultdict
from itertools import dropwhile
from typing import Any

from curation.exchange.models import Arrival
from curation.jobs.models import Job
from curation.jobs.running import Run
from curation.library.bulk import upsert
from curation.library.documents import withdraw_version
from curation.library.identity import first_items
from curation.library.locking import note_change, writing
from curation.library.models import Article, Collection, Item
from curation.library.storing import TEXT, overwrite
from curation.review.final_labels import decisions_by_item, settle, standing_decisions
from curation.review.imported import Verdict, record_imported_labels, take_back
from curation.review.pacing import giving_way

BATCH = 100
COUNTS = ("removed", "restored", "shared", "kept")


def run_undo(run: Run) -> dict[str, Any]:
    """Each batch deletes its arrivals as it commits, so a later attempt carries on with the rest."""
    imported, result = run.job.undoes, run.job.result or dict.fromkeys(COUNTS, 0)
    assert imported
    total, done = imported.arrivals.count(), 0
    while True:
        with giving_way(), writing(run.job.collection) as collection:
            # Newest first, so that a document's versions come off in order.
            ids = list(imported.arrivals.order_by("-article_id").values_list("article", flat=True)[:BATCH])
            if not ids:
                return result
            for outcome in _Batch(collection, run.job, imported, list(dict.fromkeys(ids))).undo():
                result[outcome] += 1
            note_change(collection, texts=True)
            run.record(result=result)
        done += len(ids)
        run.report(done / total, f"Undone {done:,} of {total:,} records")


class _Batch:
    def __init__(self, collection: Collection, job: Job, imported: Job, ids: list[int]) -> None:
        self.job, self.imported, self.ids = job, imported, ids
        self.items = first_items(collection, ids)
        self.own: dict[int, list[Arrival]] = defaultdict(list)
        self.others: dict[int, list[Arrival]] = defaultdict(list)
        for arrival in Arrival.objects.filter(article__in=ids).order_by("pk"):
            (self.own if arrival.job_id == imported.pk else self.others)[arrival.article_id].append(arrival)
        self.labelled: set[tuple[int, int | None]] = set()  # Articles and jobs.
        self.decided: set[int] = set()
        self.decided_since: set[int] = set()
        standing = standing_decisions().filter(item__article__in=ids)
        for article, source, user, when in standing.values_list("item__article", "job", "user", "created_at"):
            if user is None:
                self.labelled.add((article, source))
            else:
                self.decided.add(article)
                self.decided_since.update([article] if when >= imported.created_at else [])
        self.to_delete: list[int] = []
        self.to_unlabel: list[Item] = []
        self.heirs: dict[int, Arrival] = {}

    def undo(self) -> list[str]:
        outcomes = [outcome for pk in self.ids if (outcome := self._undo_article(pk))]
        upsert(list(self.heirs.values()))
        self.imported.arrivals.filter(article__in=self.ids).delete()
        Article.objects.filter(pk__in=self.to_delete).only("pk").delete()
        self._unlabel()
        return outcomes

    def _undo_article(self, pk: int) -> str | None:
        own, others = self.own[pk], self.others[pk]
        is_new, labelled = any(arrival.is_new for arrival in own), (pk, self.imported.pk) in self.labelled
        if not (is_new or labelled or any(arrival.before for arrival in own)):
            return None
        item = self.items.get(pk)  # A document can be all images, and so have no item.
        article = item.article if item else Article.objects.get(pk=pk)
        if pk in self.decided_since or article.superseded or (is_new and pk in self.decided):
            return "kept"
        if is_new and not others:
            return self._remove(article)
        if item and labelled:
            self.to_unlabel.append(item)
        if is_new:  # It now goes when the other import does.
            others[0].is_new = True
            self.heirs[others[0].pk] = others[0]
            return "shared"
        return "restored" if (item and self._restore(item)) or labelled else "shared"

    def _remove(self, article: Article) -> str:
        if article.previous_id is None:
            self.to_delete.append(article.pk)
            return "removed"
        previous = withdraw_version(article, self.own[article.pk][0].before.get("pmid", article.pmid))
        sentences = list(previous.items.all())
        settle(sentences, decisions_by_item(sentences))  # Some may have been disputed.
        if previous.pk in self.items:
            self.items[previous.pk].article = previous
        return "restored"

    def _restore(self, item: Item) -> bool:
        """A value that a later import replaced or repeated is left for the undoing of that one."""
        others, values = self.others[item.article_id], {}
        for arrival in reversed(self.own[item.article_id]):
            for field, value in arrival.before.items():
                if heir := next(
                    (later for later in others if later.pk > arrival.pk and field in later.gave), None
                ):
                    heir.before[field] = value
                    self.heirs[heir.pk] = heir
                else:
                    values[field] = value
        if not values.keys().isdisjoint(TEXT):
            item.article.text_changed = any(field in other.before for other in others for field in TEXT)
        if values:
            overwrite(item, values)
        return bool(values)

    def _unlabel(self) -> None:
        items = {item.pk: item for item in self.to_unlabel}
        own = [row for row in standing_decisions().filter(item__in=items) if row.job_id == self.imported.pk]
        take_back(own, items, self.job)
        settle(items.values(), decisions_by_item(items.values()))
        # Labels that only repeated ours were never logged. They are now, and those after them again.
        replayed = defaultdict(list)
        for item in items.values():
            verdicts = [other for other in self.others[item.article_id] if other.verdict]
            for other in dropwhile(lambda other: (other.article_id, other.job_id) in self.labelled, verdicts):
                replayed[other.job_id].append((item, Verdict(*other.verdict or ())))
        for job in Job.objects.filter(pk__in=replayed).order_by("pk"):
            record_imported_labels(job, replayed[job.pk])
