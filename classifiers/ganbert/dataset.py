"""What a GAN-BERT learns from, and the losses of Croce et al. (2020)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from torch import Tensor
from torch.nn import functional

from classifiers.data import Floats
from classifiers.ganbert.network import FAKE, NOISE, Dense, Network
from classifiers.ganbert.settings import Settings
from classifiers.neural import device
from classifiers.neural.tokens import SENTENCE_STEP, Tokens


@dataclass(frozen=True)
class GanBertDataset:
    tokens: list[Tokens]  # The labelled ones come first.
    labelled: int
    epoch_size: int  # All the labelled ones, and a fresh sample of the others.
    risks: Floats
    weights: Floats
    adversarial_weight: float

    part = 16
    step = SENTENCE_STEP

    @classmethod
    def of(
        cls, tokens: list[Tokens], truth: Floats, weights: Floats, soft: Floats | None, settings: Settings
    ) -> Self:
        """Join the labelled sentences and the unlabelled, whose targets are `soft`.

        Without soft targets, the unlabelled sentences count only in the adversarial loss.
        """
        unlabelled = len(tokens) - len(truth)
        size = len(truth) + min(unlabelled, settings.unlabelled_per_epoch)
        if soft is None:  # The supervised loss is then the mean over the labelled sentences alone.
            soft = np.zeros(unlabelled, np.float32)
            weights = np.r_[weights * size / len(truth), soft]
        else:
            weights = np.r_[weights, np.ones_like(soft)]
        return cls(tokens, len(truth), size, np.r_[truth, soft], weights, settings.adversarial_weight)

    def draw(self, random: np.random.Generator) -> list[int]:
        others = random.permutation(np.arange(self.labelled, len(self.tokens)))
        return random.permutation(np.r_[: self.labelled, others][: self.epoch_size]).tolist()

    def loss(self, network: Network, inputs: dict[str, Tensor], rows: Sequence[int], seed: int) -> Tensor:
        with device.mixed_precision():
            sentences = network.encode(inputs)[1]
            features, logits = network.discriminator(sentences)
            wanted = device.tensor(np.c_[1 - self.risks[rows], self.risks[rows]])
            supervised = functional.cross_entropy(logits[:, :FAKE], wanted, reduction="none")
            loss = (supervised * device.tensor(self.weights[rows])).sum()
            if network.generator is None:
                return loss
            noise = np.random.default_rng([seed, *rows]).random((len(rows), NOISE))
            dtype = next(network.generator.parameters()).dtype
            fakes = network.generator(device.tensor(noise, dtype))[1].to(dtype)
            adversarial = adversarial_loss(network.discriminator, features, logits, fakes)
            return loss + self.adversarial_weight * len(rows) * adversarial


def adversarial_loss(discriminator: Dense, features: Tensor, logits: Tensor, fakes: Tensor) -> Tensor:
    """Sum both players' losses. Each term's gradient reaches only the player whose loss it is."""
    unsupervised = _loss_as_real(logits) - discriminator(fakes.detach())[1].log_softmax(dim=1)[:, FAKE].mean()
    fake_features, fake_logits = discriminator(fakes, frozen=True)
    matching = (features.detach().mean(dim=0) - fake_features.mean(dim=0)).square().mean()
    return unsupervised + _loss_as_real(fake_logits) + matching


def _loss_as_real(logits: Tensor) -> Tensor:
    """Average the negative log probability of not being fake."""
    return (logits.logsumexp(dim=1) - logits[:, :FAKE].logsumexp(dim=1)).mean()
