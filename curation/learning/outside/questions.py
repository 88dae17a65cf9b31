"""Choosing the labels and the examples that the LLM is given with an item."""

from contextlib import suppress
from functools import cached_property

import numpy as np
from django.db.models import QuerySet

from classifiers.data import Document, Floats
from classifiers.model import ModelError, key_hashes
from classifiers.outside.prompt import MOST_LABELS, Example, Question
from classifiers.quick.model import QuickModel
from classifiers.screening.features import pool_features
from curation.learning.datasets import as_model_label, documents_of, for_models, trainable_items
from curation.library.models import Collection, How, Item
from curation.library.selectors import as_document, open_items, with_articles

COMPARED = 1000  # The newest decided items, among which the similar ones are sought.


class Questions:
    """Writes the questions about a batch of items."""

    def __init__(self, collection: Collection, items: list[int], examples: int) -> None:
        self.collection = collection
        self.items = for_models(collection, collection.items.all()).in_bulk(items)
        self.examples = examples
        self.labels = collection.label_snapshot()

    def about(self, item: Item) -> tuple[Question, dict[str, int]]:
        """Return the question, and the ids of the labels that it names."""
        (document,) = documents_of([item])
        labels = [self.labels.labels[pk] for pk in self._likeliest(document)]
        described = [as_model_label(label) for label in labels]
        question = Question(self.collection.task, described, document, self._similar(item))
        return question, {label.name: label.pk for label in labels}

    def _likeliest(self, document: Document) -> list[int]:
        offered = self.labels.offered
        if len(offered) <= MOST_LABELS:
            return sorted(offered)
        quick, label_ids = self._quick
        # The model knows a decided item's answer, which the choice of labels must not pass on.
        held_out = quick.checked.scores[quick.checked.keys == key_hashes([document])[0]]
        scores: Floats = held_out if len(held_out) else quick.scores([document])
        ranked = [pk for column in np.argsort(-scores[0]) if (pk := label_ids[column]) in offered]
        return sorted(ranked[:MOST_LABELS])

    @cached_property
    def _quick(self) -> tuple[QuickModel, list[int]]:
        self.collection.refresh_from_db(fields=["quick_version"])  # Every decision replaces it.
        if not (version := self.collection.versions.numbered(self.collection.quick_version)):
            raise ModelError("The quick model is being made again.")
        return QuickModel.load(version.folder), version.label_ids

    @cached_property
    def _similarities(self) -> tuple[list[Item], dict[int, Floats]]:
        """Compare the batch with the decided items by their words, which need no embedding."""
        decided = list(_decided(self.collection).order_by("-pk")[:COMPARED])
        words, asked = pool_features(map(as_document, decided), documents_of(self.items.values()))
        return decided, dict(zip(self.items, (asked @ words.T).toarray(), strict=True))

    def _similar(self, item: Item) -> list[Example]:
        if not self.examples:
            return []
        decided, similarities = self._similarities
        nearest = [decided[row] for row in np.argsort(-similarities[item.pk], kind="stable")]
        nearest = [other for other in nearest if not _is_same_work(item, other)]
        if self.collection.task.binary:  # One of each verdict comes first, since one of them is rare.
            firsts = {tuple(other.labels): other for other in reversed(nearest)}.values()
            nearest.sort(key=lambda other: other not in firsts)
        # Read afresh: an undo may have sealed an answer again, or a purge removed the text.
        chosen = _decided(self.collection).filter(pk__in=[other.pk for other in nearest[: self.examples]])
        return [
            Example(as_document(other), [self.labels.names.get(pk, "") for pk in other.labels])
            for other in chosen.order_by("draw")
        ]


def sample_question(collection: Collection, examples: int) -> Question | None:
    """Write a question to show an admin. A decided item is chosen, so that its examples sway no answer."""
    item = _decided(collection).last() or open_items(collection, audit=False).last()
    if item and collection.label_snapshot().offered:
        questions = Questions(collection, [item.pk], examples)
        with suppress(ModelError):
            return questions.about(questions.items[item.pk])[0]
    return None


def _decided(collection: Collection) -> QuerySet[Item]:
    """Return the items whose answers are open to every curator. No audit item is among them."""
    items = trainable_items(collection).filter(state=Item.State.DECIDED).exclude(decided_by=How.BULK)
    return with_articles(collection, items)


def _is_same_work(item: Item, other: Item) -> bool:
    group = item.article.group
    return item.article_id == other.article_id or bool(group and group == other.article.group)
