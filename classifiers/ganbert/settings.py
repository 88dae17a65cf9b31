"""How a GAN-BERT is built and trained."""

from dataclasses import dataclass, replace

from classifiers.neural.hyperparameters import Hyperparameters
from classifiers.unlabelled import MOST_UNLABELLED


@dataclass(frozen=True)
class Settings(Hyperparameters):
    fewest_epochs = 3
    enough_examples = 2500

    max_tokens: int = 128
    batch_size: int = 32
    head_rate: float = 3e-4
    layers: int = 2  # Of the discriminator, and of the generator.
    mean_pooled: bool = True  # Otherwise the first token stands for the sentence.
    adversarial: bool = True
    adversarial_weight: float = 0.1  # Of its losses, against the supervised one.
    taught: bool = True  # Whether the quick model gives the unlabelled sentences soft targets.
    unlabelled_per_epoch: int = 1400
    alpha: float | None = None  # None chooses it on the held-out sentences.


_DEFAULT = Settings()
PRESETS = {
    "default": _DEFAULT,
    "fast": _DEFAULT,
    "best": replace(_DEFAULT, unlabelled_per_epoch=MOST_UNLABELLED),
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
        layers=5,
        mean_pooled=False,
        adversarial_weight=1,
        taught=False,
        unlabelled_per_epoch=MOST_UNLABELLED,
        alpha=0.7,
    ),
    # The ablation: each leaves out one way of learning from unlabelled text.
    "no-teacher": replace(_DEFAULT, taught=False),
    "no-generator": replace(_DEFAULT, adversarial=False),
}
PLAIN_PRESETS = {
    name: replace(PRESETS[name], layers=1, adversarial=False, taught=False)
    for name in ("default", "fast", "best", "paper")
}
