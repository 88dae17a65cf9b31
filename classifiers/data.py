"""What goes into a model and what comes out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from classifiers.tasks.base import Task
from classifiers.tasks.multi_label import MultiLabel
from classifiers.tasks.registry import task_for_labels

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]

# How each answer came to be known. A number above these stands for a file, which may or may not be a sample.
Sources = NDArray[np.int32]
SAMPLED = 0  # Its document was drawn at random, or because a model was unsure of it.
PICKED = -1  # Its document was chosen for the answer: by a list, a search, or as the likeliest.

_UNSTATED = MultiLabel()


class Span(NamedTuple):
    """Code points `start` to `end` of a document's title, abstract or text."""

    field: str
    start: int
    end: int

    def overlaps(self, other: Span) -> bool:
        return self.field == other.field and self.start < other.end and other.start < self.end


@dataclass(frozen=True, slots=True)
class Document:
    """An article, or a lone sentence in `text`."""

    key: str  # Splits and folds hash it, so a document stays on its side as the data grows.
    title: str = ""
    abstract: str = ""
    text: str = ""
    keywords: tuple[str, ...] = ()
    publication_types: tuple[str, ...] = ()
    embedding: Floats | None = field(default=None, compare=False)
    group: str = ""  # Sentences of one document share it, and then splits and folds hash it instead.
    synthetic: bool = False  # A reworded copy: learnt from, but never calibrated or measured on.
    # By label name: the sentences that people marked as its evidence.
    marked: Mapping[str, Sequence[Span]] = field(default=frozendict(), compare=False)


@dataclass(frozen=True, slots=True)
class Label:
    name: str
    description: str = ""
    embedding: Floats | None = field(default=None, compare=False)
    synonyms: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()  # Their names.
    group: str = ""  # A document has at most one label of a group,
    required: bool = False  # and exactly one if the group is required.


@dataclass(frozen=True, slots=True)
class Further:
    """More labelled documents than a fit can hold. Only the quick model's words learn from them."""

    size: int = 0
    readers: Sequence[Callable[[], Examples]] = ()  # One for each part.

    def __iter__(self) -> Iterator[Examples]:
        return (read() for read in self.readers)


@dataclass(frozen=True, slots=True)
class Examples:
    labels: list[Label]
    documents: list[Document]
    targets: Floats  # Documents by labels: 1 applies, 0 does not, NaN was not judged.
    weights: Floats | None = None  # For each document, or for each target.
    sources: Sources | None = None  # For each target. Without them, all are sampled.
    task: Task = _UNSTATED  # By default, the one that the labels' names imply.
    further: Further = field(default_factory=Further)

    def __post_init__(self) -> None:
        if self.task is _UNSTATED:
            object.__setattr__(self, "task", task_for_labels(self.names))

    @property
    def names(self) -> list[str]:
        return [label.name for label in self.labels]

    @property
    def positive(self) -> int:
        """The column of a binary task's positive label."""
        return self.task.sought_columns(self.names)[0]


class Passages(list[Span]):
    """One label's evidence. As a list, it holds the phrases and then the sentence."""

    @classmethod
    def of(cls, phrases: list[Span], sentence: Span) -> Self:
        return cls([*phrases, sentence])

    @property
    def phrases(self) -> list[Span]:
        """The words that speak for the label: the best of its sentence, and then the strongest."""
        return self[:-1]

    @property
    def sentence(self) -> Span:
        """The sentence that speaks most for the label."""
        return self[-1]


Evidence = dict[str, Passages]  # By label name.


@dataclass(frozen=True, slots=True)
class Prediction:
    labels: list[str]
    scores: dict[str, float]
    evidence: Evidence
