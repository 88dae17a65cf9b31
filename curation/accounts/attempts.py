"""A limit on wrong passwords, shared by all web processes through the database.

A browser in which someone has signed in carries a cookie that says so, and is counted apart from all
others. So strangers can slow down guessing at a name, but cannot shut its owner out of their own browser.
"""

import ipaddress
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from curation.accounts.models import PasswordAttempt, User
from curation.web.errors import Refused

MINUTES = 15
FOR_A_NAME_FROM_ONE_SOURCE = 10
FOR_A_NAME = 50
FROM_AN_ADDRESS = 100
KNOWN_FOR = timedelta(days=365)


class TooManyAttempts(Refused):
    status = 429


@contextmanager
def attempt(request: HttpRequest, username: str) -> Iterator[None]:
    """Count one try at a password, or refuse it if there have been too many.

    The body checks the password, and raises if it is wrong.
    """
    name = _hashed(username)
    browser = request.get_signed_cookie(_cookie(name), default="", salt=_salt(username), max_age=KNOWN_FOR)
    this = PasswordAttempt(name=name, source=browser or client_address(request), known=bool(browser))
    since = timezone.now() - timedelta(minutes=MINUTES)
    recent = PasswordAttempt.objects.filter(made_at__gt=since)
    if not _is_over_limit(this, recent):  # A read first, so that a flood never takes SQLite's write lock.
        PasswordAttempt.objects.filter(made_at__lte=since).delete()
        this.save()  # Before the slow check, so that simultaneous tries count against each other.
        if not _is_over_limit(this, recent.exclude(pk=this.pk)):
            yield
            recent.filter(name=name, source=this.source).delete()
            return
        this.delete()
    raise TooManyAttempts(
        f"Too many wrong passwords. Try again in {MINUTES} minutes, or ask an admin to reset your password."
    )


def remember_browser(response: HttpResponse, username: str) -> HttpResponse:
    """Set the cookie that has this browser's tries counted apart from strangers'."""
    name = _hashed(username)
    response.set_signed_cookie(
        _cookie(name),
        secrets.token_hex(16),
        salt=_salt(username),
        max_age=KNOWN_FOR,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )
    return response


def _is_over_limit(this: PasswordAttempt, others: QuerySet[PasswordAttempt]) -> bool:
    if others.filter(name=this.name, source=this.source).count() >= FOR_A_NAME_FROM_ONE_SOURCE:
        return True
    strangers = others.filter(known=False)
    return not this.known and (
        strangers.filter(name=this.name).count() >= FOR_A_NAME
        or (bool(this.source) and strangers.filter(source=this.source).count() >= FROM_AN_ADDRESS)
    )


def client_address(request: HttpRequest) -> str:
    """Return the client's address as the proxy saw it.

    It is blank without a proxy: the peer is then this machine, which everyone shares.
    """
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.PUBLIC_URL else ""
    try:
        address = ipaddress.ip_address(forwarded.rpartition(",")[2].strip())
    except ValueError:
        return ""
    if isinstance(address, ipaddress.IPv6Address):  # One customer has a whole /64.
        return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
    return str(address)


def _hashed(username: str) -> str:
    return salted_hmac(__name__, username.casefold(), algorithm="sha256").hexdigest()


def _salt(username: str) -> str:
    """Tie a cookie to the present password.

    Or whoever once knew a password could collect cookies, each with its own tries at the next one.
    """
    return f"{username}:{User.objects.filter(username=username).values_list('password', flat=True).first()}"


def _cookie(name: str) -> str:
    return f"litcurate_known_{name[:8]}"
