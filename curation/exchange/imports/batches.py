"""Storing an import's records, batch by batch."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from django.db import connection

from curation.exchange.formats.record import Record, Rejection
from curation.exchange.imports.converting import Converter
from curation.exchange.imports.params import ImportResult, RejectionReply, empty_result
from curation.exchange.models import Duplicate, ImportEvent, RejectedRecord
from curation.exchange.pubmed.fetching import Entry, RecordFetcher
from curation.jobs.running import JobFailed, Run
from curation.library.bulk import insert, new_row
from curation.library.identity.matching import KnownItems, Match, first_items
from curation.library.locking import writing
from curation.library.models import Article, Collection, Item
from curation.library.search.index_upkeep import MERGE_EVERY, merge_new_entries, put_off_merging
from curation.library.storing import TEXT, Stored, store_articles, text_of
from curation.review.decisions.imported import ImportedAnswer, agrees, record_imported_labels
from curation.review.decisions.replaced_text import follow_text
from curation.review.models import Decision
from curation.review.pacing import anyone_is_reviewing, giving_way
from curation.web.errors import Refused

BATCH = 1000
SMALLEST_BATCH = 50
LOCK_SECONDS = 0.04  # What a batch aims at while anyone is reviewing, since a decision may wait for it.
REJECTIONS_IN_RESULT = 20
CONTRADICTION = (
    "An earlier record gives the same article, or the same PMID, other labels. That record was kept."
)
UNKNOWN = "It has no text, and the collection has no article with its PMID."
GONE = "Its article was merged or removed meanwhile."
COPIES_DIFFER = ImportedAnswer(
    [],
    [],
    False,
    note="The file has this record more than once, with different decisions.",
    action=Decision.Action.UNSURE,
)


@dataclass(slots=True)
class Mention(Record):
    """Stands for an article that the collection has, and leaves its fields as they are."""

    article_id: int = 0
    copy_id: int | None = None  # If it means a copy that was merged into that article.


class _Converted(NamedTuple):
    record: Record
    article: Article
    verdict: ImportedAnswer | None


class _Imported(NamedTuple):
    record: Record
    stored: Stored
    verdict: ImportedAnswer | None


class Importer:
    """Stores records. Each batch commits with the counts, so a later attempt resumes where one died."""

    def __init__(
        self,
        run: Run,
        labels_used: set[str],
        on_stored: Callable[[list[tuple[Record, ImportEvent]]], None] = lambda stored: None,
    ) -> None:
        self.run = run
        self.on_stored = on_stored  # Called in each batch's transaction.
        self.job = run.job
        self.fetcher = RecordFetcher(run)
        self.converter = Converter(run.job.collection, labels_used, run.job.params.get("label", ""))
        self.result: ImportResult = run.job.result or empty_result()
        self.seconds_per_record = LOCK_SECONDS / SMALLEST_BATCH  # Under the lock, in the last batch.

    def store(self, entries: Iterator[Entry], total: int) -> ImportResult:
        if connection.vendor == "sqlite":  # A batch changes more pages than the default cache holds.
            connection.cursor().execute("PRAGMA cache_size=-32000")
        entries = islice(entries, self.result["read"], None)
        try:
            while batch := list(islice(entries, self._batch_size())):
                self._store_batch(self.fetcher.complete(batch))
                done = self.result["read"]
                if done % MERGE_EVERY < len(batch):
                    merge_new_entries()
                self.run.report(done / max(done, total), f"Stored {done:,} of {total:,} records")
        finally:
            merge_new_entries()
        if trouble := self.result.get("trouble"):
            raise JobFailed(f"{trouble} Whatever did not need PubMed is in. Import again to fetch the rest.")
        return self.result

    def _batch_size(self) -> int:
        brief = max(round(LOCK_SECONDS / self.seconds_per_record), SMALLEST_BATCH)
        return min(brief, BATCH) if anyone_is_reviewing() else BATCH

    def _store_batch(self, batch: list[Entry]) -> None:
        rejections: list[Rejection] = []
        converted = self._convert(batch, rejections)
        with giving_way(), writing(self.job.collection) as collection:
            locked_at = time.perf_counter()
            put_off_merging()
            records = [each for each in converted if not isinstance(each.record, Mention)]
            imported = self._store_articles(collection, records, rejections)
            imported += _find_mentioned(collection, converted, rejections)
            events = [self._event(each.stored, each.verdict) for each in imported]
            insert(events)
            self.on_stored([(each.record, event) for each, event in zip(imported, events, strict=True)])
            self._follow_texts([each.stored for each in imported])
            self._offer_shared_pmids([each.stored for each in imported])
            self._label_and_count(imported)
            self._reject(rejections)
            self.result["read"] += len(batch)
            if self.fetcher.failure:
                self.result["trouble"] = self.fetcher.failure
            self.run.record(result=self.result)
            self.seconds_per_record = (time.perf_counter() - locked_at) / len(batch)

    def _convert(self, batch: list[Entry], rejections: list[Rejection]) -> list[_Converted]:
        """Convert the records, before the lock is taken. Those that fail are added to `rejections`."""
        try:
            self.converter.add_retired_labels(entry for entry in batch if isinstance(entry, Record))
        except Refused as refusal:
            raise JobFailed(f"A retired label could not be added. {refusal}") from refusal
        converted = []
        for entry in batch:
            if isinstance(entry, Rejection):
                rejections.append(entry)
            elif self.converter.is_from_here(entry):
                self.result["unchanged"] += 1
            else:
                try:
                    converted.append(_Converted(entry, *self.converter.convert(entry)))
                except Refused as refusal:
                    rejections.append(Rejection(entry.position, str(refusal)))
        return converted

    def _store_articles(
        self, collection: Collection, converted: list[_Converted], rejections: list[Rejection]
    ) -> list[_Imported]:
        """Store the articles. Records that are turned down are added to `rejections`."""
        articles = [each.article for each in converted]
        known = KnownItems(collection, articles)
        given = self._labels_given_earlier(known)
        contradicting = set()

        def admit(row: int, match: Match, pmid_of: Item | None) -> bool:
            """Turn down a record whose labels contradict an earlier one's for its article or PMID.

            In screening, that could lose an included paper, so a reviewer is asked instead.
            """
            if verdict := converted[row].verdict:
                under_pmid = given.get((id(pmid_of), None), verdict.labels)
                copy = (id(match.item), match.copy_id)
                if collection.task.has_criteria:
                    if verdict.labels != given.setdefault(copy, verdict.labels):
                        converted[row] = converted[row]._replace(verdict=COPIES_DIFFER)
                        given[copy] = COPIES_DIFFER.labels
                elif verdict.labels != under_pmid or verdict.labels != given.setdefault(copy, verdict.labels):
                    contradicting.add(row)
            return row not in contradicting

        imported = []
        for row, stored in enumerate(store_articles(collection, known, articles, admit)):
            record, _, verdict = converted[row]
            if stored:
                imported.append(_Imported(record, stored, verdict))
            elif row in contradicting:
                rejections.append(Rejection(record.position, CONTRADICTION))
            elif not record.deleted:
                rejections.append(Rejection(record.position, UNKNOWN))
        return imported

    def _labels_given_earlier(self, known: KnownItems) -> dict[tuple[int, int | None], list[int]]:
        """Return the labels that this import's earlier batches gave, by item and merged copy.

        Items go by their `id()`, since a new one has no primary key yet.
        """
        earlier = self.job.import_events.filter(article__in=known.items).order_by("pk")
        return {
            (id(known.items[article]), copy_id): ImportedAnswer.from_stored(verdict).labels
            for article, copy_id, verdict in earlier.values_list("article", "copy_id", "verdict")
            if verdict
        }

    def _follow_texts(self, batch: list[Stored]) -> None:
        """Send decided articles back for review where their text has been replaced."""
        before: dict[int, tuple[Item, dict[str, Any]]] = {}
        for stored in batch:
            if not (stored.item.field or stored.before.keys().isdisjoint(TEXT)):
                _, earlier = before.get(stored.item.pk, (None, {}))
                before[stored.item.pk] = stored.item, stored.before | earlier
        if reopened := follow_text([(item, text_of(item.article, old)) for item, old in before.values()]):
            self.result["reopened"] = self.result.get("reopened", 0) + reopened

    def _offer_shared_pmids(self, batch: list[Stored]) -> None:
        """Ask a person about each record that was stored without its PMID, which another work has."""
        pairs = [sorted([each.item.article_id, each.pmid_of.article_id]) for each in batch if each.pmid_of]
        if pairs:
            self.result["without_pmid"] = self.result.get("without_pmid", 0) + len(pairs)
        collection = self.job.collection
        if not collection.by_sentence:
            same_pmid = partial(Duplicate, collection=collection, likeness=Duplicate.Similarity.PMID)
            rows = [same_pmid(first_id=first, second_id=second) for first, second in pairs]
            Duplicate.objects.bulk_create(rows, ignore_conflicts=True)

    def _event(self, stored: Stored, verdict: ImportedAnswer | None) -> ImportEvent:
        return new_row(
            ImportEvent,
            job_id=self.job.pk,
            article_id=stored.item.article_id,
            is_new=stored.is_new,
            gave=stored.gave,
            before=stored.before,
            verdict=verdict.stored if verdict else None,
            copy_id=stored.copy_id,
        )

    def _label_and_count(self, imported: list[_Imported]) -> None:
        verdicts = [(stored.item, verdict) for _, stored, verdict in imported if verdict]
        relabelled = record_imported_labels(self.job, verdicts)
        disputed = {item.pk for item, verdict in verdicts if verdict is COPIES_DIFFER}
        self.result["overruled"] += sum(
            not agrees(item, verdict)
            for item, verdict in verdicts
            if verdict is COPIES_DIFFER or item.pk not in disputed
        )
        for record, stored, _ in imported:
            if record.deleted and not record.has_text:
                self.result["deleted"] += 1
                continue
            has_new_labels = stored.outcome == "unchanged" and stored.item.pk in relabelled
            self.result["updated" if has_new_labels else stored.outcome] += 1
            relabelled.discard(stored.item.pk)

    def _reject(self, rejections: list[Rejection]) -> None:
        rows = [RejectionReply(position=each.position, reason=each.reason) for each in rejections]
        insert([RejectedRecord(job=self.job, **row) for row in rows])
        self.result["rejected"] += len(rows)
        self.result["rejections"] = (self.result["rejections"] + rows)[:REJECTIONS_IN_RESULT]


def _find_mentioned(
    collection: Collection, converted: list[_Converted], rejections: list[Rejection]
) -> list[_Imported]:
    """Find the articles that are only mentioned. Those that have gone meanwhile are added to `rejections`."""
    mentions = [(record, verdict) for record, _, verdict in converted if isinstance(record, Mention)]
    items = first_items(collection, [record.article_id for record, _ in mentions])
    found = []
    for record, verdict in mentions:
        if item := items.get(record.article_id):
            found.append(_Imported(record, Stored(item, "unchanged", False, [], {}, record.copy_id), verdict))
        else:
            rejections.append(Rejection(record.position, GONE))
    return found
