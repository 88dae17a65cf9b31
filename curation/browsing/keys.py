"""Issuing, revoking and recognising the keys of feeds."""

import secrets
from collections.abc import Mapping
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from curation.accounts.models import User
from curation.accounts.services import digest, note_access_change
from curation.browsing.audience import Audience
from curation.browsing.models import FeedKey
from curation.browsing.selection import Selection, selected_items
from curation.library.locking import writing
from curation.library.models import Collection
from curation.web.errors import Refused

MOST_KEYS = 50  # For each person in each collection.
PREFIX = "feed_"  # By which `curation.logs` knows one.


def issue_key(collection: Collection, user: User, params: Mapping[str, Any]) -> str:
    """Return a new key to the feed that the parameters describe."""
    selected_items(Audience(collection), Selection.read(collection, params))  # It refuses a faulty search.
    secret = PREFIX + secrets.token_hex(24)
    with writing(collection):
        if collection.feed_keys.filter(user=user).count() >= MOST_KEYS:
            raise Refused(f"You can have {MOST_KEYS} feeds of one collection. Revoke one first.")
        collection.feed_keys.create(
            user=user,
            member=collection.members.filter(user=user).first(),
            digest=digest(secret),
            filters=Selection.read(collection, params).params(),  # Afresh, since a label may be renamed.
        )
        note_access_change(user.pk)
    return secret


def revoke_key(collection: Collection, user: User, key_id: int) -> None:
    with writing(collection):
        collection.feed_keys.filter(user=user, pk=key_id).delete()
        note_access_change(user.pk)


class FeedKeyAuthentication(BaseAuthentication):
    """Only the feed uses this, so a key opens nothing else."""

    def authenticate(self, request: Request) -> tuple[User, FeedKey] | None:
        if (secret := request.query_params.get("key")) is None:
            return None
        keys = FeedKey.objects.select_related("user").filter(
            collection__slug=request.parser_context["kwargs"]["slug"], user__is_active=True
        )
        if (key := keys.filter(digest=digest(secret)).first()) is None:
            raise AuthenticationFailed("This key is unknown or has been revoked.")
        return key.user, key

    def authenticate_header(self, request: Request) -> str:
        return "Token"


class FeedKeyScheme(OpenApiAuthenticationExtension):
    target_class = FeedKeyAuthentication
    name = "feedKey"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "query", "name": "key"}
