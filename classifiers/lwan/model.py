"""The LWAN as a model kind: splitting, calibration, scoring, evidence and its folder."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import torch

from classifiers import compute, storage
from classifiers.calibration import Belief, combine, fit_combination, fit_thresholds, log_loss, sigmoid
from classifiers.data import Document, Evidence, Examples, Floats, Label
from classifiers.embedding import Embedder
from classifiers.encoders import Encoder, default_encoder, empty_encoder, load_encoder, resolve
from classifiers.lwan.checkpoint import Checkpoint
from classifiers.lwan.network import Network
from classifiers.lwan.scoring import Scorer, read
from classifiers.lwan.settings import Settings, preset
from classifiers.lwan.training import Judge, Training, TrainingSet
from classifiers.model import (
    MIN_EXAMPLES,
    Flags,
    HeldOut,
    Model,
    ModelError,
    Options,
    Progress,
    always_labelled,
    are_real,
    example_weights,
    key_hashes,
    portion,
    silent,
)
from classifiers.spans import select_evidence

HELD_OUT_PERCENT = 8

_FEWEST_TO_JUDGE = 50  # Fewer held-out documents than this cannot tell one epoch from another.
_MAX_CLASS_WEIGHT = 50
_BELIEFS = (Belief(1, 0.3, 0.1), Belief(0, 0.5, 0.3))  # Logit, intercept.
_ENCODER = "encoder"


@dataclass(kw_only=True, eq=False, repr=False)
class LwanModel(Model):
    kind = "lwan"

    network: Network
    base: Encoder
    settings: Settings
    calibration: Floats

    @classmethod
    def fit(cls, examples: Examples, options: Options, progress: Progress = silent) -> Self:
        return cls.fit_with(preset(options.preset), examples, options, progress)

    @classmethod
    def fit_with(cls, settings: Settings, examples: Examples, options: Options, progress: Progress) -> Self:
        labels, targets = [label.name for label in examples.labels], examples.targets
        weights = example_weights(examples)
        trained, held = _split(examples.documents, weights)
        held_documents = [examples.documents[row] for row in np.flatnonzero(held)]
        positive_weights = _class_weights(targets[trained], weights[trained], settings)

        progress(0, "Loading the encoder")
        torch.manual_seed(options.seed % 2**32)
        start = np.log(positive_weights * _odds(targets[trained], weights[trained]))
        network, base = cls._starting_point(examples.labels, start, settings, options)
        trained_documents = [examples.documents[row] for row in np.flatnonzero(trained)]
        tokens = read(base, settings, trained_documents, portion(progress, 0, 0.005))
        data = TrainingSet(tokens, targets[trained], weights[trained], positive_weights)

        def calibrate(progress: Progress) -> tuple[Floats, Floats]:
            # Class weights raise a label's odds by their own size, which is undone first.
            shift = np.log(positive_weights)
            logits = Scorer(network, base, settings).logits(held_documents, progress)
            calibration = fit_combination([logits - shift], targets[held], weights[held], _BELIEFS)
            calibration[:, 1] -= calibration[:, 0] * shift
            return calibration, combine([logits], calibration)

        def held_out_loss(progress: Progress) -> float:
            return float(np.average(log_loss(calibrate(progress)[1], targets[held]), weights=weights[held]))

        checkpoint = None
        if options.checkpoints:
            checkpoint = Checkpoint(options.checkpoints, _fingerprint(examples, base, settings, options))
        judge = Judge(len(held_documents), held_out_loss) if len(held_documents) >= _FEWEST_TO_JUDGE else None
        training = Training(network, base, data, settings, options.seed)
        record = training.run(judge, checkpoint, portion(progress, 0.005, 0.99))
        calibration, logits = calibrate(portion(lambda done, _: progress(done, "Calibrating"), 0.99, 1))
        if checkpoint:
            checkpoint.remove()
        return cls(
            labels=labels,
            thresholds=fit_thresholds(sigmoid(logits)),
            at_least_one=always_labelled(targets),
            encoder=base.name,
            embedder=None,
            details={
                "examples": int(trained.sum() + held.sum()),
                "held_out": len(held_documents),
                "positives": (targets == 1).sum(axis=0).tolist(),
                "preset": options.preset,
                "settings": asdict(settings),
                "seed": options.seed,
                "warm_start": options.start_from is not None,
                "device": compute.device().type,
                **asdict(record),
            },
            held_out=HeldOut(key_hashes(held_documents), sigmoid(logits), targets[held]),
            network=network.cpu(),
            base=base,
            settings=settings,
            calibration=calibration,
        )

    @classmethod
    def _starting_point(
        cls, described: list[Label], logits: Floats, settings: Settings, options: Options
    ) -> tuple[Network, Encoder]:
        earlier = cls._earlier(Path(options.start_from), settings, options) if options.start_from else None
        base = earlier.base if earlier else load_encoder(options.encoder or default_encoder())
        labels = [label.name for label in described]
        network = Network(base.network, len(labels), settings)
        network.outputs.bias.detach().copy_(torch.from_numpy(logits))
        if settings.described:
            network.aim(torch.from_numpy(Embedder(base).labels(described)))
        if earlier:
            rows = {
                row: earlier.labels.index(name) for row, name in enumerate(labels) if name in earlier.labels
            }
            network.inherit(earlier.network, rows)
        return network, base

    @classmethod
    def _earlier(cls, folder: Path, settings: Settings, options: Options) -> Self:
        earlier = cls.load(folder / cls.kind if storage.read_manifest(folder)["kind"] == "blend" else folder)
        if options.encoder and resolve(options.encoder) != earlier.encoder:
            raise ModelError(
                f"The earlier model was built on {earlier.encoder}. Keep that encoder, or train from scratch."
            )
        shape = ("attention_layers", "residual", "label_attention")
        if any(getattr(settings, name) != getattr(earlier.settings, name) for name in shape):
            raise ModelError("The earlier model has other layers. Keep its preset, or train from scratch.")
        return earlier

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.network, self.base, self.settings)

    def scores(self, documents: Sequence[Document], progress: Progress = silent) -> Floats:
        return sigmoid(combine([self._scorer.logits(documents, progress)], self.calibration))

    def scores_with_evidence(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> tuple[Floats, list[Evidence]]:
        logits = np.zeros((len(documents), len(self.labels)), np.float32)
        evidence: list[Evidence] = [{} for _ in documents]
        for position, (row, tokens, strengths) in self._scorer.run(documents, progress):
            logits[position] = row
            evidence[position] = select_evidence(
                documents[position], self.labels, tokens.starts.astype(np.int64), strengths
            )
        return sigmoid(combine([logits], self.calibration)), evidence

    def save(self, folder: Path) -> None:
        with storage.writing(self, folder) as staging:
            self.base.network.config.save_pretrained(staging / _ENCODER)
            self.base.tokenizer.save_pretrained(staging / _ENCODER)
            arrays = {name: tensor.numpy() for name, tensor in self.network.state_dict().items()}
            storage.write_arrays(staging / storage.WEIGHTS, {**arrays, "calibration": self.calibration})

    @classmethod
    def load(cls, folder: Path) -> Self:
        shared = storage.read_shared_fields(folder, cls.kind)
        settings = Settings(**shared["details"]["settings"])
        base = empty_encoder(folder / _ENCODER, shared["encoder"])
        network = Network(base.network, len(shared["labels"]), settings).eval()
        arrays = storage.read_arrays(folder / storage.WEIGHTS)
        calibration = arrays.pop("calibration")
        network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
        return cls(**shared, network=network, base=base, settings=settings, calibration=calibration)


def _split(documents: Sequence[Document], weights: Floats) -> tuple[Flags, Flags]:
    """Which documents are trained on, and which are held out. A key keeps its side in every version."""
    judged = weights.any(axis=1)
    held = judged & (key_hashes(documents) % np.uint64(100) < HELD_OUT_PERCENT)
    if judged.sum() < MIN_EXAMPLES or held.sum() == judged.sum():
        raise ModelError(
            f"An LWAN needs {MIN_EXAMPLES} different labelled examples, and there are {judged.sum()}. "
            "Label some more; the quick model works meanwhile."
        )
    return judged & ~held, held & are_real(documents)


def _class_weights(targets: Floats, weights: Floats, settings: Settings) -> Floats:
    """The paper's equation 8: the commonest label's count over each label's."""
    counts = (weights * (targets == 1)).sum(axis=0).clip(1)
    return (counts.max() / counts).clip(max=_MAX_CLASS_WEIGHT) ** settings.class_weight_power


def _odds(targets: Floats, weights: Floats) -> Floats:
    return ((weights * (targets == 1)).sum(axis=0) + 0.1) / ((weights * (targets == 0)).sum(axis=0) + 1)


def _fingerprint(examples: Examples, base: Encoder, settings: Settings, options: Options) -> str:
    """Of everything that decides the course of a training run."""
    earlier = storage.read_manifest(Path(options.start_from))["files"] if options.start_from else None
    labels = [(label.name, label.description) for label in examples.labels]
    digest = hashlib.sha256(
        repr((labels, base.name, settings, options.seed, earlier, compute.device())).encode()
    )
    for document in examples.documents:
        digest.update(repr(replace(document, embedding=None)).encode())
    digest.update(np.nan_to_num(examples.targets).tobytes() + example_weights(examples).tobytes())
    return digest.hexdigest()
