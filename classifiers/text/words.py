"""Hashed, stemmed words and word pairs, weighted by TF-IDF. Light enough for the web process."""

import re
import threading
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import Stemmer
from numpy.typing import NDArray

from classifiers.data import Document, Floats
from classifiers.text.normalising import blanked

Integers = NDArray[np.int64]

WORD = re.compile(r"[^\W_]+")
STOP_WORDS = frozenset(
    """
    a about above across after again against al all almost along already also although always am among an and
    another any are around as at be because been before being below between both but by can cannot could did
    do does doing done down due during e each eg either else et etc even ever every few for from further g
    had has have having he hence her here herein hers him his how however i ie if in into is it its itself
    just least less many may me might more moreover most much must my neither no nor not now of off often on
    once one only onto or other others otherwise our ours out over own per rather s same several shall she
    should since so some still such t than that the their theirs them themselves then there thereby therefore
    these they this those though through throughout thus to together too toward towards under until up upon
    us very via vs was we well were what when where whereas whether which while who whom whose why will with
    within without would yet you your
    """.split()  # noqa: SIM905
)

_BITS = 20
_BLOCK = (
    1 << _BITS
)  # Feature ids below this are the whole text's; the rest are the heading's. Pairs' are odd.
FEATURE_IDS = 2 * _BLOCK
_CACHE_LIMIT = 200_000
_FEW_CELLS = 10_000
_ASCII_WORDS = str.maketrans({chr(code): " " for code in range(128) if not chr(code).isalnum()})
_HEADING_WEIGHT = 0.5
_PAIR_WEIGHT = 0.6


class _WordHashes(dict[str, int]):
    """The hash of each word's stem, remembered. A stop word's hash is even, and any other's is odd."""

    stemmer = Stemmer.Stemmer("english", 0)
    lock = threading.Lock()  # The stemmer keeps state between calls.

    def __missing__(self, word: str) -> int:
        if len(self) >= _CACHE_LIMIT:
            self.clear()
        lowered = word.lower()
        with self.lock:
            stem = "0" * len(word) if word.isdigit() else self.stemmer.stemWord(lowered)
        value = self[word] = zlib.crc32(stem.encode()) << 1 | (lowered not in STOP_WORDS)
        return value


_hashes = _WordHashes()


class Occurrences(NamedTuple):
    """Each feature found in some texts, with the numbers of its first and last word among all their words."""

    texts: Integers
    ids: Integers
    first: Integers
    last: Integers


class Counts(NamedTuple):
    """A sparse matrix of documents by feature ids, sorted by row and then by id."""

    rows: NDArray[np.int32]
    ids: NDArray[np.int32]
    counts: NDArray[np.int32]


def blocks(document: Document) -> tuple[str, str]:
    """The whole text, and the heading: the parts that say in few words what the document is about."""
    indexing = " ".join(document.keywords + document.publication_types)
    text = document.text and blanked(document.text)
    return f"{document.title} {document.abstract} {text}", f"{document.title} {indexing}"


def words_in(text: str) -> list[str]:
    return text.translate(_ASCII_WORDS).split() if text.isascii() else WORD.findall(text)


def find_features(texts: Sequence[str]) -> Occurrences:
    """Finds the words and word pairs in some texts.

    `texts` holds the two blocks of each document in turn.
    """
    words = list(map(words_in, texts))
    lengths = [len(found) for found in words]
    hashes = np.fromiter(map(_hashes.__getitem__, chain.from_iterable(words)), np.uint64, sum(lengths))
    owners = np.repeat(np.arange(len(texts)), lengths)
    content = (hashes & 1).astype(bool)
    singles = np.flatnonzero(content)
    pairs = np.flatnonzero((owners[:-1] == owners[1:]) & (content[:-1] | content[1:]))
    keys = np.concatenate(
        [hashes[singles], hashes[pairs] * np.uint64(0xC2B2AE3D27D4EB4F) + hashes[pairs + 1]]
    )
    buckets = ((keys * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(65 - _BITS)).astype(np.int64)
    first = np.concatenate([singles, pairs])
    last = np.concatenate([singles, pairs + 1])
    owners = owners[first]
    return Occurrences(owners, (owners & 1) << _BITS | buckets << 1 | (last - first), first, last)


def count_features(found: Occurrences) -> Counts:
    cells, counts = np.unique((found.texts >> 1) << (_BITS + 1) | found.ids, return_counts=True)
    parts = cells >> (_BITS + 1), cells & (FEATURE_IDS - 1), counts
    return Counts(*(part.astype(np.int32) for part in parts))


def count_documents(documents: Sequence[Document]) -> Counts:
    return count_features(find_features([text for document in documents for text in blocks(document)]))


@dataclass(frozen=True)
class Vocabulary:
    ids: NDArray[np.int32]
    idf: Floats  # One more than `ids`: the last is that of a feature outside the vocabulary.

    @classmethod
    def learn(cls, batches: Iterable[Counts], documents: int, required: Counts, limit: int) -> Self:
        """Makes a vocabulary of the batches' commonest features, and all the required ones."""
        frequency = np.bincount(required.ids, minlength=FEATURE_IDS)
        for batch in batches:
            frequency += np.bincount(batch.ids, minlength=FEATURE_IDS)
        ids = np.flatnonzero(frequency >= (2 if documents > 200 else 1))
        ids = np.union1d(ids[np.argsort(-frequency[ids], kind="stable")[:limit]], required.ids)
        idf = np.log((documents + 2) / (np.append(frequency[ids], 1) + 1)).clip(0) + 1
        return cls(ids.astype(np.int32), idf.astype(np.float32))

    @cached_property
    def columns(self) -> NDArray[np.int32]:
        """Each feature id's column, or -1 outside the vocabulary."""
        columns = np.full(FEATURE_IDS, -1, np.int32)
        columns[self.ids] = np.arange(len(self.ids))
        return columns

    def _search(self, ids: NDArray[np.int32]) -> NDArray[np.int32]:
        """Finds features' columns by binary search.

        Spares the web process, which explains one document at a time, the 8 MB of `columns`.
        """
        places = np.searchsorted(self.ids, ids).astype(np.int32)
        return np.where(np.append(self.ids, np.int32(-1))[places] == ids, places, -1)

    def weigh(self, counts: Counts) -> tuple[NDArray[np.int32], Floats]:
        """The column and TF-IDF value of each cell.

        Unknown features count in a block's length, so that a new document is on the same scale as a seen one.
        """
        columns = self._search(counts.ids) if len(counts.ids) < _FEW_CELLS else self.columns[counts.ids]
        values = (1 + np.log(counts.counts.astype(np.float32))) * self.idf[columns]
        values *= np.array([1, _PAIR_WEIGHT], np.float32)[counts.ids & 1]
        heading = counts.ids >> _BITS
        block = 2 * counts.rows + heading
        scales = np.bincount(block, weights=values * values).clip(1e-9) ** -0.5
        scales[1::2] *= _HEADING_WEIGHT
        return columns, values * scales.astype(np.float32)[block]
