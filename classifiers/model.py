"""The interface that every model kind shares."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from classifiers.data import Document, Evidence, Examples, Flags, Floats, Prediction
from classifiers.labels.groups import Group, within_groups
from classifiers.tasks.base import Task

MIN_EXAMPLES = 20  # The fewest labelled documents that a deep model trains on.
FOLDS = 4

Progress = Callable[[float, str], None]  # The share done, and a short phrase. It may raise to cancel.


class ModelError(Exception):
    """A failure that the user can act on, in plain words."""


def silent(fraction: float, phrase: str) -> None:
    """The progress callback of a caller that does not watch."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """The callback for a step that fills `start` to `end` of the whole."""
    return lambda fraction, phrase: progress(start + (end - start) * fraction, phrase)


@dataclass(frozen=True)
class Options:
    encoder: str | None = None
    seed: int = 0
    preset: str = "default"
    checkpoints: Path | None = None  # Training saves here, and resumes from here if the data is the same.
    start_from: Path | None = None  # An earlier model folder to start warm from.
    augment: tuple[str, ...] = ()  # Methods of `augmentation.copies`.
    augment_labels: tuple[str, ...] = ()  # By default, the rare ones.
    translators: tuple[str, ...] = ()  # The models that translate there and back. By default, Marian's.
    via: str = "Spanish"  # For a translator that must be told the language.
    cut: str = "recall"  # What a compliance model's alpha is chosen for: "recall" or "f1".
    recall: float = 0.95  # Of non-compliant sentences.

    def __post_init__(self) -> None:
        if self.cut not in ("recall", "f1"):
            raise ModelError(f"There is no cut called {self.cut!r}. Choose recall or f1.")
        if not 0 < self.recall < 1:
            raise ModelError("The recall to aim for must be above 0 and below 1, such as 0.95.")


@dataclass(frozen=True)
class HeldOut:
    """A model's scores for labelled documents that played no part in those scores."""

    keys: NDArray[np.uint64]
    scores: Floats
    targets: Floats


def key_hashes(documents: Sequence[Document]) -> NDArray[np.uint64]:
    return _hashes(document.key for document in documents)


def side_hashes(documents: Sequence[Document]) -> NDArray[np.uint64]:
    """What splits and folds go by, so that a group stays on one side."""
    return _hashes(document.group or document.key for document in documents)


def fold_numbers(documents: Sequence[Document]) -> NDArray[np.int64]:
    return ((side_hashes(documents) >> np.uint64(32)) % np.uint64(FOLDS)).astype(np.int64)


def _hashes(names: Iterable[str]) -> NDArray[np.uint64]:
    digests = (hashlib.blake2b(name.encode(), digest_size=8).digest() for name in names)
    return np.frombuffer(b"".join(digests), dtype="<u8").copy()


def are_real(documents: Sequence[Document]) -> Flags:
    return np.array([not document.synthetic for document in documents], dtype=bool)


def example_weights(examples: Examples) -> Floats:
    """How much each target counts, documents by labels: 0 where it was not judged."""
    names = {label.name for label in examples.labels}
    if not names or len(names) < len(examples.labels):
        raise ModelError("A model needs at least one label, and no two labels may share a name.")
    if examples.targets.shape != (len(examples.documents), len(examples.labels)):
        raise ValueError("Targets must have one row per document and one column per label.")
    judged = (~np.isnan(examples.targets)).astype(np.float32)
    if examples.weights is None:
        return judged
    weights = examples.weights.astype(np.float32)
    return judged * (weights if weights.ndim == 2 else weights[:, None])


def always_labelled(targets: Floats) -> bool:
    """Whether "no label" was never the answer. A no to just a few of the labels is not that answer."""
    count = targets.shape[1]
    rejected_most = (targets == 0).sum(axis=1) > count / 2
    return count > 1 and not (rejected_most & ~(targets == 1).any(axis=1)).any()


@dataclass(kw_only=True, eq=False, repr=False)
class Model(ABC):
    kind: ClassVar[str]

    task: Task
    labels: list[str]
    thresholds: Floats
    at_least_one: bool
    encoder: str | None
    embedder: str | None  # The sentence encoder whose vectors it wants in `Document.embedding`.
    details: dict[str, Any]
    held_out: HeldOut
    groups: Sequence[Group] = ()

    @classmethod
    @abstractmethod
    def fit(cls, examples: Examples, options: Options, progress: Progress = silent) -> Self: ...

    @classmethod
    @abstractmethod
    def load(cls, folder: Path) -> Self: ...

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def scores(self, documents: Sequence[Document], progress: Progress = silent) -> Floats:
        """Calibrated probabilities, documents by labels."""

    @abstractmethod
    def scores_with_evidence(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> tuple[Floats, list[Evidence]]: ...

    @property
    def positive(self) -> int:
        """The column of a binary task's positive label."""
        return self.task.sought_columns(self.labels)[0]

    def choose(self, scores: Floats) -> Flags:
        """Turns scores into suggestions."""
        chosen = self.task.choose(scores, self.thresholds, self.at_least_one, self.labels)
        return within_groups(chosen, scores, self.groups)

    def predict(self, documents: Sequence[Document], progress: Progress = silent) -> list[Prediction]:
        scores, evidence = self.scores_with_evidence(documents, progress)
        return [
            Prediction(
                labels=[self.labels[column] for column in np.flatnonzero(chosen)],
                scores=dict(zip(self.labels, row.tolist(), strict=True)),
                evidence=spans,
            )
            for row, chosen, spans in zip(scores, self.choose(scores), evidence, strict=True)
        ]
