"""Finding the labels' names and synonyms in documents, with their words in any order."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Self

import numpy as np
import Stemmer
from numpy.typing import NDArray
from scipy import sparse

from classifiers.data import Document, Floats, Label
from classifiers.text.words import STOP_WORDS, Integers, blocks, words_in

_WINDOW = 8  # Words, within which a name's own must all stand.
_BATCH = 100
_LEAST_SHARE = 0.1
_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_BRITISH = re.compile(r"[ao](?=e\w\w)|(?<=\w\wo)u(?=r)")  # As in haemorrhage, oedema and tumour.
_ISE = re.compile(r"(?<=\w\w[iy])z")


@dataclass(frozen=True)
class NameMatches:
    # Each word of each name or synonym, sorted by stem.
    stems: NDArray[np.uint32]
    names: NDArray[np.int32]
    shares: Floats  # Of its name. A word that many labels use has less.
    columns: NDArray[np.int32]  # By name: its label.

    @classmethod
    def of(cls, labels: Sequence[Label]) -> Self:
        wordings = [
            sorted({_stems(name) for name in (label.name, *label.synonyms)}, key=sorted) for label in labels
        ]
        users = Counter(stem for names in wordings for stem in frozenset().union(*names))
        cells = sorted((stem, name) for name, stems in enumerate(chain(*wordings)) for stem in stems)
        stems, names = np.array(cells, np.int64).reshape(-1, 2).T
        rarity = np.log1p(len(labels) / np.array([users[stem] for stem in stems.tolist()])) ** 2
        shares = rarity / np.bincount(names, rarity)[names]
        columns = np.repeat(np.arange(len(labels), dtype=np.int32), [len(names) for names in wordings])
        return cls(stems.astype(np.uint32), names.astype(np.int32), shares.astype(np.float32), columns)

    def signals(self, documents: Sequence[Document]) -> list[Floats]:
        """How much of each label's name there is: in one place of the text, and in the heading."""
        signals = np.zeros((2, len(documents), self._labels), np.float32)
        for start in range(0, len(documents), _BATCH):
            in_text, in_heading = (signal[start : start + _BATCH].ravel() for signal in signals)
            texts, headings = zip(*map(blocks, documents[start : start + _BATCH]), strict=True)
            rows, terms, _ = self._find(headings)
            np.maximum.at(in_heading, *self._shares(rows, terms, np.zeros_like(rows)))
            rows, terms, places = self._find(texts)
            for shift in (0, _WINDOW // 2):  # So that no name is cut in two both times.
                np.maximum.at(in_text, *self._shares(rows, terms, (places + shift) // _WINDOW))
        return list(signals)

    def _find(self, texts: Sequence[str]) -> tuple[Integers, Integers, Integers]:
        """Each occurrence of a word of some name: its text, its row in `_by_term`, and its place."""
        words = list(map(words_in, texts))
        lengths = np.array([len(found) for found in words])
        stems = np.fromiter(map(_stem, chain.from_iterable(words)), np.uint32, lengths.sum())
        rows = np.repeat(np.arange(len(texts)), lengths)
        places = np.arange(len(stems)) - (lengths.cumsum() - lengths)[rows]
        known = np.isin(stems, self._terms)
        return rows[known], np.searchsorted(self._terms, stems[known]), places[known]

    def _shares(self, rows: Integers, terms: Integers, windows: Integers) -> tuple[Integers, Floats]:
        """For each name in each window: its cell among documents by labels, and its share that is there."""
        keys, numbers = np.unique(rows << 32 | windows, return_inverse=True)
        shape = len(keys), len(self._terms)
        present = sparse.csr_matrix((np.ones(len(terms), bool), (numbers, terms)), shape)
        found = present.astype(np.float32) @ self._by_term
        kept = np.flatnonzero(found.data >= _LEAST_SHARE)
        first_cells = np.repeat((keys >> 32) * self._labels, np.diff(np.searchsorted(kept, found.indptr)))
        return first_cells + self.columns[found.indices[kept]], found.data[kept]

    @property
    def _labels(self) -> int:
        return int(self.columns[-1]) + 1

    @cached_property
    def _terms(self) -> NDArray[np.uint32]:
        return np.unique(self.stems)

    @cached_property
    def _by_term(self) -> sparse.csr_matrix:
        cells = np.searchsorted(self._terms, self.stems), self.names
        return sparse.csr_matrix((self.shares, cells), (len(self._terms), len(self.columns)))


def name_words(labels: Sequence[Label]) -> list[tuple[int, int]]:
    """Pairs each label's column with a number for each word of its name."""
    numbers: dict[int, int] = {}
    return [
        (column, numbers.setdefault(stem, len(numbers)))
        for column, label in enumerate(labels)
        for stem in sorted(_stems(label.name))
    ]


def _stems(name: str) -> frozenset[int]:
    # A lone letter counts, as in "Vitamin E", and so does an abbreviation that spells a stop word.
    words = [word for word in words_in(name) if word.lower() not in STOP_WORDS or word.isupper()]
    return frozenset(map(_stem, words))


@lru_cache(maxsize=200_000)
def _stem(word: str) -> int:
    """The hash of a word's stem. Unlike the bag of words, it tells type 1 from type 2."""
    lowered = word.lower()
    if lowered in STOP_WORDS and word.isupper() and lowered not in _NUMERALS:
        return zlib.crc32(word.encode())
    spelling = _ISE.sub("s", _BRITISH.sub("", _NUMERALS.get(lowered, lowered)))
    return zlib.crc32(Stemmer.Stemmer("english", 0).stemWord(spelling).encode())
