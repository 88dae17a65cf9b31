"""A labelling cut into passages, and indexed for finding those that bear on a sentence."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import batched

import numpy as np

from classifiers.data import Flags, Floats
from classifiers.promotion.figures import Figure, figures_in
from classifiers.promotion.phrases import Words, compiled
from classifiers.promotion.reference.labelling import Labelling, Passage
from classifiers.promotion.vocabulary import vocabulary
from classifiers.text.sentences import sentence_offsets

MOST_EMBEDDED = 1500  # Passages. The others are found by their words alone.
PRODUCT = "this medicine"  # Stands for each of the product's names, so that brand and generic read alike.

RISKS = ("boxed-warning", "contraindications", "warnings", "adverse-reactions", "interactions", "abuse")
LIMITS = (*RISKS, "indication", "dosage", "populations")

_LONGEST = 48  # Words in a passage.
_LEAD_IN = 20  # Words kept of a list's lead-in.
_CROSS_REFERENCE = re.compile(
    r"(?i)\[\s*see [^\]]{0,200}\]|\(\s*see [^)]{0,200}\)|\( ?\d\d?\.\d\d? ?\)|[®™•]"
)


class Index:
    def __init__(self, labelling: Labelling) -> None:
        self._names = _names(labelling)
        first = (*LIMITS, "studies")
        split = sorted(_split(labelling), key=lambda pair: pair[0].kind not in first)
        self.passages = [passage for passage, _ in split]
        # As the models read them.
        self.readings = [self.unnamed(_CROSS_REFERENCE.sub("", reading)) for _, reading in split]
        self.words = [Words(reading) for reading in self.readings]
        self.figures = [figures_in(reading) for reading in self.readings]
        self.vectors: Floats | None = None  # Of the first MOST_EMBEDDED readings.
        self._kinds = np.array([passage.kind for passage in self.passages], dtype=str)
        self._having: dict[str, list[int]] = defaultdict(list)
        for position, words in enumerate(self.words):
            for stem in words.content:
                self._having[stem].append(position)

    def unnamed(self, text: str) -> str:
        return " ".join((self._names.sub(PRODUCT, text) if self._names else text).split())

    def is_named_in(self, text: str) -> bool:
        return bool(self._names and self._names.search(text))

    def of_kinds(self, *kinds: str) -> Flags:
        return np.isin(self._kinds, kinds)

    def affirms(self, phrases: tuple[str, ...], among: Flags) -> bool:
        return any(compiled(phrases).affirmed(self.words[at]) for at in np.flatnonzero(among))

    def stating(self, figure: Figure) -> Flags:
        return np.array([any(map(figure.agrees_with, figures)) for figures in self.figures], dtype=bool)

    def overlaps(self, words: Words) -> Floats:
        """Return the share of these words that each passage has, rare ones counting for more."""
        known = vocabulary()
        others: dict[str, list[str]] = defaultdict(list)
        for match in (
            *known.conditions.find(words),
            *known.populations.find(words),
            *known.terms.find(words),
        ):
            for stem in Words(match.phrase).content:
                others[stem] += known.names_for(match.phrase)
        shares, total = np.zeros(len(self.passages), np.float32), 1e-6
        for stem in sorted(words.content - Words(PRODUCT).content):
            having = set(self._having.get(stem, ())).union(*map(self._having_all, others[stem]))
            # Capped, so that a word weighs much the same in a short labelling and in a long one.
            weight = min(math.log((len(self.passages) + 2) / (len(having) + 1)), 3)
            shares[list(having)] += weight
            total += weight
        return shares / total

    def _having_all(self, phrase: str) -> set[int]:
        each = [set(self._having.get(stem, ())) for stem in Words(phrase).content]
        return set.intersection(*each) if each else set()


def _names(labelling: Labelling) -> re.Pattern[str] | None:
    names = {name for name in Words(labelling.name).words if len(name) > 2} - vocabulary().not_names
    name = rf"\b(?:{'|'.join(map(re.escape, sorted(names)))})\b[®™]?"
    return re.compile(rf"{name}(?: {name}| \({name}(?: {name})*\))*", re.IGNORECASE) if names else None


def _split(labelling: Labelling) -> Iterator[tuple[Passage, str]]:
    """Yield each passage, and its text after the lead-in of the list that it is in."""
    seen = set()
    for section in labelling.sections:
        lead_in = ""
        for line in section.text.splitlines():
            sentences = [line[start:end] for start, end in sentence_offsets(line)]
            if not sentences:
                continue
            opening = sentences[-1].split() if line.rstrip().endswith(":") else []
            if opening or (len(line.split()) > _LEAD_IN and line[0].isupper()):
                lead_in = ""
            if 0 < len(opening) <= _LEAD_IN:
                sentences.pop()  # It is read with each of its items.
            for piece in (piece for sentence in sentences for piece in _pieces(sentence)):
                if (section.kind, piece) not in seen and any(map(str.isalpha, piece)):
                    seen.add((section.kind, piece))
                    yield Passage(section.kind, section.title, piece), _reading(section.kind, lead_in, piece)
            lead_in = " ".join(opening[-_LEAD_IN:]) or lead_in


def _pieces(sentence: str) -> list[str]:
    words = sentence.split()
    size = math.ceil(len(words) / math.ceil(len(words) / _LONGEST))
    return [" ".join(piece) for piece in batched(words, size, strict=False)]


def _reading(kind: str, lead_in: str, text: str) -> str:
    if kind == "contraindications" and not lead_in and "contraindicat" not in text.lower():
        lead_in = "Contraindicated in:"
    return f"{lead_in} {text}"
