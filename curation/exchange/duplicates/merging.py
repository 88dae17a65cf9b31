"""Making one article of two."""

from curation.accounts.models import User
from curation.exchange.duplicates.services import refuse_for_documents
from curation.library.identity import KEYS
from curation.library.locking import note_change, writing
from curation.library.models import Alias, Article, Collection, How, Item
from curation.library.serializers import article_fields
from curation.library.storing import FIELDS, overwrite
from curation.review.final_labels import decisions_by_item, settle, standing_decisions
from curation.review.imported import take_back
from curation.review.leases import is_held_by_another
from curation.review.queue import find_item
from curation.web.errors import Conflict, Refused

OF_ANY_EDITION = ("title", "abstract", "authors", "keywords")


def merge(collection: Collection, user: User, *, keep: int, drop: int) -> Item:
    """The kept item takes over the other's decisions, and its article is found under both identities."""
    refuse_for_documents(collection)
    if keep == drop:
        raise Refused("An article cannot be merged with itself.", field="drop")
    with writing(collection) as collection:
        kept, dropped = find_item(collection, keep), find_item(collection, drop)
        if is_held_by_another(dropped, user):
            raise Conflict("Someone is reviewing the article that would go. Try again in a few minutes.")
        _move_decisions(dropped, kept)
        _absorb(dropped.article, kept)
        note_change(collection, texts=True)
        return kept


def _move_decisions(dropped: Item, kept: Item) -> None:
    # The model's promise was about the text that goes, and no model's answer may reach an audit item.
    automatic = standing_decisions().filter(item=dropped, how=How.AUTOMATIC)
    take_back(list(automatic if kept.audit else automatic.filter(job=None)), {dropped.pk: dropped})
    dropped.decisions.update(item=kept)
    # Whoever saw a suggestion for one can no longer decide the other blind.
    for seen in ("helped", "saw_peers"):
        kept.leases.filter(user__in=dropped.leases.filter(**{seen: True}).values("user")).update(
            **{seen: True}
        )
    if Item.State.AWAITING in (kept.state, dropped.state):
        kept.curators = max(kept.curators, dropped.curators)
    dropped.leases.exclude(user__in=kept.leases.values("user")).update(item=kept, skipped_at=None)
    settle([kept], decisions_by_item([kept]))


def _absorb(other: Article, kept: Item) -> None:
    article = kept.article
    # A preprint's identifiers, journal and retraction are not its paper's.
    differ = any(
        (ours := getattr(article, key)) and getattr(other, key) not in (None, ours)
        for key in ("pmid", "doi_key")
    )
    fields = OF_ANY_EDITION if differ else FIELDS
    gaps = {
        field: value for field in fields if (value := getattr(other, field)) and not getattr(article, field)
    }
    _remember(other, article, record=article_fields(other))
    other.aliases.update(article=article)
    other.arrivals.update(article=article, is_new=False, gave=[], before={})
    other.delete()
    if gaps:
        _remember(article, article)
        article.text_changed |= "abstract" in gaps
        overwrite(kept, gaps)


def _remember(known_as: Article, article: Article, record: object = None) -> None:
    keys = {name: getattr(known_as, name) for name in (*KEYS, "local_id", "title")}
    Alias.objects.create(collection_id=article.collection_id, article=article, record=record, **keys)
