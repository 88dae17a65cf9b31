"""An admin's settings for a collection's LLM, and the key that goes with them."""

import re
from typing import Any

from curation.accounts.models import User
from curation.learning.models import Endpoint
from curation.learning.outside.sources import LLM
from curation.library.locking import note_change, writing
from curation.library.models import Collection
from curation.web.errors import Refused
from curation.web.outgoing import checked_url, seal, unseal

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
            endpoint.sealed_key = seal(key, endpoint.url) if key else ""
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
    return endpoint.sealed_key and unseal(endpoint.sealed_key, endpoint.url)


def _base_url(text: str) -> str:
    """Return the address without `/chat/completions`."""
    url = checked_url(text, example="https://llm.example.org/v1")
    if url.userinfo or "?" in text or "#" in text:
        raise Refused(
            "Leave any password, ? and # out of the address. The key has its own field.", field="url"
        )
    return str(url).rstrip("/").removesuffix("/chat/completions")
