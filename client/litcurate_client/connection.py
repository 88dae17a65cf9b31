"""Sending calls, and repeating those that it is safe to repeat."""

import json
import logging
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import IO, Any

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, wait_exponential_jitter

from litcurate_client.errors import ApiError, NoReply

logger = logging.getLogger("litcurate_client")

THROTTLED = 429
OUTAGES = (502, 503, 504)
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
BACKOFF = wait_exponential_jitter(max=30)


class Connection:
    """One server, and the token for it. Redirects are not followed."""

    def __init__(self, url: str, token: str, *, retries: int, timeout: float) -> None:
        # Neither message quotes the value, which may be a secret. The HTTP library's own would.
        if not re.fullmatch(r"https?://[^\s@?#/]+(/[^\s?#]*)?", url):
            raise ValueError(
                "Give the server's address, such as http://127.0.0.1:8000, or set LITCURATE_URL."
            )
        if not re.fullmatch(r"[!-~]+", token := token.strip()):
            raise ValueError("Give a token, with no spaces or accents in it, or set LITCURATE_TOKEN.")
        self.url = url.rstrip("/").removesuffix("/api/v1")
        self._retries = retries
        self._http = httpx.Client(
            base_url=f"{self.url}/api/v1/",
            headers={"Authorization": f"Token {token}"},
            timeout=httpx.Timeout(timeout, connect=min(10, timeout)),
        )

    def close(self) -> None:
        self._http.close()

    def call(
        self,
        method: str,
        path: str,
        body: Mapping[str, Any] | None = None,
        *,
        query: Mapping[str, Any] | None = None,
        file: IO[bytes] | None = None,
        repeatable: bool = False,
    ) -> Any:
        """Return the reply's JSON, or None if it has no content. With a `file`, the body goes as a form.

        `repeatable` says that a write does no harm if the server gets it twice.
        """
        sent: dict[str, Any] = {}
        if file:  # httpx rewinds it for each attempt.
            sent |= {"data": body, "files": {"file": file}}
        elif body is not None:
            content = json.dumps(body, allow_nan=False, default=_as_json)
            sent |= {"content": content, "headers": {"Content-Type": "application/json"}}

        def attempt() -> Any:
            with self._reply(method, path, query, **sent) as reply:
                try:
                    return reply.json() if reply.read() else None
                except ValueError:
                    raise ApiError(reply.status_code, f"{self.url} did not answer in JSON.", {}) from None

        return self._retrying(attempt, repeatable=repeatable or method == "GET")

    def download(self, path: str, file: IO[bytes], query: Mapping[str, Any] | None = None) -> None:
        """Write a reply to the file, and rewind it. One that breaks off is fetched again from its start."""

        def attempt() -> None:
            file.seek(0)
            file.truncate()
            with self._reply("GET", path, query) as reply:
                file.writelines(reply.iter_bytes())

        self._retrying(attempt, repeatable=True)
        file.seek(0)

    @contextmanager
    def _reply(
        self, method: str, path: str, query: Mapping[str, Any] | None, **sent: Any
    ) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, _address(path, query or {}), **sent) as reply:
                if not reply.is_success:
                    raise _refusal(reply)
                yield reply
        except NEVER_SENT as error:
            raise NoReply(f"{self.url} could not be reached: {error}", sent=False) from None
        except httpx.TransportError as error:
            unsure = "" if method == "GET" else " It may have been carried out."
            raise NoReply(f"{method} {path} got no whole reply ({error!r}).{unsure}", sent=True) from None

    def _retrying[Result](self, attempt: Callable[[], Result], *, repeatable: bool) -> Result:
        def may_repeat(error: BaseException) -> bool:
            if isinstance(error, NoReply):
                return repeatable or not error.sent
            if isinstance(error, ApiError):  # A throttled call has done nothing.
                return error.status == THROTTLED or (repeatable and error.status in OUTAGES)
            return False

        return Retrying(
            retry=retry_if_exception(may_repeat),
            stop=stop_after_attempt(self._retries + 1),
            wait=_pause,
            before_sleep=_log_retry,
            reraise=True,
        )(attempt)


def _address(path: str, query: Mapping[str, Any]) -> httpx.URL:
    """Add the query to any that the path has."""
    address = httpx.URL(path)
    if address.is_absolute_url:  # The token is for this server only.
        raise ValueError("Give a path under /api/v1/, such as collections/, and not a whole address.")
    for name, value in query.items():
        if isinstance(value, list | tuple | set):  # The server would read only the last.
            raise TypeError(f"Give one value for `{name}`. For several labels at once, join them with `;`.")
    return address.copy_merge_params(query) if query else address


def _as_json(value: Any) -> Any:
    """Convert NumPy's numbers and arrays, sets and other mappings."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")


def _refusal(reply: httpx.Response) -> ApiError:
    detail = f"The server answered: {reply.reason_phrase}."
    problems = {}
    if reply.has_redirect_location:
        detail = f"The server redirects to {reply.headers['Location']}. Check its address."
    with suppress(ValueError, LookupError, TypeError):  # A proxy's errors are not in JSON.
        error = json.loads(reply.read())
        detail = error["detail"]
        problems = error["problems"]
    return ApiError(reply.status_code, detail, problems, _seconds(reply.headers.get("Retry-After", "")))


def _seconds(retry_after: str) -> float | None:
    """Read a `Retry-After` header, which holds either seconds or a date."""
    if retry_after.isdecimal():
        return int(retry_after)
    try:
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError:
        return None


def _error(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _pause(state: RetryCallState) -> float:
    return max(getattr(_error(state), "retry_after", None) or 0, BACKOFF(state))


def _log_retry(state: RetryCallState) -> None:
    logger.warning("Trying again in %.0f s: %s", state.upcoming_sleep, _error(state))
