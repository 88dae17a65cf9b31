"""Frozen sentence embeddings for documents and labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from classifiers import compute
from classifiers.data import Document, Examples, Floats, Label
from classifiers.encoders import DEFAULT_EMBEDDER, Encoder, load_encoder
from classifiers.model import Progress, silent
from classifiers.tokens import Tokens, pad, run_batches, tokenise

_MAX_TOKENS = 256


class Embedder:
    """The mean of an encoder's token vectors, at unit length."""

    def __init__(self, name: str | Encoder = DEFAULT_EMBEDDER) -> None:
        encoder = name if isinstance(name, Encoder) else load_encoder(name)
        self._encoder = replace(encoder, network=compute.fast_copy(encoder.network))
        self.size: int = encoder.network.config.hidden_size

    def documents(self, documents: Sequence[Document], progress: Progress = silent) -> Floats:
        vectors = np.zeros((len(documents), self.size), np.float32)
        for position, vector in run_batches(self._embed, self._read, documents, progress, "Embedding"):
            vectors[position] = vector
        return vectors

    def labels(self, labels: Sequence[Label]) -> Floats:
        return self.documents([Document(label.name, f"{label.name}.", label.description) for label in labels])

    def fill_examples(self, examples: Examples, progress: Progress = silent) -> Examples:
        vectors = zip(examples.labels, self.labels(examples.labels), strict=True)
        labels = [replace(label, embedding=vector) for label, vector in vectors]
        return replace(examples, labels=labels, documents=self.fill(examples.documents, progress))

    def fill(self, documents: Sequence[Document], progress: Progress = silent) -> list[Document]:
        """The documents, each with an embedding: its own if it has one."""
        vectors = iter(self.documents([item for item in documents if item.embedding is None], progress))
        return [
            replace(item, embedding=next(vectors)) if item.embedding is None else item for item in documents
        ]

    def _read(self, documents: Sequence[Document]) -> list[Tokens]:
        return tokenise(self._encoder, documents, _MAX_TOKENS, pair=False)

    def _embed(self, batch: Sequence[Tokens]) -> list[Floats]:
        inputs = pad(self._encoder, batch)
        states = self._encoder.network(**inputs).last_hidden_state.float()
        total = (states * inputs["attention_mask"][:, :, None]).sum(dim=1)
        return list(torch.nn.functional.normalize(total, dim=1).cpu().numpy())
