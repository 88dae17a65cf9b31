"""Finding a quoted sentence again in a text that may have changed."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import takewhile

from classifiers.data import Span

# Words, and the signs that change what a figure means. Other punctuation varies between copies of an article.
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_][^\W\d_\u0300-\u036f]*(?:[\u0300-\u036f]+[^\W\d_]*)*|[<>=≤≥+%]")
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
    if not quoted:
        return
    tokens = list(_TOKEN.finditer(text))
    # One character for each distinct token, so that a search for text does the matching.
    codes: dict[str, str] = {}
    sought, searched = (
        "".join(codes.setdefault(_plain(token[0]), chr(len(codes))) for token in each)
        for each in (quoted, tokens)
    )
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


def _plain(token: str) -> str:
    return unicodedata.normalize("NFKC", token).casefold()
