"""Keeping the models' opinion from someone whose answer is to be blind."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.utils import timezone

from curation.accounts.models import User
from curation.library.access import has_role
from curation.library.identity import hashed
from curation.library.models import Collection, Item, Role
from curation.library.selectors import items_of
from curation.web.errors import Conflict

TELLING_WORDS = 5  # A shorter title or sentence could be anyone's.


def is_blind(item: Item, user: User) -> bool:
    """Whether their decision on it would be logged as blind."""
    return item.audit or item.leases.filter(user=user, helped=False).exists()


def refuse_audit_text(collection: Collection, user: User, records: Sequence[Mapping[str, Any]]) -> None:
    """Scoring pasted text must be no way round an audit. A manager's script may still score any article."""
    in_hand = collection.items.filter(held_by=user, held_until__gt=timezone.now())
    blind = in_hand.filter(audit=True, state__in=Item.SEALED)
    texts = (
        blind.values_list("text")
        if collection.is_compliance
        else blind.values_list("article__title", "article__abstract")
    )
    held = {_words(text) for fields in texts for text in fields if len(text.split()) >= TELLING_WORDS}
    asked = {_words(value) for record in records for value in record.values() if isinstance(value, str)}
    if held & asked:
        raise Conflict("This is the text of the audit item that you are reviewing. Decide that first.")
    if not has_role(user, collection, Role.MANAGER) and _has_audit_text(collection, records):
        raise Conflict("This is the text of an audit item, whose scores stay hidden until it is decided.")


def _has_audit_text(collection: Collection, records: Sequence[Mapping[str, Any]]) -> bool:
    audits = items_of(collection, audit=True).filter(state__in=Item.SEALED)
    if collection.is_compliance:  # A draft may well share its small print with an audit document.
        telling = {record["text"] for record in records if len(record["text"].split()) >= TELLING_WORDS}
        return audits.filter(text__in=telling).values("text").distinct().count() > len(telling) / 2
    keys = [hashed(record.get("title", ""), record.get("abstract", "")) for record in records]
    return audits.filter(article__in=collection.articles.filter(text_key__in=keys)).exists()


def _words(text: str) -> str:
    return " ".join(text.casefold().split())
