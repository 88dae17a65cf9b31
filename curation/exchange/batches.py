"""Storing an import's records, batch by batch."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from curation.exchange.converting import Converter
from curation.exchange.fetching import Completer, Entry
from curation.exchange.formats.record import Record, Rejection
from curation.exchange.models import Arrival, RejectedRecord
from curation.jobs.running import JobFailed, Run
from curation.library.bulk import insert
from curation.library.locking import writing
from curation.library.storing import Stored, store_articles
from curation.review.imported import Verdict, agrees, record_imported_labels
from curation.web.errors import Refused

BATCH = 500  # Small enough that a curator's decision never waits long for the lock.
COUNTS = ("read", "created", "updated", "unchanged", "rejected", "deleted", "overruled")
REJECTIONS_IN_RESULT = 20
CONTRADICTION = "An earlier record gives the same article other labels. Those were kept."
UNKNOWN = "It has no text, and the collection has no article with its PMID."

Taken = tuple[Record, Stored, Verdict | None]


class Importer:
    """Commits each batch together with the counts, so a later attempt resumes where this one died."""

    def __init__(self, run: Run, labels_used: set[str]) -> None:
        self.run, self.job, self.completer = run, run.job, Completer(run)
        self.converter = Converter(run.job.collection, labels_used, run.job.params.get("label", ""))
        self.result: dict[str, Any] = run.job.result or {**dict.fromkeys(COUNTS, 0), "rejections": []}

    def store(self, entries: Iterator[Entry], total: int) -> dict[str, Any]:
        entries = islice(entries, self.result["read"], None)
        while batch := list(islice(entries, BATCH)):
            self._store_batch(self.completer.complete(batch))
            done = self.result["read"]
            self.run.report(done / max(done, total), f"Stored {done:,} of {total:,} records")
        if trouble := self.result.get("trouble"):
            raise JobFailed(f"{trouble} Whatever did not need PubMed is in. Import again to fetch the rest.")
        return self.result

    def _store_batch(self, batch: list[Entry]) -> None:
        converted, rejections = [], []
        for entry in batch:
            if isinstance(entry, Rejection):
                rejections.append(entry)
                continue
            try:
                converted.append((entry, *self.converter.convert(entry)))
            except Refused as refusal:
                rejections.append(Rejection(entry.position, str(refusal)))
        with writing(self.job.collection) as collection:
            results = store_articles(collection, [article for _, article, _ in converted])
            given, taken, arrivals = self._labels_given_earlier(results), [], []
            for (record, _, verdict), stored in zip(converted, results, strict=True):
                if stored is None:
                    rejections += [] if record.deleted else [Rejection(record.position, UNKNOWN)]
                    continue
                if verdict and given.setdefault(stored.item.article_id, verdict.labels) != verdict.labels:
                    rejections.append(Rejection(record.position, CONTRADICTION))
                    verdict = None
                else:
                    taken.append((record, stored, verdict))
                arrivals.append(self._arrival(stored, verdict))
            insert(arrivals)
            self._label_and_count(taken)
            self._reject(rejections)
            self.result["read"] += len(batch)
            if self.completer.trouble:
                self.result["trouble"] = self.completer.trouble
            self.run.record(result=self.result)

    def _labels_given_earlier(self, results: list[Stored | None]) -> dict[int, list[int]]:
        """By article, in this import's earlier batches."""
        repeats = [stored.item.article_id for stored in results if stored and not stored.is_new]
        earlier = self.job.arrivals.filter(article__in=repeats).values_list("article", "verdict")
        return {article: Verdict(*verdict).labels for article, verdict in earlier if verdict}

    def _arrival(self, stored: Stored, verdict: Verdict | None) -> Arrival:
        return Arrival(
            job_id=self.job.pk,
            article_id=stored.item.article_id,
            is_new=stored.is_new,
            gave=stored.gave,
            before=stored.before,
            verdict=verdict,
        )

    def _label_and_count(self, taken: list[Taken]) -> None:
        verdicts = [(stored.item, verdict) for _, stored, verdict in taken if verdict]
        relabelled = record_imported_labels(self.job, verdicts)
        self.result["overruled"] += sum(not agrees(item, verdict) for item, verdict in verdicts)
        for record, (item, outcome, *_), _ in taken:
            if record.deleted and not record.has_text:
                self.result["deleted"] += 1
                continue
            self.result["updated" if outcome == "unchanged" and item.pk in relabelled else outcome] += 1
            relabelled.discard(item.pk)

    def _reject(self, rejections: list[Rejection]) -> None:
        rows = [{"position": rejection.position, "reason": rejection.reason} for rejection in rejections]
        insert([RejectedRecord(job=self.job, **row) for row in rows])
        self.result["rejected"] += len(rows)
        self.result["rejections"] = (self.result["rejections"] + rows)[:REJECTIONS_IN_RESULT]
