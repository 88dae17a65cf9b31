"""Running a network over documents: the one path for embedding, scoring and entailment."""

import copy
import logging
import math
import os
import platform
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib import import_module
from itertools import batched, groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from classifiers.data import Document, Evidence, Floats
from classifiers.model import Progress
from classifiers.neural import attention, device
from classifiers.neural.encoders import Encoder
from classifiers.neural.errors import first_line
from classifiers.neural.tokens import (
    ARTICLE_STEP,
    SENTENCE_STEP,
    Inputs,
    Tokeniser,
    Tokens,
    pad,
    padded_arrays,
)
from classifiers.text.spans import select_evidence
lazy from classifiers.neural.compiled.network import CompiledNetwork, compile_network, sample_documents

logger = logging.getLogger(__name__)

_CHUNK = 512  # Documents tokenised, and sorted by length, at a time.
_LONGEST_SENTENCE = 64  # In tokens. Up to this, a whole step of padding would be much of the work.
_OPENVINO_BATCH_TOKENS = 448  # Larger batches are no faster.
_FEWEST_TO_COMPILE = 1_000_000  # Weights in dense layers. A smaller network would not repay the seconds.

type _Numbered = tuple[int, Tokens]


class Output(NamedTuple):
    row: Floats
    tokens: Tokens
    by_token: Floats


class Runner:
    """A fast, frozen copy of a network that returns a row for each document and a row for each token.

    It runs in OpenVINO on an x86 processor, with 8-bit integers unless they are declined. On a GPU or
    another processor it runs in torch, in batches that are padded to a multiple of `step` tokens.
    """

    def __init__(
        self,
        network: nn.Module,
        encoder: Encoder,
        tokeniser: Tokeniser,
        step: int = ARTICLE_STEP,
        *,
        integers: bool = True,
    ) -> None:
        self.encoder = encoder
        self._tokeniser = tokeniser
        self._step = step
        compiled = self._compile(network, integers=integers) if _suits_openvino(network) else None
        self._network: CompiledNetwork | nn.Module = compiled or device.fast_copy(network)
        self.runtime = f"OpenVINO, {compiled.precision}" if compiled else "torch"

    def rows(
        self, documents: Sequence[Document], progress: Progress, phrase: str
    ) -> Iterator[tuple[int, Floats]]:
        """Yield each document's position and row, in no fixed order, in constant memory."""
        return self._each(self._rows, documents, progress, phrase)

    def run(
        self, documents: Sequence[Document], progress: Progress, phrase: str
    ) -> Iterator[tuple[int, Output]]:
        """Like `rows`, with each document's tokens and their rows."""
        return self._each(self._outputs, documents, progress, phrase)

    def _compile(self, network: nn.Module, *, integers: bool) -> CompiledNetwork | None:
        # Only the modules are copied here, since compiling copies the weights.
        frozen = copy.deepcopy(network, {id(weight): weight for weight in network.parameters()}).eval()
        attention.use_in(frozen)
        sample = [self._arrays([tokens]) for tokens in self._tokeniser(sample_documents())]
        return compile_network(frozen, sample, integers=integers)

    def _arrays(self, batch: Sequence[Tokens]) -> Inputs:
        return padded_arrays(self.encoder, batch, _padded_length(batch[0]))

    def _forward(self, batch: Sequence[Tokens]) -> Iterator[Floats]:
        """Return the network's two outputs. One that is not asked for never leaves the GPU."""
        if not isinstance(self._network, nn.Module):
            return iter(self._network(self._arrays(batch)))
        step = SENTENCE_STEP if len(batch[0].ids) <= _LONGEST_SENTENCE else self._step
        with torch.inference_mode():
            outputs = self._network(pad(self.encoder, batch, step))
        return (output.float().cpu().numpy() for output in outputs)

    def _rows(self, batch: Sequence[Tokens]) -> list[Floats]:
        return list(next(self._forward(batch)))

    def _outputs(self, batch: Sequence[Tokens]) -> list[Output]:
        rows, by_token = self._forward(batch)
        return [Output(rows[at], tokens, by_token[at, : len(tokens.ids)]) for at, tokens in enumerate(batch)]

    def _batches(self, documents: Sequence[Document]) -> Iterator[list[_Numbered]]:
        for number, chunk in enumerate(batched(documents, _CHUNK, strict=False)):
            longest_first = sorted(
                enumerate(self._tokeniser(chunk), number * _CHUNK), key=_length, reverse=True
            )
            yield from (_for_torch if isinstance(self._network, nn.Module) else _for_openvino)(longest_first)

    def _each[Result](
        self,
        work: Callable[[Sequence[Tokens]], Sequence[Result]],
        documents: Sequence[Document],
        progress: Progress,
        phrase: str,
    ) -> Iterator[tuple[int, Result]]:
        def run(batch: list[_Numbered]) -> list[tuple[int, Result]]:
            positions, tokenised = zip(*batch, strict=True)
            results = [result for part in device.in_parts(work, tokenised) for result in part]
            return list(zip(positions, results, strict=True))

        done = 0

        def heartbeat() -> None:
            progress(done / len(documents), phrase)

        with device.Streams() as streams:
            for results in streams.map(run, self._batches(documents), heartbeat):
                done += len(results)
                yield from results


def openvino_is_on() -> bool:
    return (
        device.device().type == "cpu"
        and platform.machine() in ("x86_64", "AMD64")
        and os.environ.get("LITCURATE_OPENVINO") != "off"
        and _openvino_loads()
    )


@cache
def _openvino_loads() -> bool:
    try:
        import_module("classifiers.neural.compiled.network")
    except Exception as error:  # A broken native library fails in many ways.
        logger.warning(
            "OpenVINO cannot be loaded, so models run more slowly. The cause: %s.", first_line(error)
        )
        return False
    return True


def _suits_openvino(network: nn.Module) -> bool:
    weights = sum(module.weight.numel() for module in network.modules() if isinstance(module, nn.Linear))
    return weights >= _FEWEST_TO_COMPILE and openvino_is_on()


def _length(numbered: _Numbered) -> int:
    return len(numbered[1].ids)


def _padded_length(tokens: Tokens) -> int:
    step = 4 if len(tokens.ids) <= _LONGEST_SENTENCE else 8
    return math.ceil(len(tokens.ids) / step) * step


def _for_torch(longest_first: list[_Numbered]) -> Iterator[list[_Numbered]]:
    while longest_first:
        size = max(1, device.batch_tokens() // _length(longest_first[0]))
        yield longest_first[:size]
        longest_first = longest_first[size:]


def _for_openvino(longest_first: list[_Numbered]) -> Iterator[list[_Numbered]]:
    """Cut batches of few shapes, since each new shape is compiled.

    A document's padding depends on it alone. Otherwise its batch could tip the rounding to integers.
    """
    for length, alike in groupby(longest_first, lambda numbered: _padded_length(numbered[1])):
        waiting = list(alike)
        while waiting:
            room = min(len(waiting), max(1, _OPENVINO_BATCH_TOKENS // length))
            size = 2 ** int(math.log2(room))
            yield waiting[:size]
            waiting = waiting[size:]


class Scorer:
    """Runs a fine-tuned network that gives logits, and what each token counts for, by label."""

    def __init__(
        self, network: nn.Module, encoder: Encoder, tokeniser: Tokeniser, labels: list[str], step: int
    ) -> None:
        self._runner = Runner(network, encoder, tokeniser, step)
        self._labels = labels

    def logits(self, documents: Sequence[Document], progress: Progress) -> Floats:
        logits = np.zeros((len(documents), len(self._labels)), np.float32)
        for position, row in self._runner.rows(documents, progress, "Scoring"):
            logits[position] = row
        return logits

    def logits_with_evidence(
        self, documents: Sequence[Document], progress: Progress
    ) -> tuple[Floats, list[Evidence]]:
        logits = np.zeros((len(documents), len(self._labels)), np.float32)
        evidence: list[Evidence] = [{} for _ in documents]
        for position, (row, tokens, strengths) in self._runner.run(documents, progress, "Scoring"):
            logits[position] = row
            evidence[position] = select_evidence(
                documents[position], self._labels, tokens.starts.astype(np.int64), strengths
            )
        return logits, evidence
