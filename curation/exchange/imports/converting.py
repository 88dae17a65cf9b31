"""A record as the article, and the verdict, that a collection stores."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from curation.exchange.formats.record import Record
from curation.exchange.imports.evidence import imported_marks
from curation.library.bulk import new_row
from curation.library.identity.matching import set_keys
from curation.library.label_sets import LabelSet
from curation.library.labels.adding import add_labels
from curation.library.labels.aliases import label_named_wholly
from curation.library.labels.hierarchy import Hierarchy
from curation.library.labels.schemes import comparable
from curation.library.models import MAX_REASON, Article, Collection, How, Item
from curation.library.services import LabelIndex
from curation.review.decisions.final_labels import STATE_WITHOUT_LABELS
from curation.review.decisions.groups import also_judging, checked_against_groups, ruled_out
from curation.review.decisions.imported import ImportedAnswer
from curation.review.models import Decision
from curation.review.views.serializers import MAX_NOTE
from curation.web.errors import Refused

LONGEST_SENTENCE = 1500
COPIED = (
    *("doi", "local_id", "title", "journal", "year", "authors", "keywords", "publication_types"),
    *("retracted", "deleted"),
)
STAY_UNCHECKED = (How.AUTOMATIC, How.BULK)  # As `imported`, they would be trained on and measured against.
ACTIONS: dict[str, str] = {state: action for action, state in STATE_WITHOUT_LABELS.items()}


class Converter:
    """Checks records against one collection's labels, and makes articles and verdicts of them."""

    def __init__(self, collection: Collection, labels_used: set[str], label_for_all: str) -> None:
        self.collection = collection
        self.index = LabelIndex(collection)
        self.task = collection.task
        self.by_sentence = collection.by_sentence
        self.labels_for_all = [label_for_all] if self.index.offers(label_for_all) else []
        labels = [label for label in self.index.snapshot.labels.values() if not label.retired]
        used = {label_named_wholly(self.index, name) for name in labels_used}
        self.first_labels = {label.pk for label in labels if not label.added_later}
        # A file that never uses a later label may predate it, so it says nothing about that label.
        self.judged = {label.pk for label in labels if not label.added_later or label.pk in used}
        self.groups = Hierarchy(collection).groups.values()
        # Nor does it say anything about a required group that it never uses, which is left to the curators.
        given = set(self.index.ids([name for name in labels_used if name in self.index]))
        self.unused_groups = [each for each in self.groups if each.required and given.isdisjoint(each.labels)]
        self.left_open = {label for each in self.unused_groups for label in each.offered}
        self.left_open_from_the_start = self.left_open & self.first_labels
        self.judged -= self.left_open
        # A file's records judge the same few sets, which may have thousands of labels.
        self._judged_without = lru_cache(16)(self._judged_but)
        self._is_whole = lru_cache(16)(lambda judged: self.first_labels | self.left_open <= judged.members)
        titles = collection.reason_titles
        self.reasons = {comparable(words): name for name, title in titles.items() for words in (name, title)}

    def convert(self, record: Record) -> tuple[Article, ImportedAnswer | None]:
        """Return a record's article and verdict, or refuse a record that the collection cannot take."""
        if record.deleted and not record.has_text:
            return _as_article(record), None
        if self.task.binary:  # Either label judges the other too.
            labels = [*(record.labels or ()), *self.labels_for_all] if self.labels_for_all else record.labels
            record = replace(record, labels=labels, unjudged_labels=[])
        article = _as_sentences(record) if self.by_sentence else _as_article(record)
        verdict = self._verdict(record)
        if verdict is None and record.evidence:
            raise Refused("It has evidence, but no labels.")
        if verdict is None:
            return article, None
        if not self._is_valid(verdict):
            raise Refused(self.task.answer_rule)
        if self.task.label_with_reason:
            return article, self._with_reason(verdict, record)
        if record.note or record.evidence:
            marks = imported_marks(record, article, verdict.labels, self.index)
            verdict = verdict._replace(note=record.note, evidence=marks)
        return article, verdict

    @property
    def notes(self) -> list[str]:
        """What to tell the person who imports a file with labels."""
        return [
            f"No record has a label of the required group “{group.name}”. "
            "The articles keep their other labels, and wait for review."
            for group in self.unused_groups
        ]

    def _with_reason(self, verdict: ImportedAnswer, record: Record) -> ImportedAnswer:
        """Add the record's reason and note. A reason that the answer cannot have goes into the note."""
        if not (record.reason or record.note):
            return verdict
        reason = self.reasons.get(comparable(record.reason), "")
        if self.task.fixed_reasons:
            note = " ".join(filter(None, ["" if reason else record.reason, record.note]))
            return verdict._replace(reason=reason, note=note[:MAX_NOTE])
        has_reason = verdict.labels == self.index.ids([self.task.label_with_reason])
        if has_reason and len(record.reason) <= MAX_REASON:
            return verdict._replace(reason=reason or record.reason, note=record.note)
        note = "\n".join(filter(None, [record.reason and f"Reason to exclude: {record.reason}", record.note]))
        return verdict._replace(note=note)

    def _is_valid(self, verdict: ImportedAnswer) -> bool:
        if verdict.action == Decision.Action.OUT_OF_SCOPE:
            return self.task.allows_out_of_scope
        return not verdict.judged or self.task.is_valid_answer(verdict.labels)

    def add_retired_labels(self, records: Iterable[Record]) -> None:
        """Add, as retired, the labels that an export calls retired and that the collection lacks."""
        missing = {comparable(name): name for record in records for name in self._missing_retired(record)}
        if missing:
            add_labels(self.collection, [(name, "") for name in missing.values()], retired=True)
            self.index = LabelIndex(self.collection)

    def _missing_retired(self, record: Record) -> list[str]:
        if self.task.fixed_labels or not record.labels:
            return []
        missing = (name for name in record.retired_labels if name in record.labels and name not in self.index)
        return [name for name in missing if not self.index.ambiguity(name)]

    def is_from_here(self, record: Record) -> bool:
        """Tell whether an export names the record as a sentence of one of this collection's documents."""
        if not (self.by_sentence and record.document.isdecimal() and len(record.document) < 19):
            return False
        return (
            self.collection.items.exclude(article__title="")
            .filter(article=int(record.document), article__group=record.group, text=record.text)
            .exists()
        )

    def _verdict(self, record: Record) -> ImportedAnswer | None:
        if record.state in ACTIONS and not (record.labels or self.labels_for_all):
            return ImportedAnswer([], [], False, action=ACTIONS[record.state], exported=True)
        if record.labels is None and not self.labels_for_all:
            return None
        to_be_added = self._missing_retired(record)
        labels = self.index.ids(
            [name for name in (*(record.labels or ()), *self.labels_for_all) if name not in to_be_added]
        )
        judged = LabelSet.of(())
        how = How.IMPORTED.value
        if record.labels is not None:
            judged = self._judged_without(tuple(record.unjudged_labels))
            how = said if (said := record.decided_by.lower()) in STAY_UNCHECKED else how
        judged = also_judging(judged, {*labels, *ruled_out(self.groups, labels)})
        complete = self.index.offered <= judged.members if record.labels is None else self._is_whole(judged)
        if record.decided_by and record.state in (Item.State.OPEN, Item.State.DECIDED):
            # Even if a label has been added since.
            complete = record.state == Item.State.DECIDED and self.left_open_from_the_start <= judged.members
        checked_against_groups(self.groups, self.index.names, labels, judged, complete=complete)
        # The scorer's layout does not say how its labels were decided, and it has no text.
        is_scorers = record.labels is not None and not (record.has_text or self.labels_for_all)
        exported = bool(record.decided_by) or is_scorers
        return ImportedAnswer(labels, judged, complete, how, exported=exported) if judged else None

    def _judged_but(self, unjudged: tuple[str, ...]) -> LabelSet:
        """Return the labels that the file judges, but for those that a record lists as unjudged."""
        return LabelSet.of(self.judged - {label_named_wholly(self.index, name) for name in unjudged})


def _as_article(record: Record) -> Article:
    fields = {name: getattr(record, name) for name in COPIED}
    article = new_row(Article, pmid=record.pmid or None, abstract=record.abstract or record.text, **fields)
    set_keys(article)
    return article


def _as_sentences(record: Record) -> Article:
    """Make one sentence of a row's `text`, wherever its full stops fall, or else split an article."""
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
        article.sentences = [("abstract", 0, len(record.text))]
        return article
    if record.labels is not None:
        raise Refused(
            f"A verdict is for one sentence of at most {LONGEST_SENTENCE:,} characters, in a column named "
            "text. To review this record's sentences, ignore the file's labels."
        )
    article = _as_article(record)
    article.sentences  # noqa: B018  Split now, before the lock is taken.
    return article
