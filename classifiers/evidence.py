"""Evidence from the quick model's word weights. Light enough for the web process: numpy only."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, zip_longest
from pathlib import Path
from threading import Lock
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from classifiers import storage
from classifiers.data import Document, Evidence, Floats, Passages, Span
from classifiers.labels.sparse_weights import SparseWeights
from classifiers.quick.rationales import Rationales, SentenceFeatures
from classifiers.tasks.base import Task
from classifiers.tasks.registry import TASKS
from classifiers.text.spans import MAX_PHRASES, select_evidence
from classifiers.text.words import WORD, Vocabulary, blocks, count_features, find_features

_WORDS = "words.safetensors"
_RATIONALES = "rationales."
_loading = Lock()  # Or every thread would load a new version for itself.


@dataclass(frozen=True)
class WordWeights:
    """What each word and word pair adds to each label's logit."""

    task: Task
    labels: list[str]
    vocabulary: Vocabulary
    weights: SparseWeights
    rationales: Rationales | None = None

    def save(self, folder: Path) -> None:
        arrays: dict[str, Any] = {
            "ids": self.vocabulary.ids,
            "idf": self.vocabulary.idf,
            **vars(self.weights),
        }
        if self.rationales:
            arrays |= {_RATIONALES + name: array for name, array in vars(self.rationales).items()}
        storage.write_arrays(folder / _WORDS, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = storage.read_manifest(folder, "quick")
        arrays = storage.read_arrays(folder / _WORDS)
        taught = {
            name.removeprefix(_RATIONALES): arrays[name] for name in arrays if name.startswith(_RATIONALES)
        }
        if "weights" in arrays:  # As in format 0.1.
            weights = SparseWeights.of_dense(arrays["weights"])
        else:
            weights = SparseWeights(arrays["starts"], arrays["columns"], arrays["values"])
        return cls(
            TASKS[manifest["task"]],
            manifest["labels"],
            Vocabulary(arrays["ids"], arrays["idf"]),
            weights,
            Rationales(**taught) if taught else None,
        )

    def block(self, features: NDArray[np.integer], labels: Sequence[int]) -> Floats:
        """Returns the weights of these features for the labels in these columns."""
        return self.weights.block(features, labels)

    def explain(self, document: Document, labels: Container[str] | None = None) -> Evidence:
        """Shares each feature's part of the logit among the words that it was found in."""
        whole, heading = blocks(document)
        found = find_features([whole, heading])
        counts = count_features(found)
        columns, values = self.vocabulary.weigh(counts)
        cells = np.searchsorted(counts.ids, found.ids)
        # Both blocks begin with the title. The keywords after it are in no field, so they get no place.
        places = [match.start() for match in WORD.finditer(whole)]
        places += [
            match.start() if match.start() < len(document.title) else -1 for match in WORD.finditer(heading)
        ]
        known = columns[cells] >= 0
        cells = cells[known]
        sought = self.task.sought_columns(self.labels)
        sought = [column for column in sought if labels is None or self.labels[column] in labels]
        halves = self.block(columns[cells], sought) * (values / counts.counts / 2)[cells, None]
        starts = np.array(places, dtype=np.int64)[np.concatenate([found.first[known], found.last[known]])]
        strengths = np.vstack([halves, halves], dtype=np.float32)
        names = [self.labels[column] for column in sought]
        return select_evidence(document, names, starts, strengths, self._sentence_scores(document, sought))

    def _sentence_scores(self, document: Document, labels: Sequence[int]) -> Floats:
        sentences = SentenceFeatures(document, self.vocabulary)
        unaided = sentences.unaided_scores(self.block(sentences.words, labels))
        return unaided + self.rationales.corrections(sentences, labels) if self.rationales else unaided


def explain(folder: Path, document: Document, labels: Container[str] | None = None) -> Evidence:
    """The evidence of the quick model saved in `folder`, for all its labels or those named.

    Safe to call from several threads.
    """
    folder = Path(folder)
    try:
        status = (folder / _WORDS).stat()
    except OSError:
        return WordWeights.load(folder).explain(document, labels)  # Loading says what is wrong.
    latest = _latest_in(folder.parent)
    with _loading:
        if (version := (folder, status.st_ino, status.st_mtime_ns)) not in latest:
            latest.clear()
            latest[version] = WordWeights.load(folder)
        weights = latest[version]
    return weights.explain(document, labels)


@lru_cache(maxsize=4)
def _latest_in(versions: Path) -> dict[tuple[Path, int, int], WordWeights]:
    """Returns the cache that holds one version of a collection's weights.

    Each refit makes a new version beside the last, whose tens of megabytes are then of no more use.
    """
    return {}


def merge(first: Evidence, second: Evidence) -> Evidence:
    """Takes each label's phrases from both in turn, without overlaps, and the first one's sentence."""
    merged = {}
    for label in first | second:
        ours, theirs = (Passages(evidence.get(label, [])) for evidence in (first, second))
        phrases: list[Span] = []
        for span in chain.from_iterable(zip_longest(ours.phrases, theirs.phrases)):
            if span and not any(span.overlaps(kept) for kept in phrases):
                phrases.append(span)
        merged[label] = Passages.of(phrases[:MAX_PHRASES], (ours or theirs).sentence)
    return merged
