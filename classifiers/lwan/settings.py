"""How an LWAN is built and trained."""

import math
from dataclasses import dataclass, replace
from typing import Any

from classifiers.model import ModelError

_SMALL_ENCODER = 384 * 6  # Width times depth.
_ENOUGH_EXAMPLES = 6000  # Seen in all epochs together.


@dataclass(frozen=True)
class Settings:
    max_tokens: int = 192
    terse: bool = True  # Whether the abstract loses its stop words and punctuation.
    described: bool = True  # Whether each label starts from its description.
    attention_layers: int = 2
    residual: bool = True  # Whether a self-attention layer adds to its input or replaces it.
    label_attention: bool = True  # Otherwise all labels read the first token.
    class_weight_power: float = 0.5  # 1 is the paper's equation 8, and 0 weighs all labels alike.
    epochs: int | None = None  # None suits them to the number of examples.
    batch_size: int = 16
    rate: float | None = None  # The encoder's. None suits it to the encoder's size.
    head_rate: float = 2e-3
    layer_decay: float = 0.8  # Each encoder layer's rate, as a share of the rate of the layer above.
    warm_up: float = 0.1
    dropout: bool = False
    token_dropout: float = 0.1
    embedding_rate: float = 0  # Of the table of word pieces, which 0 freezes.
    patience: int = 2

    def epochs_for(self, examples: int) -> int:
        return self.epochs or min(10, max(4, math.ceil(_ENOUGH_EXAMPLES / examples)))

    def rate_for(self, config: Any) -> float:
        return self.rate or 3e-4 * _SMALL_ENCODER / (config.hidden_size * config.num_hidden_layers)


_DEFAULT = Settings()
PRESETS = {
    "default": _DEFAULT,
    "paper": Settings(
        max_tokens=512,
        terse=False,
        described=False,
        residual=False,
        class_weight_power=1,
        epochs=10,
        batch_size=4,
        rate=2e-5,
        head_rate=2e-5,
        layer_decay=1,
        warm_up=0.2,
        dropout=True,
        token_dropout=0,
        embedding_rate=2e-5,
        patience=10,
    ),
    # The ablation: each adds one part to the one before, and "default" adds the class weights.
    "plain-head": replace(_DEFAULT, attention_layers=0, label_attention=False, class_weight_power=0),
    "label-attention": replace(_DEFAULT, attention_layers=0, class_weight_power=0),
    "dual-attention": replace(_DEFAULT, class_weight_power=0),
}


def preset(name: str) -> Settings:
    if name not in PRESETS:
        raise ModelError(f"There is no preset called {name!r}. Choose one of: {', '.join(PRESETS)}.")
    return PRESETS[name]
