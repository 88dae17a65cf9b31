"""GAN-BERT as a model kind: splitting, training, calibration, and telling a collapsed run."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np
import torch

from classifiers.data import Examples, Floats
from classifiers.evaluation.calibration import Prior
from classifiers.ganbert.dataset import GanBertDataset
from classifiers.ganbert.network import Network
from classifiers.ganbert.settings import PLAIN_PRESETS, PRESETS, Settings
from classifiers.ganbert.teacher import soft_targets
from classifiers.model import ModelError, Options, Progress, key_hashes, portion, side_hashes, silent
from classifiers.neural.checkpoint import checkpoint_for
from classifiers.neural.encoders import Encoder, default_encoder, load_encoder
from classifiers.neural.hyperparameters import named
from classifiers.neural.inference import Scorer
from classifiers.neural.model import DeepModel, preset_here, require_same_layers, run_details, suited_here
from classifiers.neural.tokens import SENTENCE_STEP, Tokeniser, tokenise_all, tokenise_plainly
from classifiers.neural.trainer import Trainer
from classifiers.tasks.base import Task
from classifiers.tasks.binary import both_columns
from classifiers.verdicts import Rows, Verdicts, risks

HELD_OUT_PERCENT = 10

_TEACHER_SHARE = 0.15  # Of the time.
_PRIORS = (Prior(0.7, 0.3, 0.01), Prior(0, 0.3, 0.01))  # Logit, intercept.
_TAUGHT_PRIORS = (Prior(1, 0.2, 0.01), Prior(0, 0.25, 0.01))  # Soft targets are calibrated already.
_UNCALIBRATED = np.array([[1, 0]], np.float32)
_CHECKED = 100  # Training sentences of each verdict that show whether the run collapsed.
_LEAST_SEPARATION = 0.2  # Between the shares of non-compliant and of compliant ones that are flagged.


class Collapse(ModelError):
    """A run that cannot tell its own examples apart."""


@dataclass(kw_only=True, eq=False, repr=False)
class GanBertModel(DeepModel):
    kind = "gan-bert"
    presets: ClassVar[dict[str, Settings]] = PRESETS

    network: Network
    settings: Settings

    @classmethod
    def fit(cls, examples: Examples, options: Options, progress: Progress = silent) -> Self:
        return cls.fit_with(named(cls.presets, preset_here(options)), examples, options, progress)

    @classmethod
    def fit_with(cls, settings: Settings, examples: Examples, options: Options, progress: Progress) -> Self:
        verdicts = Verdicts.of(examples, cls.kind)
        trained, held = _split(verdicts)
        progress(0, "Loading the encoder")
        torch.manual_seed(options.seed % 2**32)
        network, base = cls._starting_point(examples.task, settings, options)
        settings = replace(suited_here(settings, base), layers=len(network.discriminator))
        unlabelled = verdicts.unlabelled if settings.adversarial or settings.taught else trained[:0]
        soft = None
        start = _TEACHER_SHARE if settings.taught and len(unlabelled) else 0
        if start:
            soft = soft_targets(examples.labels, verdicts, trained, options.seed, portion(progress, 0, start))
        documents = verdicts.at(np.r_[trained, unlabelled])
        tokens = tokenise_all(_tokeniser(base, settings), documents, portion(progress, start, start + 0.01))
        data = GanBertDataset.of(tokens, verdicts.truth[trained], verdicts.weights[trained], soft, settings)
        checkpoint = checkpoint_for(examples, base.name, settings, options)
        trainer = Trainer(network, base, data, settings, options.seed)
        history = trainer.run(None, checkpoint, portion(progress, start + 0.01, 0.95))
        network.generator = None
        scorer = _scorer(network, base, settings, verdicts.labels[verdicts.positive])

        def logits(rows: Rows) -> Floats:
            return scorer.logits(verdicts.at(rows), lambda *_: progress(0.95, "Calibrating"))[:, 0]

        held_logits = logits(held)
        priors = _PRIORS if soft is None else _TAUGHT_PRIORS
        calibration = _UNCALIBRATED if settings.alpha else verdicts.calibrate(held_logits, held, priors)

        def risks_of(rows: Rows) -> Floats:  # The teacher's are calibrated on more sentences.
            if soft is not None:
                return soft[np.searchsorted(unlabelled, rows)]
            return risks(logits(rows), calibration)

        fields = verdicts.shared_fields(held, risks(held_logits, calibration), options, risks_of)
        if settings.alpha and options.cut != "f1":
            cut = np.array([1 - settings.alpha], np.float32)
            fields["thresholds"] = both_columns(cut, verdicts.positive)[0]
        fields["details"] |= {"unlabelled": len(unlabelled), **run_details(settings, options, history)}
        if checkpoint:
            checkpoint.remove()
        model = cls(
            **fields,
            encoder=base.name,
            network=network.cpu(),
            base=base,
            settings=settings,
            calibration=calibration,
        )
        checked = [_sample(verdicts, trained, verdict) for verdict in (0, 1)]
        model._refuse_if_collapsed(*map(logits, checked))
        progress(1, "Trained")
        return model

    @classmethod
    def _starting_point(cls, task: Task, settings: Settings, options: Options) -> tuple[Network, Encoder]:
        earlier = cls._earlier(options)
        base = (
            earlier.base
            if earlier
            else load_encoder(options.encoder or default_encoder(task, options.preset))
        )
        network = Network(base.network, settings, generator=settings.adversarial)
        if earlier:  # Its discriminator goes on, however deep it is.
            require_same_layers(settings, earlier.settings, ("mean_pooled", "adversarial"))
            network.discriminator = earlier.network.discriminator
        return network, base

    def _refuse_if_collapsed(self, compliant: Floats, claims: Floats) -> None:
        """Raise unless these logits, of sentences that it was trained on, tell the two verdicts apart."""
        wrongly, rightly = (
            self.choose(self._calibrated(logits[:, None]))[:, self.positive].mean()
            for logits in (compliant, claims)
        )
        if rightly - wrongly < _LEAST_SEPARATION or not np.isfinite(np.r_[compliant, claims]).all():
            raise Collapse(
                f"Training collapsed: of its own examples, the model flags {rightly:.0%} of the claims "
                f"and {wrongly:.0%} of the compliant sentences. It was not kept. Label more, or try "
                "another seed or preset."
            )

    @classmethod
    def _blank(cls, base: Encoder, labels: list[str], stored: dict[str, Any]) -> tuple[Network, Settings]:
        settings = Settings(**stored)
        return Network(base.network, settings), settings

    @cached_property
    def _scorer(self) -> Scorer:
        return _scorer(self.network, self.base, self.settings, self.labels[self.positive])

    def _calibrated(self, logits: Floats) -> Floats:
        return both_columns(risks(logits[:, 0], self.calibration), self.positive)


class BertModel(GanBertModel):
    """The same encoder, fine-tuned on the labelled sentences alone, under one linear layer."""

    kind = "bert"
    presets = PLAIN_PRESETS


def _tokeniser(base: Encoder, settings: Settings) -> Tokeniser:
    return partial(tokenise_plainly, base, limit=settings.max_tokens)


def _scorer(network: Network, base: Encoder, settings: Settings, label: str) -> Scorer:
    return Scorer(network, base, _tokeniser(base, settings), [label], SENTENCE_STEP)


def _split(verdicts: Verdicts) -> tuple[Rows, Rows]:
    """Split the rows to train on from those to hold out, by group, unless too little would be left."""
    rows = verdicts.labelled
    held = side_hashes(verdicts.at(rows)) % np.uint64(100) < HELD_OUT_PERCENT
    if (np.array(verdicts.counts(rows[held])) > verdicts.counts(rows[~held])).any():
        return rows, rows[:0]
    return rows[~held], verdicts.real(rows[held])


def _sample(verdicts: Verdicts, rows: Rows, verdict: int) -> Rows:
    rows = rows[verdicts.truth[rows] == verdict]
    return rows[np.argsort(key_hashes(verdicts.at(rows)))[:_CHECKED]]
