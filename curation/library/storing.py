"""Adding articles to a collection, or bringing them up to date."""

from collections.abc import Sequence
from typing import Literal

from classifiers.sentences import sentence_offsets
from curation.library.bulk import insert
from curation.library.identity import KnownItems, random_draw, set_keys
from curation.library.locking import note_change
from curation.library.models import Article, Collection, Item

Outcome = Literal["created", "updated", "unchanged"]

READ_BY_MODELS = ("title", "abstract", "keywords", "publication_types")
DESCRIPTIVE = ("pmid", "doi", "journal", "year", "authors")


def derive_fields(article: Article) -> Article:
    set_keys(article)
    article.sentences = [
        [field, *span]
        for field in ("title", "abstract")
        for span in sentence_offsets(getattr(article, field))
    ]
    return article


def store_articles(collection: Collection, incoming: Sequence[Article]) -> list[tuple[Item, Outcome]]:
    """Takes unsaved articles that have been through `derive_fields`. The caller holds `writing`."""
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
    new_items = [item for item, outcome in stored if outcome == "created"]
    insert([item.article for item in new_items])
    for item in new_items:
        item.article = item.article  # Picks up the id that the article now has.
    insert(new_items)
    if any(outcome != "unchanged" for _, outcome in stored):
        note_change(collection, texts=True)
    return stored


def _update(item: Item, incoming: Article) -> Outcome:
    """A repeat never blanks a field."""
    article = item.article
    changed = [
        field
        for field in READ_BY_MODELS + DESCRIPTIVE
        if getattr(incoming, field) and getattr(incoming, field) != getattr(article, field)
    ]
    if not changed:
        return "unchanged"
    for field in changed:
        setattr(article, field, getattr(incoming, field))
    derive_fields(article)
    if item.pk:
        article.save()
        if set(changed) & set(READ_BY_MODELS):
            item.revision += 1
            item.save(update_fields=["revision"])
    return "updated"
