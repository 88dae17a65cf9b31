"""Identifying the user behind a request."""

from typing import cast

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from curation.accounts.models import User
from curation.accounts.services import digest

# Plain SQL, because Django takes longer to build a query than the database takes to run it.
HOLDER = """SELECT * FROM accounts_user
    WHERE is_active AND id = (SELECT user_id FROM accounts_token WHERE digest = %s)"""


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        holders = list(User.objects.raw(HOLDER, [digest(key)]))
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
