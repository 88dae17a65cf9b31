"""Compiling a network in the fastest precision that gives its answers."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import openvino
import torch
from torch import nn

from classifiers.data import Document, Floats
from classifiers.neural.compiled.graphs import graph_of
from classifiers.neural.compiled.quantising import quantised
from classifiers.neural.errors import first_line
from classifiers.neural.tokens import Inputs

logger = logging.getLogger(__name__)

_TOLERANCE = 0.12  # Of the outputs' length. For an embedding, that is a cosine of 0.993.


class CompiledNetwork:
    """Runs one batch for each thread that calls it, each on one core."""

    def __init__(self, graph: openvino.Model, *, integers: bool, floats: str) -> None:
        self.precision = f"int8 and {floats}" if integers else floats
        cores = torch.get_num_threads()
        options = {
            "INFERENCE_PRECISION_HINT": floats,
            "INFERENCE_NUM_THREADS": cores,
            "NUM_STREAMS": cores,
            "ENABLE_HYPER_THREADING": True,  # Torch has counted the cores already.
            "ENABLE_CPU_PINNING": False,  # Every worker would take the same ones.
        }
        self._model = openvino.compile_model(graph, "CPU", options)

    def __call__(self, inputs: Inputs) -> tuple[Floats, Floats]:
        request = self._model.create_infer_request()
        request.start_async(list(inputs.values()))
        request.wait()
        by_document, by_token = (tensor.data.copy() for tensor in request.output_tensors)
        return by_document, by_token


def sample_documents() -> list[Document]:
    """Return made-up abstracts and sentences, on which a network's ranges and errors are measured."""
    lines = Path(__file__).with_name("sample.txt").read_text(encoding="utf-8").splitlines()
    parts = (line.partition(" | ") for line in lines)
    return [Document(title, title, abstract) for title, _, abstract in parts]


def compile_network(
    network: nn.Module, sample: Sequence[Inputs], *, integers: bool
) -> CompiledNetwork | None:
    """Return None if OpenVINO cannot give this network's answers."""
    expected = np.concatenate([_by_torch(network, inputs) for inputs in sample])
    problem = "its answers differ"
    try:
        for candidate in _candidates(graph_of(network, sample[0]), sample, integers=integers):
            found = np.concatenate([candidate(inputs)[0] for inputs in sample])
            if np.linalg.norm(found - expected) <= _TOLERANCE * np.linalg.norm(expected):
                return candidate
    except Exception as error:  # Tracing and converting have no common base for the ways in which they fail.
        problem = first_line(error)
    logger.warning("OpenVINO cannot run this model, so it runs more slowly. The cause: %s.", problem)
    return None


@torch.inference_mode()
def _by_torch(network: nn.Module, inputs: Inputs) -> Floats:
    by_document: Floats = network({name: torch.from_numpy(array) for name, array in inputs.items()})[
        0
    ].numpy()
    return by_document


def _candidates(
    exact: openvino.Model, sample: Sequence[Inputs], *, integers: bool
) -> Iterator[CompiledNetwork]:
    """Yield the precisions that this processor has, fastest first."""
    has_bfloat16 = "BF16" in openvino.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    for graph in (quantised(exact, sample), exact) if integers else (exact,):
        for floats in ("bf16", "f32") if has_bfloat16 else ("f32",):
            yield CompiledNetwork(graph, integers=graph is not exact, floats=floats)
