"""Which articles look alike. Sorting by hashes brings them side by side, so no step compares all pairs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from curation.exchange.models import Duplicate
from curation.library.identity import hashed
from curation.library.models import Article

BANDS, ROWS = 16, 3  # Of MinHash. Texts that share 60% of their word pairs meet in some band 98 times in 100.
NEIGHBOURS = 4  # Compared within a band, however many articles share it.
LEAST_AGREEMENT = 0.25  # Of two signatures, for the texts to be worth loading.
SAME_TEXT, SAME_SHORT_TEXT = 0.4, 0.8  # Shares of word pairs.
SHORT_TEXT = 40  # Word pairs.
SHORT_TITLE = 20  # Letters.
WORD = re.compile(r"[^\W_]+")
ACCENT = re.compile("[\u0300-\u036f]")
MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=(BANDS * ROWS, 1), dtype=np.uint64) | np.uint64(1)

Hashes = NDArray[np.uint64]


def _words(text: str) -> list[str]:
    plain = text if text.isascii() else ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return WORD.findall(plain.casefold())


def _bare_title(article: Article) -> str:
    return "".join(_words(article.title))


def _word_pairs(article: Article) -> Hashes:
    words = _words(f"{article.title} {article.abstract}")
    codes = np.array([0, *map(crc32, map(str.encode, words)), 0], np.uint64)
    return codes[:-1] << np.uint64(32) | codes[1:]


def fingerprints(articles: Sequence[Article]) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    """For each article, a hash of its title and the MinHash signature of its text."""
    titles = np.array([hashed(_bare_title(article) or f" {article.pk}") for article in articles], np.int64)
    least = np.array([(MULTIPLIERS * _word_pairs(article)).min(axis=1) for article in articles])
    return titles, (least >> np.uint64(32)).astype(np.uint16)


def candidates(titles: NDArray[np.int64], signatures: NDArray[np.uint16]) -> NDArray[np.intp]:
    """Pairs of row numbers, the lower first."""
    found = list(_neighbours(titles))
    for band in np.split(signatures, BANDS, axis=1):
        for pairs in _neighbours(band.astype(np.int64) @ (1 << 16 * np.arange(ROWS))):
            agreement = (signatures[pairs[:, 0]] == signatures[pairs[:, 1]]).mean(axis=1)
            found.append(pairs[agreement >= LEAST_AGREEMENT])
    return np.unique(np.concatenate(found), axis=0)


def _neighbours(keys: NDArray[np.int64]) -> Iterator[NDArray[np.intp]]:
    order = np.argsort(keys, kind="stable")
    for step in range(1, NEIGHBOURS + 1):
        pairs = np.column_stack([order[:-step], order[step:]])
        yield pairs[keys[pairs[:, 0]] == keys[pairs[:, 1]]]


def likeness(first: Article, second: Article) -> Duplicate.Likeness | None:
    ours, theirs = (set(_word_pairs(article).tolist()) for article in (first, second))
    shared, is_short = len(ours & theirs) / len(ours | theirs), min(len(ours), len(theirs)) < SHORT_TEXT
    names = [{word for word in _words(" ".join(a.authors)) if len(word) > 2} for a in (first, second)]
    common_author = bool(names[0] & names[1])
    title = _bare_title(first)
    same_title = bool(title) and title == _bare_title(second)
    if not is_short and shared >= SAME_TEXT:
        return Duplicate.Likeness.TITLE if same_title else Duplicate.Likeness.TEXT
    # With little text to go by, other authors settle it, and a title such as "Reply" says nothing.
    if not common_author and (all(names) or len(title) < SHORT_TITLE):
        return None
    if same_title:
        return Duplicate.Likeness.TITLE
    return Duplicate.Likeness.TEXT if shared >= SAME_SHORT_TEXT else None
