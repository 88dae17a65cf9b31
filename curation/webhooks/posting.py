"""One signed request to a receiver. It touches no database."""

import asyncio
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

import httpx
from standardwebhooks import Webhook as Signer

MOST_SECONDS = 15  # For the whole request, however slowly the reply drips.

_ssl_context = cache(httpx.create_ssl_context)


class Outcome(NamedTuple):
    status: int | None = None
    problem: str = ""


def post(url: str, secret: str, message_id: str, body: bytes) -> Outcome:
    now = datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "user-agent": "Litcurate",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(secret).sign(message_id, now, body),
    }
    try:
        status = asyncio.run(asyncio.wait_for(_status_of(url, headers, body), MOST_SECONDS))
    except TimeoutError:
        return Outcome(problem=f"The receiver did not answer within {MOST_SECONDS} seconds.")
    except httpx.ConnectError:
        return Outcome(problem="The receiver could not be reached, or its certificate is not trusted.")
    except httpx.HTTPError, httpx.InvalidURL:
        return Outcome(problem="The connection broke before the receiver had answered.")
    if httpx.codes.is_redirect(status):
        return Outcome(status, "The receiver answered with a redirect, which is never followed.")
    if not httpx.codes.is_success(status):
        return Outcome(status, f"The receiver answered with status {status}.")
    return Outcome(status)


async def _status_of(url: str, headers: dict[str, str], body: bytes) -> int:
    """Make the request, and leave the reply's body unread."""
    async with (
        httpx.AsyncClient(timeout=None, follow_redirects=False, verify=_ssl_context()) as client,
        client.stream("POST", url, content=body, headers=headers) as reply,
    ):
        return reply.status_code
