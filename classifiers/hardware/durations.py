"""How long a training should take on a machine. Importing this does not import torch."""

import math

from classifiers.ganbert import settings as ganbert
from classifiers.hardware.machine import Machine
from classifiers.lwan import settings as lwan
from classifiers.neural.encoders import DEFAULT_EMBEDDER, ENCODERS
from classifiers.neural.hyperparameters import Hyperparameters
from classifiers.tasks.base import Task

# Measured with MiniLM. A CPU's time goes by the arithmetic, and a GPU's by the kernels that are launched.
_TOKENS_A_CORE_SECOND = 1100
_BFLOAT16_SPEEDUP = 2.7
_LAYER_STEPS_A_GPU_SECOND = 290
_MOST_CORES = 8  # A batch is too small to keep more at work.
_START_SECONDS = 15

_SENTENCE_TOKENS = 45  # With the cost of its padding and of the layers above the encoder.
_ARTICLE_TOKENS = 300
_TERSE_SHARE = 0.9  # Of the limit.


def training_seconds(
    task: Task, preset: str, encoder: str, machine: Machine, *, labelled: int, unlabelled: int
) -> float:
    """Estimate the time that the task's deep model takes, with an encoder that has a short name."""
    size, usual = ENCODERS[encoder], ENCODERS[DEFAULT_EMBEDDER]
    settings: Hyperparameters
    if task.binary:
        settings = ganbert.PRESETS[preset]
        epoch = labelled + min(unlabelled, settings.unlabelled_per_epoch)
        tokens: float = _SENTENCE_TOKENS
    else:
        settings = lwan.PRESETS[preset]
        epoch = labelled
        tokens = settings.max_tokens * _TERSE_SHARE if settings.terse else _ARTICLE_TOKENS
    epochs = settings.epochs_for(max(epoch, 1))
    if machine.gpu:
        steps = epochs * math.ceil(epoch / settings.batch_size)
        return _START_SECONDS + steps * size.layers / _LAYER_STEPS_A_GPU_SECOND
    work = epochs * epoch * tokens * size.layers / usual.layers * (size.width / usual.width) ** 2
    speed = _TOKENS_A_CORE_SECOND * min(machine.cores, _MOST_CORES)
    return _START_SECONDS + work / speed / (_BFLOAT16_SPEEDUP if machine.bfloat16 else 1)
