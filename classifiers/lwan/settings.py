"""How an LWAN is built and trained."""

from dataclasses import dataclass, replace

from classifiers.neural.hyperparameters import Hyperparameters, named


@dataclass(frozen=True)
class Settings(Hyperparameters):
    terse: bool = True  # Whether the abstract loses its stop words and punctuation.
    described: bool = True  # Whether each label starts from its description.
    attention_layers: int = 2
    residual: bool = True  # Whether a self-attention layer adds to its input or replaces it.
    label_attention: bool = True  # Otherwise all labels read the first token.
    class_weight_power: float = 0.5  # 1 is the paper's equation 8, and 0 weighs all labels alike.


_DEFAULT = Settings()
PRESETS = {
    "default": _DEFAULT,
    "fast": _DEFAULT,
    "best": replace(_DEFAULT, max_tokens=512, terse=False),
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
    return named(PRESETS, name)
