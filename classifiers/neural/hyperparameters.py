"""How an encoder is fine-tuned, whatever sits on top of it."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from classifiers.model import ModelError

OFFERED_PRESETS = ("fast", "best")

_SMALL_WIDTH = 384
_SMALL_ENCODER = _SMALL_WIDTH * 6  # Width times depth.
_BASE_RATE = 5e-5  # The GAN-BERT paper's, for batches nearer to ours than the LWAN paper's 4.


@dataclass(frozen=True)
class Hyperparameters:
    fewest_epochs: ClassVar[int] = 4
    enough_examples: ClassVar[int] = 6000  # Seen in all epochs together.

    max_tokens: int = 192
    epochs: int | None = None  # None suits them to the number of examples.
    batch_size: int = 16
    rate: float | None = None  # The encoder's. None suits it to the encoder's size.
    head_rate: float = 2e-3
    layer_decay: float = 0.8  # Each encoder layer's rate, as a share of the rate of the layer above.
    warm_up: float | None = 0.1  # The share of steps in which the rate rises. None keeps it level.
    dropout: bool = False
    token_dropout: float = 0.1
    embedding_rate: float = 0  # Of the table of word pieces, which 0 freezes.
    patience: int = 2

    def suited(self, config: Any, *, gpu: bool) -> Self:
        """Suit the settings to the encoder and the device. Those that state their rate stay as they are."""
        if self.rate or config.hidden_size <= _SMALL_WIDTH:
            return self
        # Dropout keeps a CPU to one stream, and the word pieces' table would take much of its time.
        as_in_papers = replace(self, dropout=True, token_dropout=0, embedding_rate=_BASE_RATE)
        return replace(as_in_papers if gpu else self, rate=_BASE_RATE, layer_decay=0.9)

    def epochs_for(self, examples: int) -> int:
        return self.epochs or min(10, max(self.fewest_epochs, math.ceil(self.enough_examples / examples)))

    def rate_for(self, config: Any) -> float:
        return self.rate or 3e-4 * _SMALL_ENCODER / (config.hidden_size * config.num_hidden_layers)

    def rate_share(self, done: float) -> float:
        """The share of the peak rate, once the share `done` of the steps is taken."""
        return 1 if self.warm_up is None else min(done / self.warm_up, (1 - done) / (1 - self.warm_up))


def chosen_preset(name: str, *, gpu: bool) -> str:
    """Say which preset a name means on this device."""
    return name if name != "default" else "best" if gpu else "fast"


def named[Settings: Hyperparameters](presets: dict[str, Settings], name: str) -> Settings:
    if name not in presets:
        raise ModelError(f"There is no preset called {name!r}. Choose one of: {', '.join(presets)}.")
    return presets[name]
