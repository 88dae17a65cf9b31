"""Pretrained encoders by short name, hub name or folder. Importing this does not import torch."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

lazy import huggingface_hub
lazy import torch
lazy import transformers
lazy from huggingface_hub import constants as hub_constants
lazy from transformers import AutoConfig, AutoModel, AutoTokenizer
lazy from transformers.models.auto.tokenization_auto import get_tokenizer_config

from classifiers.model import ModelError
from classifiers.neural.errors import first_line
from classifiers.tasks.base import Task
lazy from classifiers.neural import device


class Pretrained(NamedTuple):
    source: str
    layers: int
    width: int


ENCODERS = {
    "minilm": Pretrained("sentence-transformers/all-MiniLM-L6-v2", 6, 384),
    "mpnet": Pretrained("sentence-transformers/all-mpnet-base-v2", 12, 768),
    "bioformer": Pretrained("bioformers/bioformer-8L", 8, 512),
    "pubmedbert": Pretrained("microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract-fulltext", 12, 768),
    "specter": Pretrained("allenai/specter", 12, 768),
    "biobert": Pretrained("dmis-lab/biobert-base-cased-v1.2", 12, 768),
}
DEFAULT_EMBEDDER = "minilm"
GPU_EMBEDDER = "mpnet"

_PAPERS_ENCODERS = {"lwan": "pubmedbert", "gan-bert": "biobert"}
_BEST_ON_A_CPU = "bioformer"  # Biomedical too, at under a third of their cost.
_CASED = {ENCODERS["biobert"].source, ENCODERS["bioformer"].source}  # Whatever their tokenizers say.
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_SECONDS_TO_ASK = 5
_STRAY_CAPITALS = 0.01  # Up to this share of an uncased vocabulary's words may have capitals.


@dataclass(frozen=True)
class Encoder:
    name: str
    network: Any
    tokenizer: Any

    @property
    def max_tokens(self) -> int:
        positions = getattr(self.network.config, "max_position_embeddings", 512)
        return min(512, positions, self.tokenizer.model_max_length)


def resolve(name: str) -> str:
    return ENCODERS[name].source if name in ENCODERS else name


def preset_encoder(task: Task, preset: str, *, gpu: bool) -> str:
    """Name the encoder that a preset trains, unless it is given another."""
    if preset == "fast":
        return DEFAULT_EMBEDDER
    if gpu:
        return _PAPERS_ENCODERS[task.deep_kind]
    return _BEST_ON_A_CPU if preset == "best" else DEFAULT_EMBEDDER


def findings_embedder(embedder: str) -> str:
    """Name the embedder for compliance findings, whose weights were fitted without the GPU's."""
    return DEFAULT_EMBEDDER if embedder == GPU_EMBEDDER else embedder


def default_encoder(task: Task, preset: str = "default") -> str:
    return preset_encoder(task, preset, gpu=device.device().type == "cuda")


def load_encoder(name: str) -> Encoder:
    source = resolve(name)
    if (Path(source).is_absolute() or source.startswith(".")) and not Path(source).is_dir():
        raise _unavailable(source, FileNotFoundError("there is no such folder"))
    try:
        return cached_first(_load, source)
    except Exception as error:  # transformers has no common base for the ways in which loading fails.
        raise _unavailable(source, error) from error


def cached_first[Loaded](load: Callable[..., Loaded], source: str, **options: Any) -> Loaded:
    """Load from the folder or the cache, and only failing that from the hub."""
    # The hub's client overflows on a timeout of weeks, which some set to wait for a slow mirror.
    hub_constants.HF_HUB_ETAG_TIMEOUT = min(hub_constants.HF_HUB_ETAG_TIMEOUT, 24 * 3600)
    with quietly():
        try:
            return load(source, local_files_only=True, **options)
        except Exception:
            if Path(source).exists():
                raise
        return load(source, local_files_only=False, **options)


def load_tokenizer(source: str, **options: Any) -> Any:
    tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False, **options)
    # Without the files, transformers makes up one that knows no words.
    if not any(map(str.isalnum, tokenizer.get_vocab())):
        raise ValueError("it has no usable tokenizer")
    return tokenizer


def is_at_hand(name: str) -> bool:
    """Whether it loads with no network."""
    with quietly(), suppress(Exception):
        return bool(_load(resolve(name), local_files_only=True))
    return False


def is_cached(name: str) -> bool:
    """Whether the hub's cache has its weights. This is a quick look, which loads nothing."""
    found = (huggingface_hub.try_to_load_from_cache(resolve(name), file) for file in _WEIGHTS)
    return any(isinstance(path, str) for path in found)


def can_fetch(name: str) -> bool:
    """Ask the hub whether it has the encoder, and download nothing."""
    hub_constants.HF_HUB_DISABLE_TELEMETRY = True
    address = huggingface_hub.hf_hub_url(resolve(name), "config.json")
    try:
        huggingface_hub.get_hf_file_metadata(address, timeout=_SECONDS_TO_ASK)
    except Exception:  # Offline mode, the network and the hub's refusals have no common base.
        return False
    return True


def empty_encoder(folder: Path, name: str) -> Encoder:
    """Build the architecture and tokenizer saved in a model folder, awaiting that folder's weights."""
    safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    with quietly():
        network = AutoModel.from_config(AutoConfig.from_pretrained(folder, **safely), trust_remote_code=False)
        return _assemble(name, network, AutoTokenizer.from_pretrained(folder, **safely))


@contextmanager
def quietly() -> Iterator[None]:
    """Hold back progress bars, loading reports and telemetry."""
    # Its variable is read on import, which is past. With telemetry, even a cached model asks the hub.
    hub_constants.HF_HUB_DISABLE_TELEMETRY = True
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # It would ask the hub for a converted copy.
    had_bars = transformers.logging.is_progress_bar_enabled()
    levels = {logger: logger.level for logger in map(logging.getLogger, ("transformers", "huggingface_hub"))}
    transformers.logging.disable_progress_bar()
    for logger in levels:
        logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
        if had_bars:
            transformers.logging.enable_progress_bar()


def _load(source: str, *, local_files_only: bool) -> Encoder:
    safely: dict[str, Any] = {"local_files_only": local_files_only, "trust_remote_code": False}
    network, report = AutoModel.from_pretrained(
        source, dtype=torch.float32, weights_only=True, output_loading_info=True, **safely
    )
    if network.config.is_encoder_decoder:
        raise ValueError("it is a sequence-to-sequence model, not a text encoder")
    # transformers fills in missing weights with random ones.
    if any(not key.startswith("pooler.") for key in report["missing_keys"]):
        raise ValueError("some of its weights are missing")
    # Weights from TensorFlow are transposed views, which fused optimizers and safetensors misread.
    for weight in network.parameters():
        weight.data = weight.data.clone(memory_format=torch.contiguous_format)
    tokenizer = load_tokenizer(source, local_files_only=local_files_only)
    if _loses_case(tokenizer, source, local_files_only=local_files_only):
        tokenizer = load_tokenizer(source, local_files_only=local_files_only, do_lower_case=False)
    if not tokenizer.is_fast:
        raise ValueError("it has no usable tokenizer")
    return _assemble(source, network, tokenizer)


def _loses_case(tokenizer: Any, source: str, *, local_files_only: bool) -> bool:
    """Whether it lower-cases merely by default, though its vocabulary has capitals."""
    if not getattr(tokenizer, "do_lower_case", False):
        return False
    stated = get_tokenizer_config(source, local_files_only=local_files_only)
    if "do_lower_case" in stated and source not in _CASED:
        return False
    words = [piece for piece in tokenizer.get_vocab() if piece.isascii() and piece.isalpha()]
    return sum(not word.islower() for word in words) > _STRAY_CAPITALS * len(words)


def _assemble(name: str, network: Any, tokenizer: Any) -> Encoder:
    if hasattr(network, "pooler"):
        network.pooler = None  # Only the tokens' vectors are used.
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.no_truncation()
    return Encoder(name, network.eval(), tokenizer)


def _unavailable(source: str, error: Exception) -> ModelError:
    at_hand = ", ".join(name for name in ENCODERS if is_cached(name) and resolve(name) != source)
    others = f"one that is at hand: {at_hand}" if at_hand else f"another of: {', '.join(ENCODERS)}"
    return ModelError(
        f"The encoder {source} could not be loaded. Check the name and that this machine can reach the "
        f"Hugging Face hub, or download it elsewhere and give its folder, or choose {others}. "
        f"The cause: {first_line(error)}."
    )
