"""An admin's settings for a collection's LLM, and the key that goes with them."""

import re
from base64 import urlsafe_b64encode
from typing import Any

import httpx
from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from curation.accounts.models import User
from curation.learning.models import Endpoint
from curation.learning.outside.sources import LLM
from curation.library.locking import note_change, writing
from curation.library.models import Collection
from curation.web.errors import Refused

MOST_EXAMPLES = 5
MOST_REQUESTS = 1_000_000  # A day.
LONGEST_URL = 500
LONGEST_KEY = 4000
KEY = re.compile(r"[!-~]*")  # What a header can carry.
RESTORED = "A backup was restored, which turned the LLM off. An admin may turn it on again."


def set_endpoint(collection: Collection, user: User, *, key: str | None = None, **settings: Any) -> Endpoint:
    """Change those of enabled, url, model, examples and daily_budget that are given.

    A `key` of None keeps the stored one, unless the address changes. Another address or model is another
    source, which has yet to earn its weight, so the cached answers go.
    """
    if key and not KEY.fullmatch(key):
        raise Refused("A key has only ASCII letters, digits and punctuation, and no spaces.", field="key")
    if "url" in settings:
        settings["url"] = _base_url(settings["url"])
    with writing(collection):
        endpoint = Endpoint.objects.filter(collection=collection).first()
        if endpoint is None:
            endpoint = Endpoint(collection=collection, source=collection.outside_sources.create(name=LLM))
        url, model = endpoint.url, endpoint.model
        for name, value in settings.items():
            setattr(endpoint, name, value)
        for name in ("url", "model"):
            if not getattr(endpoint, name):
                raise Refused("Give the server's address and the model's name.", field=name)
        if key is not None or endpoint.url != url:
            endpoint.sealed_key = _cipher(endpoint).encrypt(key.encode()).decode() if key else ""
        if endpoint.enabled and key_of(endpoint) is None:
            raise Refused("The stored key is from another installation. Enter it again.", field="key")
        if (endpoint.url, endpoint.model) != (url, model):
            endpoint.source.scores.all().delete()
            collection.outside_sources.filter(name=LLM).update(standing={})
            note_change(collection)
        # The change may have mended what was wrong.
        endpoint.source.scores.exclude(retry_at=None).filter(scores={}).delete()
        endpoint.unsupported = []
        endpoint.failures = 0
        endpoint.problem = ""
        endpoint.paused_until = None
        endpoint.set_by = user
        endpoint.save()
    return endpoint


def turn_all_off() -> int:
    """Turn every LLM off after a restore, since an admin may have done so after the backup was made."""
    return Endpoint.objects.filter(enabled=True).update(enabled=False, problem=RESTORED)


def key_of(endpoint: Endpoint) -> str | None:
    """Return the key, "" if there is none, or None if it was sealed with another secret or address."""
    try:
        return endpoint.sealed_key and _cipher(endpoint).decrypt(endpoint.sealed_key).decode()
    except InvalidToken:
        return None


def _cipher(endpoint: Endpoint) -> Fernet:
    """Derive a cipher from the address and the installation's secret, which no backup holds."""
    secret = salted_hmac("litcurate.endpoint.key", endpoint.url, algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(secret))


def _base_url(text: str) -> str:
    """Return the address without `/chat/completions`. An error never repeats it, since it may hold a key."""
    try:
        url = httpx.URL(text)
        is_usable = url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 2**16
    except httpx.InvalidURL, UnicodeError:
        is_usable = False
    if not is_usable or " " in text:
        raise Refused("The address must look like https://llm.example.org/v1.", field="url")
    if url.userinfo or "?" in text or "#" in text:
        raise Refused(
            "Leave any password, ? and # out of the address. The key has its own field.", field="url"
        )
    return str(url).rstrip("/").removesuffix("/chat/completions")
