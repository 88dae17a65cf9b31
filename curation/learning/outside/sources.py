"""Storing the scores that a source sends, following a merge of labels, and removing a source."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import batched
from typing import Annotated, NamedTuple, NotRequired, TypedDict

from classifiers.data import Document, Passages
from classifiers.outside.opinions import Quotes, as_verdict
from curation.learning.models import Endpoint, OutsideScore, OutsideSource
from curation.learning.outside.scores import answers_ever
from curation.learning.outside.standing import note_scored
from curation.library.bulk import insert, upsert
from curation.library.locking import note_change, requires_writing, writing
from curation.library.models import Collection, Item
from curation.library.selectors import as_document, with_articles
from curation.library.services import LabelIndex
from curation.review.decisions.final_labels import last_decision_id
from curation.web.errors import Conflict, Refused

LLM = "LLM"  # The name of the endpoint's source.
MOST_SOURCES = 10
BATCH = 500
LIKELY = 0.5


class Record(NamedTuple):
    item: int
    scores: Mapping[str, float]  # By label name, like the evidence.
    evidence: Mapping[str, Sequence[str]] = frozendict()


class PmidRecord(NamedTuple):
    pmid: str
    scores: Mapping[str, float]
    evidence: Mapping[str, Sequence[str]] = frozendict()


class SentReply(TypedDict):
    source: str
    stored: int
    late: Annotated[int, "Records that were left out, since their items have had an answer. See `held_out`."]
    dropped_quotes: Annotated[int, "Quotes that are not in their item's text."]
    unknown_pmids: NotRequired[Annotated[list[str], "No article here has these, so they were left out."]]


def store_scores(
    collection: Collection, *, source: str, records: Sequence[Record | PmidRecord], held_out: bool = False
) -> SentReply:
    """Store each record in place of the source's last for that item. A bad record refuses them all.

    `held_out` is the sender's word that the source never saw these items' answers.
    """
    if source.casefold() == LLM.casefold():
        raise Refused(f"The name “{LLM}” is kept for the collection's own LLM.", field="source")
    by_item, unknown_pmids = _by_item(collection, records)
    rows, dropped = _checked(collection, by_item)
    with writing(collection):
        stored_as = _source_named(collection, source)
    stored = 0
    for batch in batched(rows, BATCH, strict=False):  # Curators get the lock in between.
        with writing(collection):
            stored += _store(stored_as, batch, held_out)
            note_change(collection)
    note_scored(stored_as)
    reply = SentReply(source=stored_as.name, stored=stored, late=len(rows) - stored, dropped_quotes=dropped)
    if unknown_pmids:
        reply["unknown_pmids"] = unknown_pmids
    return reply


def _by_item(
    collection: Collection, records: Sequence[Record | PmidRecord]
) -> tuple[list[Record], list[str]]:
    """Return the records by their items' ids, and the PMIDs that no article has.

    A script cannot know which of its PMIDs were rejected, purged or merged away, so those refuse nothing.
    """
    found = [record for record in records if isinstance(record, Record)]
    by_pmid = [record for record in records if isinstance(record, PmidRecord)]
    if not by_pmid:
        return found, []
    if collection.by_sentence:
        raise Refused("A sentence has no PMID. Give its `item`.", field="records")
    pmids = Counter(record.pmid for record in by_pmid)
    if repeated := next((pmid for pmid, count in pmids.items() if count > 1), None):
        raise Refused(f"PMID {repeated} has two records.", field="records")
    articles = collection.articles.filter(pmid__in=pmids)
    items = dict(Item.objects.filter(article__in=articles).values_list("article__pmid", "pk"))
    found += [Record(items[pmid], scores, evidence) for pmid, scores, evidence in by_pmid if pmid in items]
    return found, [pmid for pmid in pmids if pmid not in items]


def _checked(collection: Collection, records: Sequence[Record]) -> tuple[list[OutsideScore], int]:
    """Return the records as unsaved rows, and the number of quotes that were dropped."""
    index = LabelIndex(collection)
    names = {name for record in records for name in (*record.scores, *record.evidence)}
    ids = {name: index.ids([name], field="records")[0] for name in sorted(names)}
    verdicts = _verdict_ids(collection)
    wanted = collection.items.filter(pk__in=[record.item for record in records])
    revisions = dict(wanted.values_list("pk", "revision"))
    quoted = [record.item for record in records if record.evidence]
    texts = with_articles(collection, collection.items.filter(pk__in=quoted)).in_bulk()
    rows: dict[int, OutsideScore] = {}
    dropped = 0
    for record in records:
        if record.item not in revisions:
            raise Refused(f"This collection has no item {record.item}.", field="records")
        if record.item in rows:
            raise Refused(f"Item {record.item} has two records.", field="records")
        scores: dict[int, float] = {}
        for name, score in record.scores.items():  # Merged labels have several names.
            scores[ids[name]] = max(score, scores.get(ids[name], 0))
        if verdicts:
            scores = as_verdict(scores, *verdicts)
        row = OutsideScore(item_id=record.item, revision=revisions[record.item], scores=by_key(scores))
        if item := texts.get(record.item):
            quotes = {ids[name]: quotes for name, quotes in record.evidence.items()}
            row.revision = item.revision
            row.evidence, missing = find_quotes(as_document(item), quotes)
            dropped += missing
        rows[record.item] = row
    return list(rows.values()), dropped


def _verdict_ids(collection: Collection) -> tuple[int, int] | None:
    """Return a binary task's positive label, and its negative one."""
    if not collection.task.binary:
        return None
    ids, names = zip(*collection.label_names().items(), strict=True)
    (positive,) = collection.task.sought_columns(names)
    return ids[positive], ids[1 - positive]


def by_key(scores: Mapping[int, float]) -> dict[str, float]:
    return {str(label): round(score, 4) for label, score in scores.items()}


def find_quotes(document: Document, quotes: Mapping[int, Sequence[str]]) -> tuple[dict[str, Passages], int]:
    """Return the places of each label's quotes, and count those that are not in the text."""
    text = Quotes(document)
    found = {str(label): passages for label, its in quotes.items() if (passages := text.passages(its))}
    return found, text.dropped


@requires_writing
def _source_named(collection: Collection, name: str) -> OutsideSource:
    sources = list(collection.outside_sources.exclude(name=LLM))
    if found := next((each for each in sources if each.name.casefold() == name.casefold()), None):
        return found
    if len(sources) >= MOST_SOURCES:
        raise Conflict(f"A collection has at most {MOST_SOURCES} sources. Remove one first.", field="source")
    return collection.outside_sources.create(name=name)


@requires_writing
def _store(source: OutsideSource, rows: Sequence[OutsideScore], held_out: bool) -> int:
    if not OutsideSource.objects.filter(pk=source.pk).exists():
        raise Conflict(f"The source “{source.name}” has just been removed.", field="source")
    items = Item.objects.filter(pk__in=[row.item_id for row in rows])
    if not held_out:  # So a score that came in time is never replaced by one that could copy the answer.
        items = items.exclude(pk__in=answers_ever().filter(item__in=items).values("item"))
    kept = set(items.values_list("pk", flat=True))
    rows = [row for row in rows if row.item_id in kept]
    last_decision = None if held_out else last_decision_id(source.collection)
    for row in rows:
        row.source = source
        row.last_decision = last_decision
    source.scores.filter(item__in=kept).delete()
    insert(rows)
    return len(rows)


def remove_source(source: OutsideSource) -> None:
    """Delete a source with its scores and, if it is the LLM, its address and key."""
    with writing(source.collection):
        Endpoint.objects.filter(source=source).delete()
        source.delete()
        note_change(source.collection)


@requires_writing
def merge_label_scores(source_label: int, target_label: int, ids: list[int]) -> None:
    """Give the target the higher of the two scores. A low score for just one says nothing of the pair."""
    keys = str(source_label), str(target_label)
    rows = list(OutsideScore.objects.filter(pk__in=ids))
    for row in rows:
        pair = {key: row.scores.pop(key) for key in keys if key in row.scores}
        quotes = {key: row.evidence.pop(key) for key in keys if key in row.evidence}
        if len(pair) == 2 or any(score >= LIKELY for score in pair.values()):
            best = max(pair, key=pair.__getitem__)
            row.scores[keys[1]] = pair[best]
            row.evidence |= {keys[1]: quotes[best]} if best in quotes else {}
    upsert(rows)
