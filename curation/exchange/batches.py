"""Storing an import's records, batch by batch."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from curation.exchange.formats.record import Record, Rejection
from curation.exchange.models import RejectedRecord
from curation.jobs.running import Run
from curation.library.bulk import insert
from curation.library.identity import set_keys
from curation.library.locking import writing
from curation.library.models import Article, Item
from curation.library.schemes import comparable
from curation.library.services import LabelIndex
from curation.library.storing import derive_fields, store_articles
from curation.review.decisions import ONE_VERDICT
from curation.review.imported import Verdict, record_imported_labels
from curation.web.errors import Refused

BATCH = 500  # Small enough that a curator's decision never waits long for the lock.
COUNTS = ("created", "updated", "unchanged", "rejected")
REJECTIONS_IN_RESULT = 20
LONGEST_SENTENCE = 1500
CONTRADICTION = "An earlier record gives the same article other labels. Those were kept."

Entry = Record | Rejection


class Importer:
    """Commits each batch together with the counts, so a later attempt resumes where this one died."""

    def __init__(self, run: Run, labels_used: set[str]) -> None:
        self.run, self.index = run, LabelIndex(run.job.collection)
        self.result: dict[str, Any] = run.job.result or {**dict.fromkeys(COUNTS, 0), "rejections": []}
        labels, used = list(run.job.collection.labels.all()), {comparable(name) for name in labels_used}
        self.first_labels = {label.pk for label in labels if not label.added_later}
        # A file that never uses a later label may predate it, so it says nothing about that label.
        self.judged = [
            label.pk for label in labels if not label.added_later or comparable(label.name) in used
        ]
        self.by_sentence = run.job.collection.is_compliance
        self.labels_given: dict[int, tuple[int, ...]] = {}

    def store(self, entries: Iterator[Entry], total: int) -> dict[str, Any]:
        done = sum(self.result[count] for count in COUNTS)
        entries = islice(entries, done, None)
        while batch := list(islice(entries, BATCH)):
            self._store_batch(batch)
            done += len(batch)
            self.run.report(done / total, f"Stored {done:,} of {total:,} records")
        return self.result

    def _store_batch(self, batch: list[Entry]) -> None:
        accepted, rejections = [], []
        for entry in batch:
            if isinstance(entry, Rejection):
                rejections.append(entry)
                continue
            try:
                article = _as_sentences(entry) if self.by_sentence else _as_article(entry)
                accepted.append((entry, self._verdict(entry), article))
            except Refused as refusal:
                rejections.append(Rejection(entry.position, str(refusal)))
        job = self.run.job
        with writing(job.collection) as collection:
            stored = store_articles(collection, [article for _, _, article in accepted])
            verdicts, outcomes = [], []
            for (record, verdict, _), (item, outcome) in zip(accepted, stored, strict=True):
                if verdict and self._contradicts_itself(item, verdict):
                    rejections.append(Rejection(record.position, CONTRADICTION))
                    continue
                outcomes.append((item.pk, outcome))
                verdicts += [(item, verdict)] if verdict else []
            relabelled = record_imported_labels(job, verdicts)
            for pk, outcome in outcomes:
                self.result["updated" if outcome == "unchanged" and pk in relabelled else outcome] += 1
                relabelled.discard(pk)
            self._record(rejections)
            self.run.record(result=self.result)

    def _verdict(self, record: Record) -> Verdict | None:
        if record.labels is None:
            return None
        labels = self.index.ids(record.labels)
        if self.by_sentence and len(labels) != 1:
            raise Refused(ONE_VERDICT)
        if not record.unjudged_labels:
            return Verdict(labels, self.judged, complete=True)
        unjudged = set(self.index.ids(record.unjudged_labels)).difference(labels)
        judged = [label for label in self.judged if label not in unjudged]
        return Verdict(labels, judged, complete=unjudged.isdisjoint(self.first_labels))

    def _contradicts_itself(self, item: Item, verdict: Verdict) -> bool:
        labels = tuple(verdict.labels)
        return self.labels_given.setdefault(item.pk, labels) != labels

    def _record(self, rejections: list[Rejection]) -> None:
        rows = [{"position": rejection.position, "reason": rejection.reason} for rejection in rejections]
        insert([RejectedRecord(job=self.run.job, **row) for row in rows])
        self.result["rejected"] += len(rows)
        self.result["rejections"] = (self.result["rejections"] + rows)[:REJECTIONS_IN_RESULT]


def _as_article(record: Record) -> Article:
    copied = ("doi", "local_id", "title", "journal", "year", "authors", "keywords", "publication_types")
    fields = {name: getattr(record, name) for name in copied}
    return derive_fields(Article(pmid=record.pmid or None, abstract=record.abstract or record.text, **fields))


def _as_sentences(record: Record) -> Article:
    """A row's `text` is taken as one sentence, wherever its full stops fall. An article is split."""
    if (
        record.text
        and not record.abstract
        and len(record.text) <= LONGEST_SENTENCE
        and (record.labels or record.group or not record.title)
    ):
        # A PMID or a title beside a sentence names its source, which other rows share.
        group = record.group or record.pmid or record.doi or record.title[:255]
        article = Article(local_id=record.local_id, abstract=record.text, group=group)
        set_keys(article)
        article.sentences = [["abstract", 0, len(record.text)]]
        return article
    if record.labels is not None:
        raise Refused(
            f"A verdict is for one sentence of at most {LONGEST_SENTENCE:,} characters, in a column named "
            "text. To review this record's sentences, ignore the file's labels."
        )
    return _as_article(record)
