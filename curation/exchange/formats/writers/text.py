"""Values as text, and text as blocks of bytes."""

import json
from collections.abc import Iterable, Iterator
from datetime import date

_BLOCK = 64 * 1024


def as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case list() | tuple():
            return ";".join(map(as_text, value))
        case dict():
            return as_json(value)
        case date():
            return value.isoformat()
    return str(value)


def as_json(value: object) -> str:
    """Only ASCII, so that no tool takes a character within it for a line break."""
    return json.dumps(value, default=as_text)


def in_blocks(pieces: Iterable[str]) -> Iterator[bytes]:
    block = bytearray()
    for piece in pieces:
        block += piece.encode(errors="replace")
        if len(block) >= _BLOCK:
            yield bytes(block)
            block.clear()
    if block:
        yield bytes(block)
