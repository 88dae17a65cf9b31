"""Keeping secrets out of the log, whichever library writes to it."""

import logging
import re
from urllib.parse import quote_plus, unquote, urlsplit

from django.conf import settings

HIDDEN = "(hidden)"
SHORTEST = 8  # A shorter password may be an ordinary word, and hiding that everywhere would give it away.
SECRET_AFTER = re.compile(r"(/welcome/|\bapi_key=|\bToken (?=[0-9a-f]{16}))[\w%.~-]+")
URL_PASSWORD = re.compile(r"(://[^\s:/]*:)\S{1,500}(?=@)")


def redact(text: str) -> str:
    text = SECRET_AFTER.sub(rf"\1{HIDDEN}", URL_PASSWORD.sub(rf"\1{HIDDEN}", text))
    for secret in (
        settings.DATABASES["default"].get("PASSWORD") or "",
        unquote(urlsplit(settings.BROKER_URL).password or ""),
        settings.NCBI_API_KEY.strip(),
    ):
        if len(secret) >= SHORTEST:
            text = text.replace(secret, HIDDEN).replace(quote_plus(secret), HIDDEN)
    return text


class WithoutSecrets(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))
