"""Choosing the labelling's passage to show beside a sentence. No passage is better than a wrong one."""

import re

import numpy as np

from classifiers.data import Flags
from classifiers.promotion.document.terms import Terms
from classifiers.promotion.phrases import Words
from classifiers.promotion.reference.labelling import Passage
from classifiers.promotion.reference.passages import LIMITS, PRODUCT
from classifiers.promotion.signals import CellComparison, Comparison, Reading
from classifiers.promotion.vocabulary import vocabulary

_ENTAILED = 0.7  # A probability.
# Likenesses.
_RELATED = 0.35
_SAME_SUBJECT = 0.5
_SAME_STATEMENT = 0.75
_CLOSE_TO_NEAREST = 0.15
# Shares of a sentence's words.
_SOME_WORDS = 0.3
_HALF_THE_WORDS = 0.5
_ALL_WORDS = 0.99

_ADULT = 18  # Years.
_SHORTEST_CLAIM = 4  # Words, if it has no full stop.
_FULL_STOP = re.compile(r"[.!]\W*(?:\d[\d,\W]*)?$")  # Perhaps before a footnote's mark.
_NEGATION = re.compile(r"(?i)\b(?:not?|cannot|never|failed|lack|avoid|contraindicated)\b|n['’]t\b")


def support(reading: Reading) -> Passage | None:
    """Return the passage that entails a sentence or clearly says the same, if one does."""
    if isinstance(reading, CellComparison):
        at = reading.cell.passage_with(reading.figures)
    elif isinstance(reading, Comparison) and _is_statement(reading) and not reading.unstated():
        at = _supporting(reading)
    else:
        return None
    return None if at is None else reading.index.passages[at]


def bearing(reading: Comparison, among: Flags | None = None) -> Flags:
    """Tell which passages, of these or of all, are on a sentence's subject."""
    shared = reading.index.overlaps(_subject(reading))
    flags: Flags = (shared >= _SOME_WORDS) | (reading.likeness >= _SAME_SUBJECT)
    return flags if among is None else flags & among


def likest(reading: Comparison, *choices: Flags) -> int | None:
    """Return the likest passage of the first of these choices that has any."""
    return next((reading.nearest(among) for among in choices if among.any()), None)


def on_use(reading: Comparison) -> int | None:
    """Return the passage on the population or condition that a sentence names, or else the indication."""
    index = reading.index
    indication = index.of_kinds("indication")
    people = [match.phrase for match in reading.unapproved if match in reading.populations]
    people += ["child" if age.value < _ADULT else "elderly" for age in reading.unstated("age")]
    uses = [match.phrase for match in reading.unapproved]

    def naming(phrase: str) -> Flags:
        return index.overlaps(Words(phrase)) >= _ALL_WORDS

    sections = (index.of_kinds("indication", "contraindications", "populations"), index.of_kinds(*LIMITS))
    return likest(
        reading,
        *(naming(phrase) & among for phrase in people for among in sections),
        *(naming(phrase) & indication for phrase in uses),
        naming("indicated") & indication,
        indication,
    )


def _is_statement(reading: Comparison) -> bool:
    """Tell a statement from a question, a heading or a bare figure, which nothing can bear out."""
    text = reading.sentence.text.strip()
    if text.endswith("?") or not any(map(str.isalpha, text)):
        return False
    if reading.has_lead_in or _FULL_STOP.search(text[-40:]):
        return True
    has_claim = reading.index.is_named_in(text) or reading.cues["benefit"] or reading.cues["dosing"]
    return bool(has_claim or reading.figures) and len(reading.words.words) >= _SHORTEST_CLAIM


def _supporting(reading: Comparison) -> int | None:
    likeness = reading.likeness
    able = np.ones(len(likeness), bool)
    # A study's size and length are stated a sentence or two away from its results.
    for figure in [each for each in reading.figures if each.unit == "%"] or reading.figures:
        able &= reading.index.stating(figure)
    if reading.judged is not None:
        for at, (entailed, contradicted) in zip(reading.premises, reading.judged[:, :2], strict=True):
            if able[at] and entailed >= _ENTAILED and likeness[at] >= _RELATED:
                return at
            able[at] &= contradicted <= 0.5
    if reading.figures:
        able &= likeness >= max(_SAME_SUBJECT, float(likeness.max()) - _CLOSE_TO_NEAREST)
        able &= reading.overlaps >= _HALF_THE_WORDS
    else:
        able &= likeness >= _SAME_STATEMENT
    is_negative = bool(_NEGATION.search(reading.text))
    for at in np.flatnonzero(able).tolist():
        # Beside a result, a long passage may well deny something else.
        is_opposite = bool(_NEGATION.search(reading.index.readings[at])) != is_negative
        able[at] = not is_opposite or (bool(reading.figures) and not is_negative)
    return likest(reading, able)


def _subject(reading: Comparison) -> Words:
    """Return a sentence's words, without those that any piece or label may have."""
    words, terms, known = Words(reading.text), Terms(PRODUCT), vocabulary()
    listed = (known.conditions, known.populations, known.terms)
    medical = [match.phrase for phrases in listed for match in phrases.find(words)]
    return Words(" ".join([*medical, *filter(terms.of, words.words)]))
