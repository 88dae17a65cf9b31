"""Addresses that are used from outside the page that gives them."""

from django.conf import settings
from django.http import HttpRequest


def public_address(request: HttpRequest, path: str) -> str:
    """Return a path's whole address as users reach it, which behind a proxy is not where we listen."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
