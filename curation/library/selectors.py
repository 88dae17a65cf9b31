"""Reading items."""

from collections.abc import Iterator

from django.db.models import Count, QuerySet

from classifiers.data import Document, Floats
from curation.library.models import Collection, Item


def items_of(collection: Collection, *, audit: bool) -> QuerySet[Item]:
    # Django writes `audit=False` as `NOT audit`, which SQLite cannot look up in an index.
    return Item.objects.filter(collection=collection, audit__in=[audit])


def open_items(collection: Collection, *, audit: bool) -> QuerySet[Item]:
    return items_of(collection, audit=audit).filter(state=Item.State.OPEN)


def state_counts(collection: Collection) -> dict[str, int]:
    counts = dict(collection.items.values_list("state").annotate(Count("state")))
    return {"total": sum(counts.values())} | {state: counts.get(state, 0) for state in Item.State.values}


def in_chunks(items: QuerySet[Item], size: int) -> Iterator[list[Item]]:
    """In order of id, with no cursor left open between chunks."""
    last = 0
    while chunk := list(items.filter(pk__gt=last).order_by("pk")[:size]):
        last = chunk[-1].pk
        yield chunk


def as_document(item: Item, embedding: Floats | None = None) -> Document:
    article = item.article
    return Document(
        key=str(item.pk),
        title=article.title,
        abstract=article.abstract,
        keywords=tuple(article.keywords),
        publication_types=tuple(article.publication_types),
        embedding=embedding,
    )
