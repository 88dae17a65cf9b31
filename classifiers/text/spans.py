"""From the strength of each piece of a text to the phrases and the sentence that a curator is shown."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from classifiers.data import Document, Evidence, Floats, Passages, Span
from classifiers.text.sentences import sentence_offsets
from classifiers.text.words import STOP_WORDS, Integers

FIELDS = ("title", "abstract", "text")
MAX_PHRASES = 5

_WHOLE_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f]|[-\u2010\u2011'\u2019.](?=[^\W_]))*")
_LETTER = re.compile(r"[^\W\d_]")
_MAX_WORDS = 4
_WEAKEST_PHRASE = 0.2  # Of the strongest word's strength.
_WEAKEST_NEIGHBOUR = 0.25  # Of the strength of the word that a phrase grows from.
_BACKGROUND_SHARE = 0.55  # Of an abstract's sentences, over which the prior rises.
_OPENING_PRIOR = 0.15
_TITLE_PRIOR = 0.8


def sentences_of(document: Document) -> list[Span]:
    return [Span(field, *span) for field in FIELDS for span in sentence_offsets(getattr(document, field))]


def positions(sentences: Sequence[Span]) -> Floats:
    """How far into its field each sentence lies, between 0 and 1."""
    counts = Counter(span.field for span in sentences)
    return np.array(
        [(place + 0.5) / count for count in counts.values() for place in range(count)], np.float32
    )


def position_prior(sentences: Sequence[Span]) -> Floats:
    """How fit each sentence is to be evidence, by its place alone.

    An abstract opens with what others have found, often in the very words of a label.
    """
    rising = np.minimum(positions(sentences) / _BACKGROUND_SHARE, 1) ** 2
    fields = np.array([span.field for span in sentences], dtype=str)
    prior = np.where(fields == "abstract", _OPENING_PRIOR + (1 - _OPENING_PRIOR) * rising, 1)
    return np.where(fields == "title", _TITLE_PRIOR, prior).astype(np.float32)


def field_starts(document: Document) -> dict[str, int]:
    """Where each field starts when they are joined by single spaces."""
    abstract = len(document.title) + 1
    return {"title": 0, "abstract": abstract, "text": abstract + len(document.abstract) + 1}


def select_evidence(
    document: Document,
    labels: Sequence[str],
    starts: Integers,
    strengths: Floats,
    sentence_scores: Floats | None = None,
) -> Evidence:
    """Chooses each label's phrases and sentence from the strengths of a text's pieces.

    `starts` places each piece in the joined fields; `strengths` is pieces by labels. `sentence_scores`,
    sentences by labels, says which sentence is best. Only one that has a phrase can be chosen.
    """
    text = _Text(document)
    if not text.words:
        return {}
    owners = np.searchsorted(text.starts, starts, side="right") - 1
    inside = (owners >= 0) & (starts < text.ends[owners])
    by_word = np.zeros((len(text.words), len(labels)), np.float32)
    np.add.at(by_word, owners[inside], strengths[inside])
    by_word = by_word.clip(0) * text.meaningful[:, None]
    by_sentence = np.zeros((len(text.sentences), len(labels)), np.float32)
    # Squared, or the longest sentence would win.
    np.add.at(by_sentence, text.sentence_of, (by_word * text.may_lead[:, None]) ** 2)
    if sentence_scores is None:
        sentence_scores = np.sqrt(by_sentence) * position_prior(text.sentences)[:, None]
    best = np.where(by_sentence > 0, sentence_scores, -np.inf).argmax(axis=0)
    return {
        label: Passages.of(text.phrases(by_word[:, column], sentence), text.sentences[sentence])
        for column, (label, sentence) in enumerate(zip(labels, best, strict=True))
        if by_sentence[sentence, column]
    }


class _Text:
    """A document's whole words and sentences."""

    def __init__(self, document: Document) -> None:
        self.joined = " ".join(getattr(document, field) for field in FIELDS)
        self.offsets = field_starts(document)
        self.words = [match.span() for match in _WHOLE_WORD.finditer(self.joined)]
        self.starts, self.ends = np.array(self.words, dtype=np.int64).reshape(-1, 2).T
        lowered = (self.joined[start:end].lower() for start, end in self.words)
        self.meaningful = np.array(
            [word not in STOP_WORDS and bool(_LETTER.search(word)) for word in lowered]
        )
        # A lone letter may join a phrase, as in "vitamin D", but starts none.
        self.may_lead = self.ends - self.starts > 1
        self.sentences = sentences_of(document)
        sentence_starts = [self.offsets[span.field] + span.start for span in self.sentences]
        self.sentence_of = (np.searchsorted(sentence_starts, self.starts, side="right") - 1).clip(0)

    def phrases(self, by_word: Floats, sentence: int) -> list[Span]:
        """Returns the strongest phrase of this sentence, and then the strongest of the whole text."""
        leading = int((by_word * self.may_lead * (self.sentence_of == sentence)).argmax())
        strengths = by_word.tolist()
        weakest = max(strengths) * _WEAKEST_PHRASE
        found: dict[str, Span] = {}
        for word in [leading, *np.argsort(-by_word, kind="stable").tolist()]:
            if len(found) == MAX_PHRASES or (by_word[word] <= weakest and word != leading):
                break
            if strengths[word] and self.may_lead[word]:
                first, last = self._grow(word, strengths)
                strengths[first : last + 1] = [0] * (last + 1 - first)
                start = self.words[first][0]
                end = self.words[last][1]
                field = self.sentences[self.sentence_of[word]].field
                offset = self.offsets[field]
                found.setdefault(self.joined[start:end].lower(), Span(field, start - offset, end - offset))
        return list(found.values())

    def _grow(self, word: int, strengths: list[float]) -> tuple[int, int]:
        weakest = strengths[word] * _WEAKEST_NEIGHBOUR
        first = last = word
        for _ in range(_MAX_WORDS - 1):
            before = strengths[first - 1] if self._adjacent(first - 1) else 0
            after = strengths[last + 1] if self._adjacent(last) else 0
            if max(before, after) < weakest:
                break
            first, last = (first - 1, last) if before > after else (first, last + 1)
        return first, last

    def _adjacent(self, word: int) -> bool:
        """Whether only white space lies between this word and the next one of its sentence."""
        return (
            0 <= word < len(self.words) - 1
            and self.sentence_of[word] == self.sentence_of[word + 1]
            and self.joined[self.words[word][1] : self.words[word + 1][0]].isspace()
        )
