"""Reading the settings of single sign-on. An error never repeats a value, since it may be the secret."""

import os
import sys
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from curation.addresses import service_url

ISSUER = "LITCURATE_OIDC_ISSUER"
CLIENT_ID = "LITCURATE_OIDC_CLIENT_ID"
CLIENT_SECRET = "LITCURATE_OIDC_CLIENT_SECRET"
NAME = "LITCURATE_OIDC_NAME"
PASSWORDS = "LITCURATE_PASSWORDS"
DISCOVERY_PATH = "/.well-known/openid-configuration"
LOOPBACK = ("127.0.0.1", "::1", "localhost")


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str = "single sign-on"  # It completes "Sign in with".


def configured_provider() -> Provider | None:
    """Return the provider, if one is set. End the process if it is set wrongly, or by halves."""
    missing = [name for name in (ISSUER, CLIENT_ID, CLIENT_SECRET) if not _read(name)]
    if ISSUER in missing and not any(map(_read, (CLIENT_ID, CLIENT_SECRET, NAME))):
        return None
    if missing:
        sys.exit(f"Single sign-on also needs {' and '.join(missing)}. To do without it, unset the others.")
    example = "https://login.example.org/realms/staff"
    issuer = service_url(ISSUER, example, ("https", "http"))
    parts = urlsplit(issuer)
    if not parts.hostname or parts.username or parts.query or parts.fragment or DISCOVERY_PATH in issuer:
        sys.exit(f"{ISSUER} must look like {example}, with no query and no {DISCOVERY_PATH}.")
    if parts.scheme == "http" and parts.hostname not in LOOPBACK:
        sys.exit(f"{ISSUER} must start with https://, unless the provider is on this machine.")
    return Provider(issuer, _read(CLIENT_ID), _read(CLIENT_SECRET), _read(NAME) or Provider.name)


def passwords_allowed(provider: Provider | None) -> bool:
    setting = _read(PASSWORDS).lower() or "on"
    if setting not in ("on", "off"):
        sys.exit(f"{PASSWORDS} must be on or off.")
    if setting == "off" and provider is None:
        sys.exit(f"With {PASSWORDS}=off nobody could sign in. Set {ISSUER} and its client, or unset it.")
    return setting == "on"


def _read(name: str) -> str:
    return os.environ.get(name, "").strip()
