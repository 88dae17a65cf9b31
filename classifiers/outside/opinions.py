"""Checking what a source says of a document: its scores against the task, and its quotes against the text."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property

from classifiers.data import Document, Passages, Span
from classifiers.text.sentences import sentence_offsets
from classifiers.text.spans import FIELDS, MAX_PHRASES

SHORTEST_QUOTE = 3
LONGEST_QUOTE = 1000

# One character for one, so that places in the text stay as they are.
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011\u2013\u2014\u2212\u0130", "''\"\"-----I")


def as_verdict[Key](scores: Mapping[Key, float], positive: Key, negative: Key) -> dict[Key, float]:
    """Return a binary task's two scores, which add up to 1, from either or both."""
    yes, no = scores.get(positive), scores.get(negative)
    if yes is None:
        return {} if no is None else {positive: 1 - no, negative: no}
    share = yes / (yes + no) if no is not None and yes + no else yes
    return {positive: share, negative: 1 - share}


class Quotes:
    """Finds quotes in one document, whatever their letter case, spacing and style of quotation marks."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.dropped = 0

    def passages(self, quotes: Iterable[str]) -> Passages | None:
        """Return the quotes that are in the text, with the sentence in which the first begins."""
        found = [self._find(quote) for quote in quotes]
        self.dropped += found.count(None)
        spans = list(dict.fromkeys(filter(None, found)))[:MAX_PHRASES]
        if not spans:
            return None
        first = spans[0]
        sentences = sentence_offsets(getattr(self.document, first.field))
        around = (Span(first.field, start, end) for start, end in sentences if end > first.start)
        return Passages.of(spans, next(around, first))

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {field: _plain(getattr(self.document, field)) for field in FIELDS}

    def _find(self, quote: str) -> Span | None:
        words = _plain(quote).strip().strip("\"'").strip(".\u2026").split()
        if not SHORTEST_QUOTE <= len(" ".join(words)) <= LONGEST_QUOTE:
            return None
        pattern = r"\s+".join(map(re.escape, words))
        for field, text in self._texts.items():
            # The first test spares compiling most patterns that would not match.
            if all(word in text for word in words) and (match := re.search(pattern, text)):
                return Span(field, *match.span())
        return None


def _plain(text: str) -> str:
    return text.translate(_PLAIN).lower()
