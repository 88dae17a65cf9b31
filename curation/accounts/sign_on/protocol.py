"""The exchange with the provider: Authlib's authorization code flow, with PKCE, a state and a nonce.

Import it lazily, so that an installation with no provider never loads Authlib. Nothing is cached: a provider
that is down is noticed before anyone is sent there, and a key that it has withdrawn is never trusted.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client.errors import InvalidIDTokenError, MismatchingIssuerError
from authlib.integrations.django_client import DjangoOAuth2App, OAuth, OAuthError
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from curation.accounts.sign_on.configuration import CLIENT_ID, CLIENT_SECRET, DISCOVERY_PATH, ISSUER
from curation.accounts.sign_on.services import Claims, Purpose, current_provider
from curation.logs import one_line
from curation.web.errors import Refused, Unavailable
from curation.web.links import public_address

logger = logging.getLogger(__name__)

TIMEOUT = 5  # Seconds.
LONGEST_CLAIM = 255  # OpenID Connect's limit for a subject.
ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")
CLIENT_REFUSED = ("invalid_client", "unauthorized_client")  # Keycloak gives the second for a wrong secret.
# A reply that is not what the standard says can fail in any of these ways inside Authlib.
FAILURES = (
    AuthlibBaseError,
    requests.RequestException,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
)
DOWN = "The sign-on provider is not answering as it should. Try again later, or tell an admin."

_turns = threading.BoundedSemaphore(4)  # Half of a web process's threads, so a dead provider stops no page.


def authorization_url(request: HttpRequest, purpose: Purpose) -> str:
    """Return where to send the browser, and keep in its session what `verified_claims` will check."""
    callback = public_address(request, reverse("sign-on-callback"))
    # Or whoever was last signed in at the provider, on a shared computer, would be connected unasked.
    options = {"prompt": "login"} if "link" in purpose or "user" in purpose else {}
    with _exchange() as client:
        flow = client.create_authorization_url(callback, **options)
    client.save_authorize_data(request, redirect_uri=callback, purpose=purpose, **flow)
    return flow["url"]


def purpose_of(request: HttpRequest) -> Purpose:
    """Return why this browser was sent to the provider. Refuse a state that it was never given."""
    flow = _client().framework.get_state_data(request.session, request.GET.get("state"))
    if flow is None:
        raise Refused("That sign-in was not started in this browser, or is no longer valid. Start again.")
    return flow["purpose"]


def verified_claims(request: HttpRequest) -> Claims:
    """Exchange the code for an ID token, and check its signature, issuer, audience, nonce and expiry."""
    if request.GET.get("error") == "access_denied":
        raise Refused("The sign-in was cancelled, or the provider does not allow you to use Litcurate.")
    with _exchange() as client:
        token = client.authorize_access_token(request)
        if "id_token" not in token:
            raise InvalidIDTokenError(description="The reply holds no ID token.")
        said = token["userinfo"]
        subject = said["sub"]
        if not (isinstance(subject, str) and 0 < len(subject) <= LONGEST_CLAIM and subject.isprintable()):
            raise InvalidIDTokenError(description="Its subject is unusable.")
        if "email" not in said:  # Some providers keep it out of the ID token. It is only for display.
            with suppress(*FAILURES):
                said = said | client.userinfo(token=token)
    return Claims(
        issuer=current_provider().issuer,
        subject=subject,
        name=_for_display(said.get("name") or said.get("preferred_username")),
        email=_for_display(said.get("email")),
        email_verified=said.get("email_verified") is True,
    )


def settings_problem() -> str:
    """Return what is wrong with the provider or with our settings for it, if anything. It signs nobody in."""
    try:
        client = _discovered_client()
        try:  # A provider checks the client before the code.
            client.fetch_access_token(settings.PUBLIC_URL + reverse("sign-on-callback"), code="not-a-code")
        except OAuthError as error:
            if error.error in CLIENT_REFUSED:
                raise
    except FAILURES as error:
        return _explained(error)
    return ""


@contextmanager
def _exchange() -> Iterator[DjangoOAuth2App]:
    """Yield the client, and turn a failure into a refusal for the visitor and a line for the log."""
    if not _turns.acquire(timeout=1):
        raise Unavailable(DOWN)
    try:
        yield _discovered_client()
    except FAILURES as error:
        logger.warning("Single sign-on failed. %s", _explained(error))
        if isinstance(error, InvalidIDTokenError) or getattr(error, "error", "") == "invalid_grant":
            message = "The provider's answer had expired or was not valid. Try again, or tell an admin."
            raise Refused(message) from None
        raise Unavailable(DOWN) from None
    finally:
        _turns.release()


def _client() -> DjangoOAuth2App:
    provider = current_provider()
    return OAuth().register(
        "provider",
        issuer=provider.issuer,
        client_id=provider.client_id,
        client_secret=provider.client_secret,
        server_metadata_url=provider.issuer.rstrip("/") + DISCOVERY_PATH,
        client_kwargs={
            "scope": "openid profile email",
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT,
        },
    )


def _discovered_client() -> DjangoOAuth2App:
    client = _client()
    metadata = client.load_server_metadata()
    schemes = ("https://",) if current_provider().issuer.startswith("https:") else ("https://", "http://")
    if not all(metadata[name].startswith(schemes) for name in ENDPOINTS):
        raise ValueError("An endpoint is not secure.")
    methods = metadata.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
    if "client_secret_basic" not in methods:
        client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
    return client


def _explained(error: Exception) -> str:
    """Word a failure for an admin. A provider's own description is left out, since it may quote the code."""
    match error:
        case MismatchingIssuerError():
            return f"{ISSUER} must be exactly the provider's. {str(error.description).partition('. If')[0]}."
        case InvalidIDTokenError():
            return f"The ID token was refused ({error}). If it seems expired, check this machine's clock."
        case OAuthError() if error.error in CLIENT_REFUSED:
            return f"The provider refuses the client. Check {CLIENT_ID} and {CLIENT_SECRET}."
        case OAuthError():
            return f"The provider answered “{_for_display(error.error)}”."
        case requests.exceptions.SSLError():
            return "The provider's certificate is not trusted. Name its authority in REQUESTS_CA_BUNDLE."
        case requests.ConnectionError() | requests.Timeout():
            return f"The provider does not answer. Check that it runs, and check {ISSUER}."
        case requests.HTTPError() if error.response is not None:
            return f"The provider answered with status {error.response.status_code}. Check {ISSUER}."
    return f"The reply is not an OpenID Connect provider's, with https:// endpoints. Check {ISSUER}."


def _for_display(claim: Any) -> str:
    text = claim if isinstance(claim, str) else ""
    return one_line(text.encode(errors="replace").decode())[:LONGEST_CLAIM]
