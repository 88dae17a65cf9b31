"""This site's addresses as its users reach it, which behind a proxy is not where it listens."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest


def public_address(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def own_hosts(request: HttpRequest) -> set[str]:
    return {request.get_host(), urlsplit(settings.PUBLIC_URL).netloc}
