"""A fine-tuned network as a model kind: scoring, evidence, warm starts and its folder."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import torch

from classifiers import storage
from classifiers.data import Document, Evidence, Floats
from classifiers.evaluation.calibration import combine, sigmoid
from classifiers.model import Model, ModelError, Options, Progress, silent
from classifiers.neural import device
from classifiers.neural.checkpoint import History
from classifiers.neural.encoders import Encoder, empty_encoder, resolve
from classifiers.neural.hyperparameters import Hyperparameters, chosen_preset
from classifiers.neural.inference import Scorer

_ENCODER = "encoder"


@dataclass(kw_only=True, eq=False, repr=False)
class DeepModel(Model):
    network: torch.nn.Module
    base: Encoder
    settings: Hyperparameters
    calibration: Floats

    @classmethod
    @abstractmethod
    def _blank(
        cls, base: Encoder, labels: list[str], stored: dict[str, Any]
    ) -> tuple[torch.nn.Module, Hyperparameters]:
        """Build the network that the stored settings describe, awaiting its weights."""

    @property
    @abstractmethod
    def _scorer(self) -> Scorer:
        """A kind caches it, since it holds a copy of the network."""

    @classmethod
    def _earlier(cls, options: Options) -> Self | None:
        """Load the model to start warm from, if there is one."""
        if not options.start_from:
            return None
        folder = Path(options.start_from)
        earlier = cls.load(folder / cls.kind if storage.read_manifest(folder)["kind"] == "blend" else folder)
        if options.encoder and resolve(options.encoder) != earlier.encoder:
            raise ModelError(
                f"The earlier model was built on {earlier.encoder}. Keep that encoder, or train from scratch."
            )
        return earlier

    def _calibrated(self, logits: Floats) -> Floats:
        return sigmoid(combine([logits], self.calibration))

    def scores(self, documents: Sequence[Document], progress: Progress = silent) -> Floats:
        return self._calibrated(self._scorer.logits(documents, progress))

    def scores_with_evidence(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> tuple[Floats, list[Evidence]]:
        logits, evidence = self._scorer.logits_with_evidence(documents, progress)
        return self._calibrated(logits), evidence

    def save(self, folder: Path) -> None:
        with storage.writing(self, folder) as staging:
            self.base.network.config.save_pretrained(staging / _ENCODER)
            self.base.tokenizer.save_pretrained(staging / _ENCODER)
            arrays = {name: tensor.numpy() for name, tensor in self.network.state_dict().items()}
            storage.write_arrays(staging / storage.WEIGHTS, {**arrays, "calibration": self.calibration})

    @classmethod
    def load(cls, folder: Path) -> Self:
        shared = storage.read_shared_fields(folder, cls.kind)
        base = empty_encoder(folder / _ENCODER, shared["encoder"])
        network, settings = cls._blank(base, shared["labels"], shared["details"]["settings"])
        arrays = storage.read_arrays(folder / storage.WEIGHTS)
        calibration = arrays.pop("calibration")
        network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
        return cls(**shared, network=network.eval(), base=base, settings=settings, calibration=calibration)


def preset_here(options: Options) -> str:
    return chosen_preset(options.preset, gpu=device.device().type == "cuda")


def suited_here[Settings: Hyperparameters](settings: Settings, base: Encoder) -> Settings:
    return settings.suited(base.network.config, gpu=device.device().type == "cuda")


def run_details(settings: Hyperparameters, options: Options, history: History) -> dict[str, Any]:
    return {
        "preset": preset_here(options),
        "settings": asdict(settings),
        "seed": options.seed,
        "warm_start": options.start_from is not None,
        "device": device.device().type,
        **asdict(history),
    }


def require_same_layers(settings: Hyperparameters, earlier: Hyperparameters, names: Sequence[str]) -> None:
    if any(getattr(settings, name) != getattr(earlier, name) for name in names):
        raise ModelError("The earlier model has other layers. Keep its preset, or train from scratch.")
