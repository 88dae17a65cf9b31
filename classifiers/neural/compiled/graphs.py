"""Converting a torch network to an OpenVINO graph.

Tracing takes seconds, so each architecture is traced once and cached. The cached graph has no weights:
it serves every retraining, and holds nothing that was learnt from users' text.
"""

import hashlib
import inspect
import uuid
import warnings
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import openvino
import torch
from openvino import opset13 as ops
from platformdirs import user_cache_path
from torch import Tensor, nn
from transformers import PreTrainedModel

from classifiers.neural.tokens import Inputs

_LIBRARIES = ("openvino", "torch", "transformers")


def graph_of(network: nn.Module, example: Inputs) -> openvino.Model:
    """Convert the network as it is now. The graph takes the example's inputs in order, in any shape."""
    weights = {name: weight.detach() for name, weight in network.named_parameters()}
    path = user_cache_path("litcurate") / "graphs" / f"{_architecture(network, example)}.xml"
    try:
        graph = openvino.Core().read_model(path)
    except RuntimeError:  # It is missing or damaged.
        graph = _trace(network, example, weights)
        with suppress(OSError, RuntimeError):  # A cache that cannot be written costs only time.
            _store(graph, path)
    for parameter, weight in zip(graph.get_parameters()[len(example) :], weights.values(), strict=True):
        parameter.output(0).replace(ops.constant(weight.contiguous().numpy()).output(0))
        graph.remove_parameter(parameter)
    graph.validate_nodes_and_infer_types()
    return graph


class _Weightless(nn.Module):
    """A network that takes its weights as further inputs."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, inputs: dict[str, Tensor], weights: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        outputs: tuple[Tensor, Tensor] = torch.func.functional_call(self.network, weights, (inputs,))
        return outputs


def _trace(network: nn.Module, example: Inputs, weights: dict[str, Tensor]) -> openvino.Model:
    # Tracing fixes a dimension of one, and must meet padding to keep the mask.
    inputs = {name: torch.tensor(array[:1].repeat(2, axis=0)) for name, array in example.items()}
    inputs["attention_mask"][1, -1] = 0
    any_shape = dict.fromkeys(inputs, (torch.export.Dim.AUTO, torch.export.Dim.AUTO))
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.export.export(
            _Weightless(network), (inputs, weights), dynamic_shapes=(any_shape, dict.fromkeys(weights))
        )
        return openvino.convert_model(program, share_weights=False)


def _store(graph: openvino.Model, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    staging = path.with_stem(uuid.uuid4().hex)
    openvino.save_model(graph, staging, compress_to_fp16=False)
    for suffix in (".bin", ".xml"):  # A reader looks for the second.
        staging.with_suffix(suffix).replace(path.with_suffix(suffix))


def _architecture(network: nn.Module, example: Inputs) -> str:
    """Hash all that shapes the graph: the code, the settings of each module, and the sizes."""
    modules = list(network.modules())
    sources = {__file__, *map(inspect.getfile, {type(module) for module in modules})}
    described = [
        [version(library) for library in _LIBRARIES],
        sorted(Path(source).read_bytes() for source in sources),
        list(example),
        repr(network),
        [(name, weight.shape) for name, weight in network.named_parameters()],
        [(name, buffer.tolist()) for name, buffer in network.named_buffers()],
        [_settings(module) for module in modules],
        sorted({module.config.to_json_string() for module in modules if isinstance(module, PreTrainedModel)}),
    ]
    return hashlib.sha256(repr(described).encode()).hexdigest()


def _settings(module: nn.Module) -> dict[str, object]:
    return {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, int | float | str) and not name.startswith("_") and name != "name_or_path"
    }
