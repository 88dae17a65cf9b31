"""Keeping secrets and forged lines out of the log, whichever library writes to it."""

import logging
import re
from urllib.parse import quote_plus, unquote, urlsplit

from django.conf import settings

HIDDEN = "(hidden)"
SHORTEST = 8  # A shorter password may be an ordinary word, and hiding that everywhere would give it away.
SECRET_AFTER = re.compile(
    r"(/welcome/|\bapi_key=|[?&]code=|feed_(?=[0-9a-f]{16})|\bToken (?=[0-9a-f]{16}))[\w%.~-]+"
)
URL_PASSWORD = re.compile(r"(://[^\s:/]*:)\S{1,500}(?=@)")
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")  # With those that reorder text.


def redact(text: str) -> str:
    text = SECRET_AFTER.sub(rf"\1{HIDDEN}", URL_PASSWORD.sub(rf"\1{HIDDEN}", text))
    for secret in (
        settings.DATABASES["default"].get("PASSWORD") or "",
        unquote(urlsplit(settings.BROKER_URL).password or ""),
        settings.NCBI_API_KEY.strip(),
        settings.SIGN_ON.client_secret if settings.SIGN_ON else "",
    ):
        if len(secret) >= SHORTEST:
            text = text.replace(secret, HIDDEN).replace(quote_plus(secret), HIDDEN)
    return text


def one_line(text: str) -> str:
    """The text with line breaks and other control characters spelt out, as in `\\n`."""
    return CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


class SafeFormatter(logging.Formatter):
    """Writes a message as one line and indents its traceback, so that only an entry starts at the margin."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return one_line(super().formatMessage(record))

    def format(self, record: logging.LogRecord) -> str:
        return "\n  | ".join(map(one_line, redact(super().format(record)).split("\n")))
