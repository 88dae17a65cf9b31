"""Running an LWAN over documents."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from classifiers import compute
from classifiers.data import Document, Floats
from classifiers.encoders import Encoder
from classifiers.lwan.network import Network
from classifiers.lwan.settings import Settings
from classifiers.model import Progress, silent
from classifiers.tokens import CHUNK, Tokens, pad, run_batches, tokenise


def read(
    encoder: Encoder, settings: Settings, documents: Sequence[Document], progress: Progress = silent
) -> list[Tokens]:
    tokens = []
    for start in range(0, len(documents), CHUNK):
        progress(start / len(documents), "Reading the examples")
        tokens += tokenise(
            encoder, documents[start : start + CHUNK], settings.max_tokens, terse=settings.terse
        )
    return tokens


class Scorer:
    """A fast, frozen copy of a network."""

    def __init__(self, network: Network, encoder: Encoder, settings: Settings) -> None:
        self._network, self._encoder, self._settings = compute.fast_copy(network), encoder, settings

    def logits(self, documents: Sequence[Document], progress: Progress) -> Floats:
        logits = np.zeros((len(documents), self._network.outputs.out_features), np.float32)
        for position, (row, _, _) in self.run(documents, progress):
            logits[position] = row
        return logits

    def run(
        self, documents: Sequence[Document], progress: Progress
    ) -> Iterator[tuple[int, tuple[Floats, Tokens, Floats]]]:
        """Each document's position, with its logits, its tokens and their strengths."""
        return run_batches(
            self._score, partial(read, self._encoder, self._settings), documents, progress, "Scoring"
        )

    def _score(self, batch: Sequence[Tokens]) -> list[tuple[Floats, Tokens, Floats]]:
        logits, strengths = (output.cpu().numpy() for output in self._network(pad(self._encoder, batch)))
        return [(logits[row], tokens, strengths[row, : len(tokens.ids)]) for row, tokens in enumerate(batch)]
