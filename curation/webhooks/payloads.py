"""The bodies of messages.

Items and sign-offs are read afresh for each attempt. So a late message never undoes a newer one, and holds no
answer that has been sealed again, nor anything that has been purged.
"""

from typing import Any

import msgspec
from django.db.models import F

from curation.compliance.document_review import DocumentReview
from curation.library.conclusions import CONCLUDED_STATES, IDENTIFIERS
from curation.library.models import Collection, Item
from curation.webhooks.models import Delivery, Event

REMOVED = "removed"  # In place of an item's state.


def body_of(delivery: Delivery) -> bytes | None:
    """Return the message as JSON, or None if it has nothing left to say."""
    collection = delivery.webhook.collection
    data = _data(collection, delivery.event, delivery.subject)
    if data is None:
        return None
    data = {"collection": collection.slug} | data
    return msgspec.json.encode({"type": delivery.event, "timestamp": delivery.created_at, "data": data})


def _data(collection: Collection, event: str, subject: dict[str, Any]) -> dict[str, Any] | None:
    match event:
        case Event.ITEM_DECIDED:
            items = _decided(collection, subject["items"])
        case Event.ITEM_REOPENED:
            items = _reopened(collection, subject["items"])
        case Event.DOCUMENT_SIGNED:
            return _sign_off(collection, subject["document"], subject["sign_off"])
        case _:
            return subject
    return {"items": items} if items else None


def _decided(collection: Collection, ids: list[int]) -> list[dict[str, Any]]:
    rows = _rows(collection, ids, "labels", "decided_by", "reason")
    names = collection.label_snapshot().names
    return [
        row
        | {
            "labels": [names[label] for label in row["labels"]],
            "label_ids": row["labels"],
            "decided_by": row["decided_by"] or None,
        }
        for row in rows
        if row["state"] in CONCLUDED_STATES
    ]


def _reopened(collection: Collection, ids: list[int]) -> list[dict[str, Any]]:
    found = {row["id"]: row for row in _rows(collection, ids)}
    rows = [found.get(pk, {"id": pk, "state": REMOVED}) for pk in sorted(ids)]
    return [row for row in rows if row["state"] not in CONCLUDED_STATES]


def _rows(collection: Collection, ids: list[int], *columns: str) -> list[dict[str, Any]]:
    joined = {name: F(f"article__{name}") for name in IDENTIFIERS}
    if collection.by_sentence:
        joined["document"] = F("article")
    return list(Item.objects.filter(pk__in=ids).order_by("pk").values("id", "state", *columns, **joined))


def _sign_off(collection: Collection, document_id: int, sign_off_id: int) -> dict[str, Any] | None:
    if not collection.articles.filter(pk=document_id).exists():
        return None
    review = DocumentReview(collection, document_id)
    (sign_off,) = (each for each in review.sign_offs if each.pk == sign_off_id)
    return {
        "document": document_id,
        "version": review.article.version,
        "superseded": review.article.superseded,
        "sha256": sign_off.sha256,
        "outcome": sign_off.outcome.value,
        "discipline": sign_off.discipline or None,
        "lapsed": bool(sign_off.lapse),
        "status": review.approval.status,
    }
