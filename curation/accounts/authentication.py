"""Identifying the user behind a request."""

from typing import cast

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from curation.accounts.models import User
from curation.accounts.services import digest
from curation.database.prepared import Prepared

HOLDER = Prepared(lambda key_digest: User.objects.filter(tokens__digest=key_digest, is_active=True))


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        holders = HOLDER.objects(digest(key))
        if not holders:
            raise AuthenticationFailed("This token is unknown or has been revoked.")
        return holders[0], None


def signed_in(request: HttpRequest) -> User:
    """Return the user, in a view that anonymous requests never reach."""
    return cast(User, request.user)


def require_admin(request: HttpRequest) -> User:
    user = signed_in(request)
    if not user.is_admin:
        raise PermissionDenied("Only an admin may do this.")
    return user
