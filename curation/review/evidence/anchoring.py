"""Finding a quoted sentence again in a text that may have changed."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import takewhile

from classifiers.data import Span

# Words, and the signs that change what a figure means. Other punctuation varies between copies of an article.
_TOKEN = re.compile(
    r"\d+(?:[.,]\d+)*|[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*|[<>=≤≥+%]|(?<![\w)%])[-\u2212\u2013](?=\d)"
)
_MINUS = str.maketrans("\u2212\u2013", "--")
_CLOSING = ".?!)]\"'\u2019\u201d"


def locate(quote: str, texts: Mapping[str, str], near: Span) -> Span | None:
    """Return where the texts have the quote's words, whatever their case, spacing and punctuation.

    Of several places, it is the one nearest to where the quote was.
    """
    if quote and texts.get(near.field, "")[near.start : near.end] == quote:
        return near
    found = [Span(field, *place) for field, text in texts.items() for place in _places(quote, text)]
    return min(found, key=lambda span: (span.field != near.field, abs(span.start - near.start)), default=None)


def _places(quote: str, text: str) -> Iterator[tuple[int, int]]:
    quoted = list(_TOKEN.finditer(quote))
    tokens, codes, searched = _coded(text)
    words = [_plain(token[0]) for token in quoted]
    if not words or not all(word in codes for word in words):
        return
    sought = "".join(codes[word] for word in words)
    before, after = quote[: quoted[0].start()], quote[quoted[-1].end() :]
    first = searched.find(sought)
    while first >= 0:
        start, end = tokens[first].start(), tokens[first + len(quoted) - 1].end()
        start -= len(before) if text.endswith(before, 0, start) else 0
        if after:
            closing = takewhile(_CLOSING.__contains__, text[end : end + len(after) + 1])
            end += len(after) if text.startswith(after, end) else len(list(closing))
        yield start, end
        first = searched.find(sought, first + len(quoted))


@lru_cache(4)  # An article's sentences are looked for one after another.
def _coded(text: str) -> tuple[list[re.Match[str]], dict[str, str], str]:
    """Return the tokens, a character for each distinct one, and the text in those characters."""
    tokens = list(_TOKEN.finditer(text))
    codes: dict[str, str] = {}
    return tokens, codes, "".join(codes.setdefault(_plain(token[0]), chr(len(codes))) for token in tokens)


def _plain(token: str) -> str:
    return unicodedata.normalize("NFKC", token).casefold().translate(_MINUS)
