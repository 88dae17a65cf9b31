"""Flattens the HTML that vendors leave in plain-text exports, where "<" is mostly just "less than"."""

import html
import re
from collections.abc import Mapping
from html.entities import html5

from curation.exchange.formats.markup import raised

_FIELDS = ("title", "abstract", "journal", "authors", "keywords")
_NAME = r"(?:jats:)?(i|b|u|em|strong|italic|bold|sc|scp|sub|inf|sup|p|h[1-6])"
# An innermost pair. The search for its end stops at the next known tag, which keeps the work linear.
_PAIR = re.compile(
    rf"<{_NAME}>(?P<text>(?:[^<]++|<(?!/?{_NAME}>))*+)</(?:jats:)?\1>", re.ASCII | re.IGNORECASE
)
_DEEPEST = 5
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(#\d{2,7};|#x[\da-f]{2,6};|[a-z\d]{2,10};)", re.ASCII | re.IGNORECASE)


def without_markup(fields: Mapping[str, object]) -> dict[str, object]:
    """Takes and gives raw values, as `record_from_fields` takes them."""
    return {**fields} | {name: _flattened(fields[name]) for name in _FIELDS if name in fields}


def _flattened(value: object) -> object:
    if isinstance(value, list):
        return list(map(_flattened, value))
    if not isinstance(value, str):
        return value
    text = _without_tags(value) if "<" in value else value
    # Last, because a tag that was written with entities is meant as text.
    return _ENTITY.sub(_character, text) if "&" in text else text


def _without_tags(text: str) -> str:
    for _ in range(_DEEPEST):
        text, pairs = _PAIR.subn(_content, text)
        if not pairs:
            break
    return _LINE_BREAK.sub("\n", text)


def _content(pair: re.Match[str]) -> str:
    name, text = pair[1].lower(), pair["text"]
    if name == "sup":
        base = pair.string[max(pair.start() - 1, 0) : pair.start()]
        return raised(base, text).removeprefix(base)
    if name.startswith("h") and (heading := text.strip().rstrip(": ")):
        return f"\n{heading}: "
    return f"\n{text}\n" if name == "p" else text


def _character(entity: re.Match[str]) -> str:
    """`html.unescape` alone would find "&not" in "&notable;"."""
    return html.unescape(entity[0]) if entity[1].startswith("#") else html5.get(entity[1], entity[0])
