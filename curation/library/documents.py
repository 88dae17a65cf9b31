"""The articles of a compliance collection: their sentences as items, and their versions."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

from curation.accounts.models import User
from curation.library.bulk import insert
from curation.library.conclusions import reporting_conclusions
from curation.library.identity.matching import hashed, random_draw, set_keys, split_key
from curation.library.locking import end_holds, note_change, requires_writing
from curation.library.models import Article, Collection, Item, Upload
from curation.web.errors import Conflict

PART_BYTES = 128 * 1024


@requires_writing
def store_document(
    collection: Collection,
    user: User,
    article: Article,
    upload: Upload,
    previous: Article | None = None,
) -> tuple[Article, bool]:
    """Store the document, unless it is here already. Return the stored article, and whether it is new."""
    same = collection.articles.filter(upload__sha256=upload.sha256, superseded=False)
    if previous:
        same = same.filter(pk=previous.pk)
    if existing := same.first():
        return existing, False
    article.collection = collection
    article.group = group_of_text(article.abstract)
    if previous:
        article.pmid = previous.pmid
        article.doi = previous.doi
    set_keys(article)
    if previous:
        replace(previous, article)
    is_first = _is_first(collection, article)
    insert([article])
    upload.article = article
    upload.created_by = user
    upload.save()
    insert(sentence_items(collection, article, never_audit=is_first))
    note_change(collection, texts=True)
    return article, True


def _is_first(collection: Collection, article: Article) -> bool:
    """Tell whether it is the collection's first document, or that one's words saved again."""
    first = Upload.objects.filter(article__collection=collection).order_by("pk")
    return first.values_list("article__group", flat=True).first() in (None, article.group)


@requires_writing
def keep_original(upload: Upload, path: Path, name: str) -> None:
    """Stores the file, unless that has been done."""
    if upload.file_name:
        return
    with path.open("rb") as file:
        while data := file.read(PART_BYTES):
            upload.parts.create(data=data)
    upload.file_name = name
    upload.save(update_fields=["file_name"])


def original_of(upload: Upload) -> Iterator[bytes]:
    return map(bytes, upload.parts.order_by("pk").values_list("data", flat=True).iterator(chunk_size=8))


def group_of_text(text: str) -> str:
    """Name a document's group by its words, since saving a file again changes its bytes."""
    return sha256(" ".join(text.split()).encode()).hexdigest()


def replace(previous: Article, article: Article) -> None:
    """Makes an unsaved article the next version. The previous one keeps its verdicts, and takes no more."""
    refuse_if_superseded(previous)
    article.previous = previous
    article.version = previous.version + 1
    article.group = previous.group
    # From now on, a repeated record finds the new version.
    forgotten = {"pmid": None, "doi_key": None, "local_key": None, "text_key": hashed(str(previous.pk))}
    Article.objects.filter(pk=previous.pk).update(superseded=True, **forgotten)
    end_holds(previous.items.all())
    previous.items.filter(state=Item.State.DISPUTED).update(curators=1)  # All have answered.
    previous.items.exclude(state=Item.State.DECIDED).update(state=Item.State.SUPERSEDED)


def withdraw_version(article: Article, pmid: str | None) -> Article:
    """Deletes the newest version. Returns the one before it, which takes verdicts again under this PMID."""
    previous = Article.objects.get(replacement=article)
    with reporting_conclusions(article=article.pk):
        article.delete()
    previous.superseded = False
    previous.pmid = pmid
    set_keys(previous)
    previous.save()
    previous.items.filter(state=Item.State.SUPERSEDED).update(state=Item.State.OPEN)
    return previous


def refuse_if_superseded(article: Article) -> None:
    if article.superseded:
        raise Conflict(f"Version {article.version} of this document has been replaced. Open the newest one.")


def join_group(article: Article) -> None:
    """Fixes an article's side of every split, whatever becomes of its text and identifiers."""
    article.group = split_key(article)


def sentence_items(collection: Collection, article: Article, *, never_audit: bool = False) -> Sequence[Item]:
    draw = random_draw(article)
    audit = draw < collection.audit_share and not never_audit
    if article.previous_id:  # The share may have changed since the first version.
        audit = (
            Item.objects.filter(article=article.previous_id).values_list("audit", flat=True).first() or False
        )
    if not audit:
        # Groups are audited whole, but serving one whole would make random picks all alike.
        draw = random_draw(Article(text_key=article.text_key))
    return [
        Item(
            collection_id=collection.pk,
            article=article,
            field=field,
            start=start,
            end=end,
            text=getattr(article, field)[start:end],
            draw=draw,
            audit=audit,
        )
        for field, start, end in article.sentences
    ]
