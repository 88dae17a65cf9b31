"""Where networks run: the device, the precision and the threads."""

import copy
import logging
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from itertools import islice
from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn

from classifiers.model import ModelError
from classifiers.neural import attention
from classifiers.neural.errors import first_line

logger = logging.getLogger(__name__)

_HEARTBEAT_SECONDS = 1

# cuDNN plans attention anew for each shape, and batches that are sorted by length come in many.
torch.backends.cuda.enable_cudnn_sdp(False)


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() and not gpu_problem() else "cpu")


@cache
def gpu_problem() -> str:
    """Say why the GPU cannot compute, as when it is too old for this build. Empty if it can."""
    try:
        ones = torch.ones(8, 8, device="cuda")
        (ones @ ones).sum().item()
    except Exception as error:  # PyTorch has no common base for the ways in which CUDA fails to start.
        if _is_out_of_memory(error):  # That may pass, and has its own message.
            return ""
        problem = f"The GPU cannot be used, so models run on the CPU. The cause: {first_line(error)}."
        logger.warning("%s", problem)
        return problem
    return ""


def fast_dtype() -> torch.dtype:
    """Choose torch's precision: 16 bits where the hardware has them. Emulated, they are slower than 32."""
    if device().type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def mixed_precision() -> AbstractContextManager[object]:
    return torch.autocast("cuda", fast_dtype()) if device().type == "cuda" else nullcontext()


def tensor(values: ArrayLike, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """Put the values on the device, without waiting for the work that a GPU has queued."""
    return torch.as_tensor(np.asarray(values), dtype=dtype).to(device(), non_blocking=True)


@contextmanager
def enough_memory() -> Iterator[None]:
    """Turn a full GPU into an error in plain words."""
    try:
        yield
    except RuntimeError as error:
        if _is_out_of_memory(error):
            raise ModelError(
                "The GPU ran out of memory. Stop other programs that use it, choose a smaller encoder such "
                "as minilm, or set CUDA_VISIBLE_DEVICES to nothing to use the CPU."
            ) from error
        raise


def _is_out_of_memory(error: Exception) -> bool:
    # Only torch's own allocator raises OutOfMemoryError. The driver and cuBLAS say it in words.
    return isinstance(error, torch.OutOfMemoryError) or bool(
        re.search("out of memory|ALLOC_FAILED", str(error))
    )


def batch_tokens() -> int:
    """The size of a batch for scoring. On a CPU, small ones stay in the cache and run faster."""
    return 16_384 if device().type == "cuda" else 1024


@enough_memory()
def fast_copy[Network: nn.Module](network: Network) -> Network:
    """Copy the network to the device, in its fastest precision."""
    fast = copy.deepcopy(network).to(device(), fast_dtype()).eval()
    attention.use_in(fast)
    return fast


@enough_memory()
def for_training[Network: nn.Module](network: Network) -> Network:
    """Return the network to compute gradients on. On a CPU, a 16-bit copy is faster than autocast."""
    network.to(device())
    if device().type == "cuda":
        attention.use_in(network)  # The usual attention waits for the GPU to learn whether there is padding.
        return network
    return network if fast_dtype() == torch.float32 else fast_copy(network)


@enough_memory()
def in_parts[Item, Result](work: Callable[[Sequence[Item]], Result], items: Sequence[Item]) -> list[Result]:
    """Do the work on all the items at once, or on smaller parts if the GPU runs out of memory."""
    try:
        return [work(items)]
    except torch.OutOfMemoryError:
        if len(items) == 1:
            raise
    # Retried out here, where the exception no longer holds on to the failed attempt's tensors.
    torch.cuda.empty_cache()
    middle = len(items) // 2
    return in_parts(work, items[:middle]) + in_parts(work, items[middle:])


class Streams:
    """Runs batches side by side, each on its own thread, instead of sharing each operation among threads.

    Shared operations make the threads wait for each other thousands of times a second, so they all but stop
    when another process takes one core. Streams just slow down in proportion.
    """

    def __init__(self, at_most: int = 64) -> None:
        self._cores = torch.get_num_threads()
        self.count = 1 if device().type == "cuda" else min(at_most, self._cores)

    def __enter__(self) -> Self:
        torch.set_num_threads(self._cores // self.count)
        self._pool = ThreadPoolExecutor(self.count)
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        torch.set_num_threads(self._cores)

    def map[Item, Result](
        self, work: Callable[[Item], Result], items: Iterable[Item], heartbeat: Callable[[], None]
    ) -> Iterator[Result]:
        """Yield the results in order. `heartbeat` is called for each, and for every second of waiting."""
        waiting = iter(items)
        running: deque[Future[Result]] = deque()
        while True:
            running.extend(
                self._pool.submit(work, item) for item in islice(waiting, 2 * self.count - len(running))
            )
            if not running:
                return
            heartbeat()
            if wait([running[0]], _HEARTBEAT_SECONDS).done:
                yield running.popleft().result()
