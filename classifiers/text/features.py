"""Documents as a sparse matrix of weighted words."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from classifiers.data import Document, Examples, Floats, Label
from classifiers.labels.scale import are_many
from classifiers.model import Progress
from classifiers.text.words import Counts, Vocabulary, count_documents

BATCH = 1000

_MAX_FEATURES = 150_000
_MAX_FEATURES_OF_MANY = 60_000  # With many labels, each of which costs time for every feature.


def featurise(
    examples: Examples, progress: Progress
) -> tuple[Vocabulary, sparse.csr_matrix, sparse.csr_matrix]:
    """Learns a vocabulary, and returns it with the features of the documents and of the descriptions."""
    documents = examples.documents
    labels = examples.labels
    batches = []
    for start in range(0, max(len(documents), 1), BATCH):
        progress(start / max(len(documents), 1), "Reading words")
        batch = documents[start : start + BATCH]
        batches.append((count_documents(batch), len(batch)))
    described = count_documents([_as_document(label) for label in labels])
    limit = _MAX_FEATURES_OF_MANY if are_many(labels) else _MAX_FEATURES
    further = (
        count_documents(part.documents[start : start + BATCH])
        for part in examples.further
        for start in range(0, len(part.documents), BATCH)
    )
    total = len(documents) + examples.further.size + len(labels)
    vocabulary = Vocabulary.learn(chain((counts for counts, _ in batches), further), total, described, limit)
    features = sparse.vstack([word_matrix(vocabulary, *batch) for batch in batches], format="csr")
    return vocabulary, features, word_matrix(vocabulary, described, len(labels))


def _as_document(label: Label) -> Document:
    return Document(label.name, label.name, ". ".join([*label.synonyms, label.description]))


def features_of(vocabulary: Vocabulary, documents: Sequence[Document]) -> sparse.csr_matrix:
    batches = (documents[start : start + BATCH] for start in range(0, max(len(documents), 1), BATCH))
    parts = [word_matrix(vocabulary, count_documents(batch), len(batch)) for batch in batches]
    return sparse.vstack(parts, format="csr")


def reach_of(vocabulary: Vocabulary) -> Floats:
    """Each feature's typical size in a document, up to a factor: the root of its share, times its IDF."""
    idf = vocabulary.idf[:-1]
    return idf * np.exp(-idf / 2)


def word_matrix(vocabulary: Vocabulary, counts: Counts, documents: int) -> sparse.csr_matrix:
    columns, values = vocabulary.weigh(counts)
    known = columns >= 0
    starts = np.searchsorted(counts.rows[known], np.arange(documents + 1))
    return sparse.csr_matrix((values[known], columns[known], starts), shape=(documents, len(vocabulary.ids)))
