"""Giving and ending access: users, passwords, one-time links and API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from curation.accounts.models import Identity, PasswordLink, Token, User
from curation.web.errors import Conflict, Refused

LINK_LIFETIME = timedelta(days=7)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def note_access_change(user_id: int) -> None:
    """Record that a way in, or a role, was given or ended, so that restoring a backup does not undo it."""
    User.objects.filter(pk=user_id).update(access_changed_at=timezone.now())


def create_user(username: str) -> User:
    """Create a user who has no way in yet."""
    user = User(username=username)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise Refused(" ".join(error.messages), field="username") from error
    user.save()
    return user


@transaction.atomic
def ensure_user(username: str, *, admin: bool = False) -> User:
    """Return the user of that name, created without a password if new."""
    user = User.objects.filter(username__iexact=username).first() or create_user(username)
    _refuse_if_deactivated(user)
    if admin and not user.is_admin:
        user.is_superuser = True
        user.access_changed_at = timezone.now()
    user.save()
    return user


@transaction.atomic
def invite(username: str, *, admin: bool = False) -> tuple[User, str]:
    """Create a user, and return them with the path of the link that sets their password."""
    if existing := User.objects.filter(username__iexact=username).first():
        raise Refused(f"“{existing.username}” is taken. Open them in the list instead.", field="username")
    user = ensure_user(username, admin=admin)
    return user, issue_password_link(user)


@transaction.atomic
def reset_password(user: User, *, keep_tokens: bool = False) -> str:
    """End the password, the identity and the API tokens at once, and return the path of a new link."""
    refuse_if_last_admin(user)
    _refuse_if_deactivated(user)
    forget_password(user)
    Identity.objects.filter(user=user).delete()  # Whoever had the password may have connected their own.
    if not keep_tokens:
        _end_tokens(user)
    return issue_password_link(user)


@transaction.atomic
def set_admin(user: User, admin: bool) -> None:
    if not admin:
        refuse_if_last_admin(user)
        user.feed_keys.filter(member=None).delete()  # Those that rested on being an admin.
    User.objects.filter(pk=user.pk).update(is_superuser=admin)
    note_access_change(user.pk)


@transaction.atomic
def shut_out(user: User) -> None:
    """Deactivate a user, and end every way in for good: reactivating revives none of them.

    Their identity stays until then, so that they do not come back as a newcomer.
    """
    refuse_if_last_admin(user)
    User.objects.filter(pk=user.pk).update(is_active=False)
    forget_password(user)
    _end_tokens(user)
    PasswordLink.objects.filter(user=user).delete()
    note_access_change(user.pk)


@transaction.atomic
def reactivate(user: User) -> str:
    """Make a user active again, and return the path of a link that sets their password."""
    if not User.objects.filter(pk=user.pk, is_active=False).update(is_active=True):
        raise Conflict(f"{user.username} is active already.")
    Identity.objects.filter(user=user).delete()
    return issue_password_link(user)


def forget_password(user: User) -> None:
    """Make the password unusable. That ends their sessions too, since each is tied to its hash."""
    user.set_unusable_password()
    user.save(update_fields=["password"])


def _end_tokens(user: User) -> None:
    """Revoke their API tokens, and the keys of their feeds."""
    user.tokens.all().delete()
    user.feed_keys.all().delete()


def _refuse_if_deactivated(user: User) -> None:
    if not user.is_active:
        message = f"{user.username} is deactivated. An admin reactivates people on the People page."
        raise Conflict(message, field="username")


def refuse_if_last_admin(leaving: User) -> None:
    # The locks stop two admins from removing each other at the same moment.
    if list(_admins_who_can_sign_in().select_for_update(no_key=True).order_by("pk")) == [leaving]:
        raise Conflict(f"{leaving.username} is the only admin who can sign in. Make another one first.")


def _admins_who_can_sign_in() -> QuerySet[User]:
    return User.objects.filter(has_way_in(), is_superuser=True, is_active=True)


def has_way_in() -> Q:
    """Return the condition that a user has a password or an identity that the present settings accept."""
    has_password = ~Q(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    if not settings.SIGN_ON:
        return has_password
    has_identity = Q(pk__in=identities().exclude(user=None).values("user"))
    return has_password | has_identity if settings.PASSWORDS else has_identity


def identities() -> QuerySet[Identity]:
    """Return the identities at the present provider. Those of an earlier one let nobody in."""
    if not settings.SIGN_ON:
        return Identity.objects.none()
    return Identity.objects.filter(issuer=settings.SIGN_ON.issuer)


@transaction.atomic
def issue_token(user: User) -> str:
    secret = secrets.token_hex(24)
    Token.objects.create(user=user, digest=digest(secret), prefix=secret[:8])
    note_access_change(user.pk)
    return secret


@transaction.atomic
def revoke_token(user: User, token_id: int) -> bool:
    note_access_change(user.pk)
    return bool(user.tokens.filter(pk=token_id).delete()[0])


def needs_first_admin() -> bool:
    return not _admins_who_can_sign_in().exists()


@transaction.atomic
def issue_password_link(user: User | None, *, ends_tokens: bool = False, from_command: bool = False) -> str:
    """Return the path of a new link, which replaces that user's earlier one.

    `ends_tokens` revokes their API tokens if the link is a reset, which one for a first way in is not.
    """
    if user:
        note_access_change(user.pk)
        if ends_tokens and (user.has_usable_password() or Identity.objects.filter(user=user).exists()):
            _end_tokens(user)
    secret = secrets.token_urlsafe(32)
    PasswordLink.objects.filter(user=user).delete()
    PasswordLink.objects.create(
        user=user, digest=digest(secret), expires_at=timezone.now() + LINK_LIFETIME, from_command=from_command
    )
    return reverse("welcome", args=[secret])


def usable_links() -> QuerySet[PasswordLink]:
    links = PasswordLink.objects.filter(expires_at__gt=timezone.now())
    return links if needs_first_admin() else links.exclude(user=None)


@transaction.atomic
def spend_link(link_digest: str, *, username: str = "") -> User:
    """Use a link up, and return its user. The first admin's link makes one of that name."""
    link = usable_links().filter(digest=link_digest).first()
    # The row count says which of two simultaneous submissions won.
    if link is None or not usable_links().filter(pk=link.pk).delete()[0]:
        raise Refused("This link has been used or has expired.")
    user = link.user or ensure_user(username, admin=True)
    note_access_change(user.pk)
    return user


@transaction.atomic
def redeem_password_link(link: PasswordLink, *, password: str, username: str = "") -> User:
    user = spend_link(link.digest, username=username)
    if user.has_usable_password():  # It is a reset, as in `reset_password`.
        Identity.objects.filter(user=user).delete()
    set_password(user, password)
    return user


@transaction.atomic
def set_password(user: User, password: str) -> None:
    user.set_password(password)
    user.save(update_fields=["password"])
    note_access_change(user.pk)
    void_links(user)


def void_links(user: User) -> None:
    """Delete the links that are no longer needed, now that this user has a way in."""
    PasswordLink.objects.filter(user=user).delete()
    if user.is_admin:
        PasswordLink.objects.filter(user=None).delete()
