import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from curation.accounts.models import PasswordLink, Token, User
from curation.web.errors import Refused

LINK_LIFETIME = timedelta(days=7)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def ensure_user(username: str, *, admin: bool = False) -> User:
    """The user of that name, created without a password if new."""
    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        user = User(username=username)
        user.set_unusable_password()
        try:
            user.full_clean()
        except ValidationError as error:
            raise Refused(" ".join(error.messages), field="username") from error
    user.is_superuser |= admin
    user.save()
    return user


def issue_token(user: User) -> str:
    secret = secrets.token_hex(24)
    Token.objects.create(user=user, digest=digest(secret), prefix=secret[:8])
    return secret


def revoke_token(user: User, token_id: int) -> bool:
    return bool(user.tokens.filter(pk=token_id).delete()[0])


def needs_first_admin() -> bool:
    admins = User.objects.filter(is_superuser=True, is_active=True)
    return not admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


@transaction.atomic
def issue_password_link(user: User | None) -> str:
    """The path of a new link, which replaces that user's earlier one."""
    secret = secrets.token_urlsafe(32)
    PasswordLink.objects.filter(user=user).delete()
    PasswordLink.objects.create(user=user, digest=digest(secret), expires_at=timezone.now() + LINK_LIFETIME)
    return reverse("welcome", args=[secret])


def usable_links() -> QuerySet[PasswordLink]:
    links = PasswordLink.objects.filter(expires_at__gt=timezone.now())
    return links if needs_first_admin() else links.exclude(user=None)


@transaction.atomic
def redeem_password_link(link: PasswordLink, *, password: str, username: str = "") -> User:
    # The row count says which of two simultaneous submissions won.
    if not usable_links().filter(pk=link.pk).delete()[0]:
        raise Refused("This link has already been used.")
    user = link.user or ensure_user(username, admin=True)
    user.set_password(password)
    user.save()
    return user
