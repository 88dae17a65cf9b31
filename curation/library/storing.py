"""Adding articles to a collection, or bringing them up to date."""

import copy
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any, Literal, NamedTuple

from curation.library import documents
from curation.library.bulk import insert, new_row
from curation.library.conclusions import IDENTIFIERS, reporting_conclusions
from curation.library.identity.comparing import is_placeholder
from curation.library.identity.matching import KnownItems, Match, differ, random_draw, set_keys
from curation.library.identity.mojibake import garbles
from curation.library.locking import note_change, requires_writing
from curation.library.models import Article, Collection, Item
from curation.library.signals import document_stored

Outcome = Literal["created", "updated", "unchanged"]

TEXT = ("title", "abstract")
READ_BY_MODELS = (*TEXT, "keywords", "publication_types")
FIELDS = (*READ_BY_MODELS, "pmid", "doi", "journal", "year", "authors", "retracted", "deleted")
OF_ANY_EDITION = (*TEXT, "authors", "keywords")


class Stored(NamedTuple):
    item: Item  # In a compliance collection, the article's first sentence.
    outcome: Outcome
    is_new: bool  # A new article, or a new version of one.
    gave: list[str]  # The fields that a repeat had values for.
    before: dict[str, Any]  # The values that it overwrote.
    copy_id: int | None = None  # If it repeats an article that was merged into this one.
    pmid_of: Item | None = None  # Another work that has the record's PMID, so that it was stored without.


@requires_writing
def store_articles(
    collection: Collection,
    known: KnownItems,
    incoming: Sequence[Article],
    admit: Callable[[int, Match, Item | None], bool],
) -> list[Stored | None]:
    """Add unsaved articles that have been through `set_keys`, or update those that they repeat.

    Before anything changes, `admit` is given each one's position, its match, and any other work with its
    PMID. One that it turns down gives None, and so does one without text that no article matches.
    """
    results = [
        _store(collection, known, article, partial(admit, row)) for row, article in enumerate(incoming)
    ]
    changed = [stored.item for stored in results if stored and stored.outcome != "unchanged"]
    _insert(collection, list({id(item): item for item in changed if item.pk is None}.values()))
    if changed:
        note_change(collection, texts=True)
    return results


def _store(
    collection: Collection, known: KnownItems, article: Article, admit: Callable[[Match, Item | None], bool]
) -> Stored | None:
    pmid_of = known.other_work_with_pmid(article)
    if pmid_of:
        article.pmid = None
    found = known.find(article)
    if not (found or article.title or article.abstract):
        return None
    match = found or Match(_new_item(collection, article))
    if not admit(match, pmid_of):
        return None
    stored = _update(match, article) if found else Stored(match.item, "created", True, [], {})
    if stored.outcome != "unchanged":
        known.add(match.item)
    return stored._replace(pmid_of=pmid_of) if pmid_of and pmid_of is not match.item else stored


def _new_item(collection: Collection, article: Article) -> Item:
    article.collection_id = collection.pk
    draw = random_draw(article)
    item = new_row(Item, collection_id=collection.pk, draw=draw, audit=draw < collection.audit_share)
    item.article = article
    return item


def _insert(collection: Collection, items: list[Item]) -> None:
    articles = [item.article for item in items]
    if not collection.by_sentence:
        insert(articles)
        for item, article in zip(items, articles, strict=True):
            item.article_id = article.id
        insert(items)
        return
    for article in articles:
        documents.join_group(article)
    insert(articles)
    by_article = [documents.sentence_items(collection, article) for article in articles]
    insert([sentence for sentences in by_article for sentence in sentences])
    for article in articles:
        if article.previous_id:
            document_stored.send(Article, article=article, is_new=True)
    for item, sentences in zip(items, by_article, strict=True):
        vars(item).update(vars(sentences[0]))  # The caller's item becomes the first sentence.


def _update(match: Match, incoming: Article) -> Stored:
    """Update the article from a record that repeats it, but never blank or garble a field.

    A repeat of an article that was merged away only fills gaps.
    """
    item = match.item
    gave = [field for field in FIELDS if getattr(incoming, field)]
    before = {
        field: old
        for field in (gave if match.copy_id is None else gaps(item.article, incoming))
        if (old := getattr(item.article, field)) != getattr(incoming, field)
    }
    for field in [field for field, old in before.items() if _spoils(field, getattr(incoming, field), old)]:
        gave.remove(field)
        del before[field]
    if not before:
        return Stored(item, "unchanged", False, gave, before, match.copy_id)
    text_changes = bool(item.pk) and not before.keys().isdisjoint(TEXT)
    if is_version := text_changes and bool(item.field):
        previous = item.article
        item.article = copy.copy(previous)
        item.pk = item.article.pk = None
        documents.replace(previous, item.article)
    item.article.text_changed |= text_changes
    overwrite(item, {field: getattr(incoming, field) for field in before})
    return Stored(item, "updated", is_version, gave, before, match.copy_id)


def _spoils(field: str, new: Any, old: Any) -> bool:
    """Whether the new value is the old one garbled, or a placeholder for it."""
    if field in TEXT and old and is_placeholder(new):
        return True
    if isinstance(new, list):
        return garbles("; ".join(new), "; ".join(old))
    return isinstance(new, str) and garbles(new, old or "")


def gaps(article: Article, other: Article) -> dict[str, Any]:
    """Returns another copy's values for the article's empty fields."""
    # A preprint's identifiers, journal and retraction are not its paper's.
    is_other_edition = any(differ(article, other, key) for key in ("pmid", "doi_key"))
    fields = OF_ANY_EDITION if is_other_edition else FIELDS
    return {
        field: value for field in fields if (value := getattr(other, field)) and not getattr(article, field)
    }


def blank(field: str) -> Any:
    return getattr(Article(), field)


def text_of(article: Article, instead: Mapping[str, Any] | None = None) -> dict[str, str]:
    """Returns the title and abstract, or the values given for them."""
    return {field: (instead or {}).get(field, getattr(article, field)) for field in TEXT}


def overwrite(item: Item, values: dict[str, Any]) -> None:
    """Sets fields of the item's article. If the models read any of them, the item is scored again."""
    article = item.article
    values = {field: value for field, value in values.items() if value != getattr(article, field)}
    for field, value in values.items():
        setattr(article, field, value)
    set_keys(article)
    if not values.keys().isdisjoint(TEXT):
        vars(article).pop("sentences", None)
    if item.pk:
        is_identified_anew = not values.keys().isdisjoint(IDENTIFIERS)
        with reporting_conclusions(article=article.pk) if is_identified_anew else nullcontext():
            article.save()
        if not (values.keys().isdisjoint(READ_BY_MODELS) or item.field):
            item.revision += 1
            item.save(update_fields=["revision"])
