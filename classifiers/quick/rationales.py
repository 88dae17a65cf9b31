"""Ranks a document's sentences as the rationale for a label. Light enough for the web process: numpy only."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifiers.data import Document, Floats
from classifiers.text.spans import position_prior, positions, sentences_of
from classifiers.text.words import Integers, Vocabulary, count_documents

ANY_LABEL = -1  # In place of a label's column: what marked sentences have in common, whatever their label.

_KNOTS = np.linspace(0, 1, 6)  # A position is read as its nearness to each of these.
_POSITION_VALUE = 0.5
_UNAIDED_SCALE = 0.7  # About how often the best sentence is a marked one, so that it is on the marks' scale.
_LIFT_SCALE = 0.4
_SLIGHT_LIFT = 2  # Keeps the best sentence's share low while no word is telling.


class SentenceFeatures:
    """A document's sentences, as the cells of a sparse matrix of sentences by features."""

    def __init__(self, document: Document, vocabulary: Vocabulary) -> None:
        self.spans = sentences_of(document)
        self.prior = position_prior(self.spans)
        texts = [getattr(document, name)[start:end] for name, start, end in self.spans]
        counts = count_documents([Document("", abstract=text) for text in texts])
        columns, values = vocabulary.weigh(counts)
        known = columns >= 0
        self.words = columns[known].astype(np.int64)  # Their columns in the vocabulary.
        self._word_rows = counts.rows[known].astype(np.int64)
        self._word_values = values[known]
        self._idf = vocabulary.idf[self.words]

        # The position's features follow the words', and a title has one to itself.
        in_title = np.array([span.field == "title" for span in self.spans], dtype=bool)
        nearness = (1 - abs(positions(self.spans)[:, None] - _KNOTS) / _KNOTS[1]).clip(0)
        places = np.column_stack([nearness * ~in_title[:, None], in_title])
        rows, knots = np.nonzero(places)
        self.rows = np.concatenate([self._word_rows, rows])
        self.columns = np.concatenate([self.words, len(vocabulary.ids) + knots])
        self.values = np.concatenate([self._word_values, _POSITION_VALUE * places[rows, knots]])

    def unaided_scores(self, word_weights: Floats) -> Floats:
        """Scores the sentences by the words that speak for each label, and by their position.

        `word_weights` is `self.words` by labels. The result is sentences by labels.
        """
        positive = word_weights.clip(0)
        in_total = self.sums(self._word_rows, positive * self._word_values[:, None])
        at_their_best = np.sqrt(self.sums(self._word_rows, (positive * self._idf[:, None]) ** 2))
        strength = (_share_of_best(in_total) + _share_of_best(at_their_best)) / 2
        return (_UNAIDED_SCALE * strength * self.prior[:, None]).astype(np.float32)

    def sums(self, rows: Integers, values: Floats) -> Floats:
        totals = np.zeros((len(self.spans), values.shape[1]), np.float32)
        np.add.at(totals, rows, values)
        return totals


@dataclass(frozen=True)
class Rationales:
    """What marked sentences have taught about some pairs of a feature and a label."""

    keys: Integers  # Sorted. See `feature_keys`.
    weights: Floats  # Corrections to the unaided score.
    lifts: Floats  # The log of how much likelier a sentence is to be marked if it has the word, or else 0.

    def corrections(self, sentences: SentenceFeatures, labels: Sequence[int]) -> Floats:
        """Returns what to add to the sentences' unaided scores, for the labels in these columns."""
        wanted = feature_keys(sentences.columns[:, None], np.array([ANY_LABEL, *labels]))
        places = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
        found = self.keys[places] == wanted
        linear = sentences.sums(sentences.rows, found * self.weights[places] * sentences.values[:, None])
        # The fourth power lets one telling word outweigh many slight ones.
        telling = np.sqrt(sentences.sums(sentences.rows, (found * self.lifts[places])[:, 1:] ** 4))
        share = telling / (telling.max(axis=0, initial=0) + _SLIGHT_LIFT)
        return linear[:, :1] + linear[:, 1:] + _LIFT_SCALE * share * sentences.prior[:, None]


def feature_keys(features: Integers, labels: Integers | int) -> Integers:
    """Returns one number for each pair of a feature and a label's column."""
    return (np.int64(labels) - ANY_LABEL) << 32 | features


def key_parts(keys: Integers) -> tuple[Integers, Integers]:
    """Returns the features and the labels' columns that the keys stand for."""
    return keys & 0xFFFFFFFF, (keys >> 32) + ANY_LABEL


def _share_of_best(scores: Floats) -> Floats:
    return scores / scores.max(axis=0, initial=1e-9)
