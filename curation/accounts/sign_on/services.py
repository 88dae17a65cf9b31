"""Giving and ending access by single sign-on. A person is matched by issuer and subject, and by nothing else.

A newcomer is only an `Identity` with no user. So they have no session, no token and no username until an
admin admits them.
"""

from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import TypedDict

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from curation.accounts import services as accounts
from curation.accounts.models import Identity, User
from curation.accounts.sign_on.configuration import Provider
from curation.web.errors import Conflict, Refused

WAITS_FOR = timedelta(days=30)
GONE = "They are no longer waiting."


@dataclass(frozen=True)
class Claims:
    """What the provider says of a person."""

    issuer: str
    subject: str
    name: str = ""
    email: str = ""
    email_verified: bool = False


class Purpose(TypedDict, total=False):
    """Why a browser goes to the provider. With no `user` and no `link`, it is to sign in."""

    next: str
    user: int  # The signed-in person who is connecting.
    link: str  # The digest of the one-time link that is being used.
    username: str  # For the first admin's link.


def current_provider() -> Provider:
    """Return the provider, in code that is reached only if one is set."""
    assert settings.SIGN_ON
    return settings.SIGN_ON


@transaction.atomic
def recognise(claims: Claims) -> Identity:
    """Return the identity that the provider has vouched for. An unknown one starts to wait."""
    Identity.objects.filter(user=None, seen_at__lt=timezone.now() - WAITS_FOR).delete()
    identity, _ = Identity.objects.update_or_create(
        issuer=claims.issuer, subject=claims.subject, defaults=asdict(claims) | {"seen_at": timezone.now()}
    )
    if identity.user and not identity.user.is_active:
        raise Refused("Your account has been deactivated. Only an admin can reactivate it.")
    return identity


def newcomers() -> QuerySet[Identity]:
    return accounts.identities().filter(user=None, seen_at__gte=timezone.now() - WAITS_FOR)


@transaction.atomic
def admit(newcomer_id: int, username: str) -> User:
    """Make a new account for a newcomer. It is on no team, and is no admin's."""
    if existing := User.objects.filter(username__iexact=username).first():
        advice = "If that is the same person, give them a new link from their own page instead."
        raise Refused(f"“{existing.username}” is taken. {advice}", field="username")
    user = accounts.create_user(username)
    if not newcomers().filter(pk=newcomer_id).update(user=user):  # Another admin may have been quicker.
        raise Conflict(GONE)
    accounts.note_access_change(user.pk)
    return user


def dismiss(newcomer_id: int) -> None:
    if not newcomers().filter(pk=newcomer_id).delete()[0]:
        raise Conflict(GONE)


@transaction.atomic
def connect(user: User, claims: Claims) -> Identity:
    """Let a person sign in with this identity, in place of any earlier one."""
    identity = recognise(claims)  # That locks its row, so two people cannot both take it.
    if identity.user_id not in (None, user.pk):
        raise Conflict("That identity is connected to another account. An admin can disconnect it there.")
    if Identity.objects.filter(user=user).exclude(pk=identity.pk).delete()[0]:
        _end_sessions(user)
    identity.user = user
    identity.save(update_fields=["user"])
    accounts.note_access_change(user.pk)
    accounts.void_links(user)
    return identity


@transaction.atomic
def connect_by_link(link_digest: str, claims: Claims, *, username: str = "") -> User:
    """Use a one-time link to connect an identity. As a link is a reset, any old password ends."""
    user = accounts.spend_link(link_digest, username=username)
    accounts.forget_password(user)
    connect(user, claims)
    return user


@transaction.atomic
def disconnect(user: User) -> None:
    """End a person's single sign-on, and their sessions. Their password and tokens stay."""
    if not user.is_active:
        raise Conflict(f"{user.username} is deactivated, and their identity is kept so that they stay out.")
    if not (settings.PASSWORDS and user.has_usable_password()):
        accounts.refuse_if_last_admin(user)
    Identity.objects.filter(user=user).delete()
    _end_sessions(user)
    accounts.note_access_change(user.pk)


def _end_sessions(user: User) -> None:
    User.objects.filter(pk=user.pk).update(session_generation=F("session_generation") + 1)
    user.refresh_from_db(fields=["session_generation"])
