"""Frozen sentence embeddings for documents and labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from classifiers.data import Document, Examples, Floats, Label
from classifiers.model import Progress, silent
from classifiers.neural.encoders import DEFAULT_EMBEDDER, Encoder, load_encoder, resolve
from classifiers.neural.inference import Runner, openvino_is_on
from classifiers.neural.tokens import Tokens, tokenise_plainly

MAX_TOKENS = 256

_MOST_SYNONYMS = 5


class MeanPooled(nn.Module):
    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Return the vectors of the documents, and of their tokens."""
        states = self.encoder(**inputs).last_hidden_state.float()
        present = inputs["attention_mask"][:, :, None]
        return (states * present).sum(dim=1) / present.sum(dim=1), states


class Embedder:
    """Embeds text as the mean of an encoder's token vectors, at unit length."""

    def __init__(self, name: str | Encoder = DEFAULT_EMBEDDER) -> None:
        if isinstance(name, Encoder):
            self._runner = _runner_on(name)
        elif not Path(name).exists() and openvino_is_on():
            self._runner = _load_and_keep(resolve(name))
        else:  # A folder's files may change, and a GPU's memory is wanted back.
            self._runner = _load(name)
        self.size: int = self._runner.encoder.network.config.hidden_size
        self.runtime = self._runner.runtime

    def documents(self, documents: Sequence[Document], progress: Progress = silent) -> Floats:
        vectors = np.zeros((len(documents), self.size), np.float32)
        for position, mean in self._runner.rows(documents, progress, "Embedding"):
            vectors[position] = _at_unit_length(mean)
        return vectors

    def run(
        self, documents: Sequence[Document], progress: Progress
    ) -> Iterator[tuple[int, tuple[Floats, Tokens, Floats]]]:
        """Yield each document's position, with its embedding, its tokens and their vectors."""
        for position, (mean, tokens, states) in self._runner.run(documents, progress, "Embedding"):
            yield position, (_at_unit_length(mean), tokens, states)

    def labels(self, labels: Sequence[Label]) -> Floats:
        return self.documents([label_document(label) for label in labels])

    def fill_examples(self, examples: Examples, progress: Progress = silent) -> Examples:
        vectors = zip(examples.labels, self.labels(examples.labels), strict=True)
        labels = [replace(label, embedding=vector) for label, vector in vectors]
        return replace(examples, labels=labels, documents=self.fill(examples.documents, progress))

    def fill(self, documents: Sequence[Document], progress: Progress = silent) -> list[Document]:
        """Give an embedding to each document that lacks one."""
        vectors = iter(self.documents([item for item in documents if item.embedding is None], progress))
        return [
            replace(item, embedding=next(vectors)) if item.embedding is None else item for item in documents
        ]


def _runner_on(encoder: Encoder) -> Runner:
    return Runner(MeanPooled(encoder.network), encoder, partial(tokenise_plainly, encoder, limit=MAX_TOKENS))


def _load(name: str) -> Runner:
    encoder = load_encoder(name)
    runner = _runner_on(encoder)
    encoder.network.to("meta")  # Frees the weights, of which the runner has its own copy.
    return runner


_load_and_keep = lru_cache(maxsize=2)(_load)  # Compiling takes seconds.


def label_document(label: Label) -> Document:
    names = ", ".join([label.name, *label.synonyms[:_MOST_SYNONYMS]])
    return Document(label.name, f"{names}.", label.description)


def _at_unit_length(vector: Floats) -> Floats:
    return vector / np.linalg.norm(vector)
