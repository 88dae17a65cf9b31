"""How a GAN-BERT is built and trained."""

from dataclasses import dataclass, replace

from classifiers.deep.recipe import Recipe


@dataclass(frozen=True)
class Settings(Recipe):
    max_tokens: int = 128
    batch_size: int = 32
    head_rate: float = 3e-4
    layers: int = 5  # Of the discriminator, and of the generator.
    mean_pooled: bool = True  # Otherwise the first token stands for the sentence.
    adversarial: bool = True
    alpha: float | None = None  # None chooses it on the held-out sentences.


_DEFAULT = Settings()
PRESETS = {
    "default": _DEFAULT,
    "paper": Settings(
        epochs=10,
        batch_size=64,
        rate=5e-5,
        head_rate=5e-5,
        embedding_rate=5e-5,
        layer_decay=1,
        warm_up=None,
        dropout=True,
        token_dropout=0,
        patience=10,
        mean_pooled=False,
        alpha=0.7,
    ),
}
PLAIN_PRESETS = {name: replace(preset, layers=1, adversarial=False) for name, preset in PRESETS.items()}
