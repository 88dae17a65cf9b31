"""Learns from the sentences that people marked which ones they would mark next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from classifiers.data import Document, Floats
from classifiers.evidence import WordWeights
from classifiers.quick.rationales import ANY_LABEL, Rationales, SentenceFeatures, feature_keys, key_parts
from classifiers.text.words import Integers

MAX_MARKED_DOCUMENTS = 2000  # The last ones, which bounds a fit's time.

_OWN_SCALE = 1.5  # Above 1, a label's own features are shrunk less than those that all labels share.
_STEPS = 20
_SMOOTHING = 10  # Imagined sentences with each word, marked as often as any other.


class _Marked(NamedTuple):
    """One document's sentences, as they were marked for one label."""

    sentences: SentenceFeatures
    label: int
    marks: Floats
    unaided: Floats


def fit_rationales(documents: Sequence[Document], words: WordWeights) -> Rationales | None:
    """Returns what the documents' marked sentences teach, if they have any."""
    marked = _read(documents, words)
    if not marked:
        return None
    keys, weights = _fit_corrections(marked)
    return Rationales(keys, weights, _lifts(marked, keys, len(words.vocabulary.ids)))


def _read(documents: Sequence[Document], words: WordWeights) -> list[_Marked]:
    column_of = {label: column for column, label in enumerate(words.labels)}
    usable = [document for document in documents if document.marked and not document.synthetic]
    marked = []
    for document in usable[-MAX_MARKED_DOCUMENTS:]:
        labels = [label for label, spans in document.marked.items() if spans and label in column_of]
        columns = [column_of[label] for label in labels]
        sentences = SentenceFeatures(document, words.vocabulary)
        scores = sentences.unaided_scores(words.block(sentences.words, columns))
        for label, column, unaided in zip(labels, columns, scores.T, strict=True):
            marks = [any(map(sentence.overlaps, document.marked[label])) for sentence in sentences.spans]
            if any(marks):
                marked.append(_Marked(sentences, column, np.array(marks, np.float32), unaided))
    return marked


def _fit_corrections(marked: Sequence[_Marked]) -> tuple[Integers, Floats]:
    """Fits a ridge regression to what the unaided scores get wrong, so that a few marks change little."""
    rows, keys, values = [], [], []
    count = 0
    for each in marked:
        for label, scale in ((ANY_LABEL, 1), (each.label, _OWN_SCALE)):
            rows.append(count + each.sentences.rows)
            keys.append(feature_keys(each.sentences.columns, label))
            values.append(scale * each.sentences.values)
        count += len(each.marks)
    used, columns = np.unique(np.concatenate(keys), return_inverse=True)
    features = sparse.csr_matrix(
        (np.concatenate(values), (np.concatenate(rows), columns)), (count, len(used))
    )
    errors = np.concatenate([each.marks - each.unaided for each in marked])
    weights = lsqr(features, errors - errors.mean(), damp=1, iter_lim=_STEPS)[0]
    weights[key_parts(used)[1] != ANY_LABEL] *= _OWN_SCALE
    return used, weights.astype(np.float32)


def _lifts(marked: Sequence[_Marked], keys: Integers, word_count: int) -> Floats:
    """Compares the sentences marked for a label with all those of the marked documents, word by word."""
    documents = {each.sentences for each in marked}
    with_word = np.bincount(np.concatenate([sentences.columns for sentences in documents]))
    hits = np.concatenate(
        [
            feature_keys(each.sentences.columns[each.marks[each.sentences.rows] > 0], each.label)
            for each in marked
        ]
    )
    marked_with_word = np.bincount(np.searchsorted(keys, hits), minlength=len(keys))
    by_label = np.bincount([each.label for each in marked], [each.marks.sum() for each in marked])
    features, labels = key_parts(keys)
    usual = by_label[labels] / sum(len(sentences.spans) for sentences in documents)
    ratios = (marked_with_word / usual + _SMOOTHING) / (with_word[features] + _SMOOTHING)
    return (np.log(ratios).clip(0) * (features < word_count)).astype(np.float32)
