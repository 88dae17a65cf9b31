"""The quick model's view of sentences: kernel ridge regression on their words, letters and embeddings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

from classifiers.data import Document, Examples, Floats
from classifiers.evaluation.calibration import Prior, combine, fit_combination
from classifiers.model import FOLDS, Progress, fold_numbers, key_hashes, portion
from classifiers.quick.answers import Answers
from classifiers.quick.embedding_signals import description_directions
from classifiers.quick.label_propagation import ridge, spread, surroundings
from classifiers.quick.words.bag_of_words import BagOfWords
from classifiers.text.features import BATCH
from classifiers.text.normalising import plain
from classifiers.text.words import Integers, blocks

_REMEMBERED = 5000  # The last so many examples. Time grows with the cube of this, and of the next.
_ROOM = 4000  # Unlabelled sentences fill the examples up to this,
_PLENTY = 2000  # unless there are so many examples that they would add nothing.
_VIEWS = 3  # Words, letters and embeddings, which count alike.
_SHARPNESS = 2
_RIDGE = 0.2
_PRIORS = (
    Prior(7, 2, 0.01),  # Kernel ridge
    Prior(0.1, 0.15, 0.01),  # Words
    Prior(13, 4, 0.01),  # Description
    Prior(-1.2, 1, 0.01),  # Intercept
)
_LETTERS = HashingVectorizer(
    analyzer="char", ngram_range=(4, 4), n_features=2**17, alternate_sign=False, norm=None, dtype=np.float32
)
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class KernelRidge:
    idf: Floats  # Of the runs of four letters.
    weights: Floats  # Of the words, then of those runs.
    centre: Floats  # The average embedding.
    places: NDArray[np.float16]  # The remembered sentences' embeddings, as seen from there.
    duals: Floats
    description: Floats  # A direction, and then its intercept.
    coefficients: Floats

    @classmethod
    def fit(
        cls,
        examples: Examples,
        answers: Answers,
        bag_of_words: BagOfWords,
        words: Floats,
        vectors: Floats,
        progress: Progress,
    ) -> tuple[Self, Floats]:
        """Fits the regression, and stacks it with the words' log odds.

        `words` holds out-of-fold log odds of non-compliant, and so does the result.
        """
        documents = examples.documents
        risk = examples.positive
        truth, weights = (array[:, risk] for array in answers.teaching)
        labelled = np.flatnonzero(weights)[-_REMEMBERED:]
        rows = np.r_[labelled, _unlabelled(documents, weights, len(labelled))]
        remembered = [documents[row] for row in rows]
        letters = _letters(remembered)
        idf = np.log((len(rows) + 1) / (letters.getnnz(axis=0) + 1), dtype=np.float32) + 1
        features = _features(bag_of_words, remembered, letters, idf)
        centre = (vectors.sum(axis=0) / (len(vectors) + 1)).astype(np.float32)
        places = _place(vectors[rows], centre).astype(np.float16)
        kernel = np.empty((len(rows), len(rows)), np.float32)
        for start in range(0, len(rows), BATCH):
            progress(0.4 * start / len(rows), "Comparing examples")
            part = slice(start, start + BATCH)
            kernel[part] = (features[part] @ features.T).toarray() + _nearness(places[part], places)
        kernel /= _VIEWS
        folds = fold_numbers(remembered[: len(labelled)])
        duals, left_out = _regress(
            kernel, truth[labelled], weights[labelled], folds, portion(progress, 0.4, 0.9)
        )
        duals /= _VIEWS
        directions = description_directions(examples.labels, vectors[answers.weights.usual])
        coefficients = np.zeros((1, len(_PRIORS)), np.float32)
        model = cls(idf, duals @ features, centre, places, duals, directions[:, risk], coefficients)
        margins = np.zeros(len(documents), np.float32)
        margins[labelled] = left_out
        others = np.setdiff1d(np.arange(len(documents)), labelled)
        for start in range(0, len(others), BATCH):
            progress(0.9 + 0.1 * start / len(others), "Calibrating")
            batch = others[start : start + BATCH]
            margins[batch] = model._margins(bag_of_words, [documents[row] for row in batch], vectors[batch])
        signals = model._signals(margins, words, vectors)
        sample = answers.sample
        coefficients[:] = fit_combination(
            signals, sample.targets[:, [risk]], sample.weights[:, [risk]], _PRIORS
        )
        return model, combine(signals, coefficients)[:, 0]

    @property
    def size(self) -> int:
        return len(self.centre)

    def logits(
        self, bag_of_words: BagOfWords, documents: Sequence[Document], words: Floats, vectors: Floats
    ) -> Floats:
        signals = self._signals(self._margins(bag_of_words, documents, vectors), words, vectors)
        return combine(signals, self.coefficients)[:, 0]

    def _margins(self, bag_of_words: BagOfWords, documents: Sequence[Document], vectors: Floats) -> Floats:
        features = _features(bag_of_words, documents, _letters(documents), self.idf)
        return features @ self.weights + _nearness(_place(vectors, self.centre), self.places) @ self.duals

    def _signals(self, margins: Floats, words: Floats, vectors: Floats) -> list[Floats]:
        described = vectors @ self.description[:-1] + self.description[-1]
        return [signal[:, None] for signal in (margins, words, described)]


def _unlabelled(documents: list[Document], weights: Floats, labelled: int) -> Integers:
    rows = np.flatnonzero(weights == 0)
    room = _ROOM - labelled if 0 < labelled < _PLENTY else 0
    return rows[np.argsort(key_hashes([documents[row] for row in rows]), kind="stable")[:room]]


def _regress(
    kernel: Floats, truth: Floats, weights: Floats, folds: Integers, progress: Progress
) -> tuple[Floats, Floats]:
    """The dual weights, and the out-of-fold margins of the labelled sentences, which come first."""
    labelled = len(truth)
    unlabelled = np.arange(len(truth), len(kernel))
    centred = truth - (truth.sum() + 1) / (labelled + 2)
    penalties = _RIDGE / np.r_[weights, np.ones(len(unlabelled))]
    similarity = surroundings(kernel, labelled) if len(unlabelled) else None
    duals = np.zeros(len(kernel), np.float32)
    margins = np.zeros(labelled, np.float32)
    for fold in range(FOLDS + 1):  # No sentence is in the last fold, whose weights are the ones kept.
        progress(fold / (FOLDS + 1), "Learning from sentences")
        used = folds != fold
        if not used.any() or (fold < FOLDS and used.all()):
            continue
        rows = np.r_[np.flatnonzero(used), unlabelled]
        targets = (
            centred
            if similarity is None
            else np.r_[centred, spread(similarity, centred, weights, used)[labelled:]]
        )
        duals = ridge(kernel[np.ix_(rows, rows)], targets[rows], penalties[rows])
        margins[~used] = kernel[np.ix_(np.flatnonzero(~used), rows)] @ duals
    return duals, margins


def _letters(documents: Sequence[Document]) -> sparse.csr_matrix:
    texts = [f" {_DIGIT.sub('0', plain(blocks(document)[0]))} " for document in documents]
    return _LETTERS.transform(texts or [""])[: len(texts)]


def _features(
    bag_of_words: BagOfWords, documents: Sequence[Document], letters: sparse.csr_matrix, idf: Floats
) -> sparse.csr_matrix:
    letters.data = (1 + np.log(letters.data)) * idf[letters.indices]
    return sparse.hstack(
        [bag_of_words.features(documents), normalize(letters) if documents else letters], "csr"
    )


def _place(vectors: Floats, centre: Floats) -> Floats:
    centred = vectors - centre
    return centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9)


def _nearness(places: NDArray[np.floating], others: NDArray[np.float16]) -> Floats:
    return np.exp(_SHARPNESS * (places.astype(np.float32) @ others.astype(np.float32).T - 1))
