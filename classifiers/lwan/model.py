"""The LWAN as a model kind: splitting, training and calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import torch

from classifiers.data import Document, Examples, Flags, Floats
from classifiers.evaluation.calibration import (
    Prior,
    combine,
    fit_combination,
    fit_thresholds,
    log_loss,
    sigmoid,
)
from classifiers.lwan.dataset import LwanDataset
from classifiers.lwan.network import Network
from classifiers.lwan.settings import Settings, preset
from classifiers.model import (
    MIN_EXAMPLES,
    HeldOut,
    ModelError,
    Options,
    Progress,
    always_labelled,
    are_real,
    example_weights,
    key_hashes,
    portion,
    side_hashes,
    silent,
)
from classifiers.neural.checkpoint import checkpoint_for
from classifiers.neural.embedding import Embedder
from classifiers.neural.encoders import Encoder, default_encoder, load_encoder
from classifiers.neural.inference import Scorer
from classifiers.neural.model import DeepModel, preset_here, require_same_layers, run_details, suited_here
from classifiers.neural.tokens import ARTICLE_STEP, Tokeniser, tokenise, tokenise_all
from classifiers.neural.trainer import Trainer, Validation

HELD_OUT_PERCENT = 8

_FEWEST_TO_VALIDATE = 50  # Fewer held-out documents than this cannot tell one epoch from another.
_MAX_CLASS_WEIGHT = 50
_PRIORS = (Prior(1, 0.3, 0.1), Prior(0, 0.5, 0.3))  # Logit, intercept.


@dataclass(kw_only=True, eq=False, repr=False)
class LwanModel(DeepModel):
    kind = "lwan"

    network: Network
    settings: Settings

    @classmethod
    def fit(cls, examples: Examples, options: Options, progress: Progress = silent) -> Self:
        return cls.fit_with(preset(preset_here(options)), examples, options, progress)

    @classmethod
    def fit_with(cls, settings: Settings, examples: Examples, options: Options, progress: Progress) -> Self:
        labels = examples.names
        targets = examples.targets
        weights = example_weights(examples)
        real = are_real(examples.documents)
        trained, held = _split(examples.documents, weights)
        held_documents = [examples.documents[row] for row in np.flatnonzero(held)]
        held_count = len(held_documents)
        positive_weights = _class_weights(targets[trained], weights[trained], settings)

        progress(0, "Loading the encoder")
        torch.manual_seed(options.seed % 2**32)
        start = np.log(positive_weights * _odds(targets[trained], weights[trained]))
        network, base = cls._starting_point(examples, start, settings, options)
        settings = suited_here(settings, base)
        trained_documents = [examples.documents[row] for row in np.flatnonzero(trained)]
        tokens = tokenise_all(tokeniser(base, settings), trained_documents, portion(progress, 0, 0.005))
        data = LwanDataset(tokens, targets[trained], weights[trained], positive_weights)

        def calibrate(progress: Progress) -> tuple[Floats, Floats]:
            # Class weights raise a label's odds by their own size, which is undone first.
            shift = np.log(positive_weights)
            logits = _scorer(network, base, settings, labels).logits(held_documents, progress)
            calibration = fit_combination([logits - shift], targets[held], weights[held], _PRIORS)
            calibration[:, 1] -= calibration[:, 0] * shift
            return calibration, combine([logits], calibration)

        def held_out_loss(progress: Progress) -> float:
            return float(np.average(log_loss(calibrate(progress)[1], targets[held]), weights=weights[held]))

        checkpoint = checkpoint_for(examples, base.name, settings, options)
        validation = Validation(held_count, held_out_loss) if held_count >= _FEWEST_TO_VALIDATE else None
        trainer = Trainer(network, base, data, settings, options.seed)
        history = trainer.run(validation, checkpoint, portion(progress, 0.005, 0.99))
        calibration, logits = calibrate(portion(lambda done, _: progress(done, "Calibrating"), 0.99, 1))
        if checkpoint:
            checkpoint.remove()
        return cls(
            task=examples.task,
            labels=labels,
            thresholds=fit_thresholds(sigmoid(logits)),
            at_least_one=always_labelled(targets),
            encoder=base.name,
            embedder=None,
            details={
                "examples": int((real & (trained | held)).sum()),
                "held_out": held_count,
                "positives": (targets[real] == 1).sum(axis=0).tolist(),
                **run_details(settings, options, history),
            },
            held_out=HeldOut(key_hashes(held_documents), sigmoid(logits), targets[held]),
            network=network.cpu(),
            base=base,
            settings=settings,
            calibration=calibration,
        )

    @classmethod
    def _starting_point(
        cls, examples: Examples, logits: Floats, settings: Settings, options: Options
    ) -> tuple[Network, Encoder]:
        """Build the untrained network, whose outputs start at `logits`."""
        earlier = cls._earlier(options)
        base = (
            earlier.base
            if earlier
            else load_encoder(options.encoder or default_encoder(examples.task, options.preset))
        )
        labels = examples.names
        network = Network(base.network, len(labels), settings)
        network.outputs.bias.detach().copy_(torch.from_numpy(logits))
        if settings.described:
            network.describe_labels(torch.from_numpy(Embedder(base).labels(examples.labels)))
        if earlier:
            require_same_layers(
                settings, earlier.settings, ("attention_layers", "residual", "label_attention")
            )
            rows = {
                row: earlier.labels.index(name) for row, name in enumerate(labels) if name in earlier.labels
            }
            network.inherit(earlier.network, rows)
        return network, base

    @classmethod
    def _blank(cls, base: Encoder, labels: list[str], stored: dict[str, Any]) -> tuple[Network, Settings]:
        settings = Settings(**stored)
        return Network(base.network, len(labels), settings), settings

    @cached_property
    def _scorer(self) -> Scorer:
        return _scorer(self.network, self.base, self.settings, self.labels)


def tokeniser(base: Encoder, settings: Settings) -> Tokeniser:
    return partial(tokenise, base, limit=settings.max_tokens, terse=settings.terse)


def _scorer(network: Network, base: Encoder, settings: Settings, labels: list[str]) -> Scorer:
    return Scorer(network, base, tokeniser(base, settings), labels, ARTICLE_STEP)


def _split(documents: Sequence[Document], weights: Floats) -> tuple[Flags, Flags]:
    """Mark the documents to train on, and those to hold out. A key keeps its side in every version."""
    judged = weights.any(axis=1)
    held = judged & (side_hashes(documents) % np.uint64(100) < HELD_OUT_PERCENT)
    if judged.sum() < MIN_EXAMPLES or held.sum() == judged.sum():
        raise ModelError(
            f"An LWAN needs {MIN_EXAMPLES} different labelled examples, and there are {judged.sum()}. "
            "Label some more; the quick model works meanwhile."
        )
    return judged & ~held, held & are_real(documents)


def _class_weights(targets: Floats, weights: Floats, settings: Settings) -> Floats:
    """Weigh each label by the commonest label's count over its own: the paper's equation 8."""
    counts = (weights * (targets == 1)).sum(axis=0).clip(1)
    return (counts.max() / counts).clip(max=_MAX_CLASS_WEIGHT) ** settings.class_weight_power


def _odds(targets: Floats, weights: Floats) -> Floats:
    return ((weights * (targets == 1)).sum(axis=0) + 0.1) / ((weights * (targets == 0)).sum(axis=0) + 1)
