"""Adding articles to a collection, or bringing them up to date."""

import copy
from collections.abc import Sequence
from typing import Literal

from classifiers.sentences import sentence_offsets
from curation.library import documents
from curation.library.bulk import insert
from curation.library.identity import KnownItems, random_draw, set_keys
from curation.library.locking import note_change
from curation.library.models import Article, Collection, Item

Outcome = Literal["created", "updated", "unchanged"]

TEXT = ("title", "abstract")
READ_BY_MODELS = (*TEXT, "keywords", "publication_types")
DESCRIPTIVE = ("pmid", "doi", "journal", "year", "authors")


def derive_fields(article: Article) -> Article:
    set_keys(article)
    article.sentences = [
        [field, *span] for field in TEXT for span in sentence_offsets(getattr(article, field))
    ]
    return article


def store_articles(collection: Collection, incoming: Sequence[Article]) -> list[tuple[Item, Outcome]]:
    """Takes unsaved articles that have been through `derive_fields`. The caller holds `writing`.

    In a compliance collection, the item that comes back is the article's first sentence.
    """
    known = KnownItems(collection, incoming)
    stored: list[tuple[Item, Outcome]] = []
    for article in incoming:
        if item := known.find(article):
            stored.append((item, _update(item, article)))
        else:
            article.collection_id, draw = collection.pk, random_draw(article)
            item = Item(
                collection_id=collection.pk, article=article, draw=draw, audit=draw < collection.audit_share
            )
            stored.append((item, "created"))
        if stored[-1][1] != "unchanged":
            known.add(item)
    _insert(collection, list({id(item): item for item, _ in stored if item.pk is None}.values()))
    if any(outcome != "unchanged" for _, outcome in stored):
        note_change(collection, texts=True)
    return stored


def _insert(collection: Collection, items: list[Item]) -> None:
    if not collection.is_compliance:
        insert([item.article for item in items])
        for item in items:
            item.article = item.article  # Picks up the id that the article now has.
        insert(items)
        return
    for item in items:
        documents.join_group(item.article)
    insert([item.article for item in items])
    by_article = [documents.sentence_items(collection, item.article) for item in items]
    insert([sentence for sentences in by_article for sentence in sentences])
    for item, sentences in zip(items, by_article, strict=True):
        vars(item).update(vars(sentences[0]))


def _update(item: Item, incoming: Article) -> Outcome:
    """A repeat never blanks a field."""
    changed = {
        field
        for field in READ_BY_MODELS + DESCRIPTIVE
        if getattr(incoming, field) and getattr(incoming, field) != getattr(item.article, field)
    }
    if not changed:
        return "unchanged"
    if item.pk and item.field and changed.intersection(TEXT):
        previous, item.article = item.article, copy.copy(item.article)
        item.pk = item.article.pk = None
        documents.replace(previous, item.article)
    article = item.article
    for field in changed:
        setattr(article, field, getattr(incoming, field))
    if changed.intersection(TEXT):
        derive_fields(article)
    else:
        set_keys(article)
    if item.pk:
        article.save()
        if changed.intersection(READ_BY_MODELS) and not item.field:
            item.revision += 1
            item.save(update_fields=["revision"])
    return "updated"
