"""What a machine can train with. This imports torch only where there is an NVIDIA driver."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

lazy import torch

from classifiers.neural import encoders
lazy from classifiers.neural import device


@dataclass(frozen=True)
class Machine:
    gpu: str  # Its name, or nothing.
    cores: int
    bfloat16: bool  # Whether the CPU has the instructions.
    encoders: list[str]  # The short names of those that need no download.

    @classmethod
    def here(cls) -> Self:
        at_hand = [name for name in encoders.ENCODERS if encoders.is_cached(name)]
        return cls(_gpu(), os.process_cpu_count() or 1, _has_bfloat16(), at_hand)

    @property
    def name(self) -> str:
        return self.gpu or f"{self.cores} CPU core{'s' if self.cores > 1 else ''}"

    def can_get(self, encoder: str) -> bool:
        return encoder in self.encoders or encoders.can_fetch(encoder)

    def best_embedder(self) -> str:
        """Choose the quick model's encoder. The better one takes a CPU five times as long."""
        affordable = self.gpu and self.can_get(encoders.GPU_EMBEDDER)
        return encoders.GPU_EMBEDDER if affordable else encoders.DEFAULT_EMBEDDER


@cache
def _gpu() -> str:
    usable = shutil.which("nvidia-smi") and device.device().type == "cuda"
    return torch.cuda.get_device_name() if usable else ""


@cache
def _has_bfloat16() -> bool:
    with suppress(OSError):
        return "avx512_bf16" in Path("/proc/cpuinfo").read_text()
    return False
