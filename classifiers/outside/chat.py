"""One request to an OpenAI-compatible server, bounded in time and size.

No error repeats anything of the reply, which could quote the key or a blind item's answer.
"""

import asyncio
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import httpx
import msgspec

from classifiers.outside.prompt import Question

MOST_SECONDS = 120  # For the whole reply, however slowly it trickles in.
MOST_BYTES = 1_000_000
MOST_TOKENS = 4000  # A reasoning model's thoughts count too.

_MALFORMED = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_CONTENT)
_ADVICE: dict[int, str] = {
    HTTPStatus.BAD_REQUEST: "Check the model's name, and that it can read a few thousand words.",
    HTTPStatus.UNAUTHORIZED: "Check the key.",
    HTTPStatus.FORBIDDEN: "Check that the key may use this model.",
    HTTPStatus.NOT_FOUND: "Check the model's name, and the address, which often ends in /v1.",
    HTTPStatus.TOO_MANY_REQUESTS: "Its rate limit or quota has been reached.",
}


class ChatError(Exception):
    """A request that brought no reply, in plain words."""


class Unsupported(ChatError):
    """The server refused an optional field, so the request may work without it."""

    def __init__(self, name: str) -> None:
        super().__init__(f"The server does not take `{name}`.")
        self.name = name


class _Message(msgspec.Struct):
    content: str | None = None  # None if the model refused.


class _Choice(msgspec.Struct):
    message: _Message


class _Completion(msgspec.Struct):
    choices: list[_Choice]


@dataclass(frozen=True)
class Chat:
    url: str
    model: str
    key: str = field(default="", repr=False)
    unsupported: Collection[str] = ()

    def ask(self, question: Question) -> str:
        """Return the model's reply. It makes exactly one request, so that a budget can count them."""
        optional = self._optional_fields(question)
        body = {"model": self.model, "messages": question.messages, **optional}
        try:
            status, content = asyncio.run(asyncio.wait_for(self._post(body), MOST_SECONDS))
        except TimeoutError:
            raise ChatError(f"The server did not answer within {MOST_SECONDS} seconds.") from None
        except httpx.ConnectError:
            raise ChatError("The server could not be reached, or its certificate is not trusted.") from None
        except httpx.HTTPError, httpx.InvalidURL:
            raise ChatError("The connection broke before the server had answered.") from None
        if status in _MALFORMED and (name := _refused(optional, content, str(body["messages"]))):
            raise Unsupported(name)
        if httpx.codes.is_redirect(status):
            raise ChatError(
                "The server answered with a redirect, which is never followed. Check the address."
            )
        if status != HTTPStatus.OK:
            raise ChatError(f"The server answered with status {status}. {_ADVICE.get(status, '')}".strip())
        try:
            return msgspec.json.decode(content, type=_Completion).choices[0].message.content or ""
        except msgspec.DecodeError, UnicodeError, RecursionError, IndexError:
            raise ChatError("The reply was not a chat completion. Check the address.") from None

    def _optional_fields(self, question: Question) -> dict[str, Any]:
        schema = {"name": "labels", "strict": True, "schema": question.schema}
        limit = "max_tokens" if "max_completion_tokens" in self.unsupported else "max_completion_tokens"
        fields = {
            "response_format": {"type": "json_schema", "json_schema": schema},
            "temperature": 0,
            limit: MOST_TOKENS,
        }
        return {name: value for name, value in fields.items() if name not in self.unsupported}

    async def _post(self, body: dict[str, Any]) -> tuple[int, bytes]:
        headers = {"Accept-Encoding": "identity"}  # A compressed reply could unpack to any size.
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        content = b""
        async with (
            httpx.AsyncClient(timeout=None, follow_redirects=False) as client,
            client.stream("POST", f"{self.url}/chat/completions", json=body, headers=headers) as reply,
        ):
            async for chunk in reply.aiter_raw():
                content += chunk
                if len(content) > MOST_BYTES:
                    raise ChatError(f"The reply was longer than {MOST_BYTES:,} bytes.")
        return reply.status_code, content


def _refused(fields: Collection[str], content: bytes, sent: str) -> str | None:
    """Return the field that an error blames: its `param`, or else the first that it names."""
    error = content.decode(errors="replace")
    if (param := re.search(r'"param":\s*"(\w+)"', error)) and param[1] in fields:
        return param[1]
    # An error may repeat the article, whose words must decide nothing.
    return min((name for name in fields if name in error and name not in sent), key=error.index, default=None)
