"""The addresses of other servers that an admin sets, and the secrets that go with them."""

from base64 import urlsafe_b64encode

import httpx
from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from curation.web.errors import Refused


def checked_url(text: str, *, example: str) -> httpx.URL:
    """Parse an HTTP address. An error never repeats it, since it may hold a key."""
    try:
        url = httpx.URL(text)
        has_host = url.host and "%" not in url.host  # What no host's name may hold has been escaped.
        is_usable = (
            url.scheme in ("http", "https") and has_host and (url.port is None or 0 < url.port < 2**16)
        )
    except httpx.InvalidURL, UnicodeError:
        is_usable = False
    if not is_usable or " " in text:
        raise Refused(f"The address must look like {example}.", field="url")
    return url


def seal(secret: str, url: str) -> str:
    return _cipher(url).encrypt(secret.encode()).decode()


def unseal(sealed: str, url: str) -> str | None:
    """Return the secret, or None if it was sealed by another installation or for another address."""
    try:
        return _cipher(url).decrypt(sealed).decode()
    except InvalidToken:
        return None


def _cipher(url: str) -> Fernet:
    """Derive a cipher from the address and the installation's secret, which no backup holds."""
    key = salted_hmac("litcurate.endpoint.key", url, algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))
