"""What Retrain can offer on the machine that trains, and how long each choice should take."""

from typing import Annotated, TypedDict

from classifiers.hardware.durations import training_seconds
from classifiers.hardware.machine import Machine
from classifiers.neural.encoders import ENCODERS, preset_encoder, resolve
from classifiers.neural.hyperparameters import OFFERED_PRESETS, chosen_preset
from classifiers.unlabelled import MOST_UNLABELLED
from curation.jobs.models import Queue, Worker
from curation.learning.models import Recipe
from curation.library.models import Collection, Item
from curation.web.errors import Refused

_SHORTEST_GUIDE = 30  # Seconds. A training that should take less is mostly loading.


class TrainingChoiceReply(TypedDict):
    preset: str
    encoder: str
    at_hand: Annotated[bool, "Whether the encoder needs no download."]
    seconds: Annotated[int, "An estimate."]
    seconds_at_hand: Annotated[dict[str, int], "The same with each encoder that needs no download."]
    default: Annotated[bool, "Whether the preset `default` means this one here."]


class TrainingOutlookReply(TypedDict):
    machine: Annotated[str | None, "The `gpu` worker's hardware, or null if none runs."]
    choices: list[TrainingChoiceReply]
    encoders_at_hand: list[str]


class Timing(TypedDict):
    """What a version's details keep under "timing", by which later estimates are corrected."""

    machine: str
    expected_seconds: float


def training_machine() -> Machine | None:
    workers = Worker.alive().filter(queue=Queue.GPU, machine__isnull=False).order_by("name")
    described = workers.values_list("machine", flat=True).first()
    return Machine(**described) if described else None


def outlook(collection: Collection, labelled: int) -> TrainingOutlookReply:
    """List the presets on offer, each with its encoder and its time for so many labelled items."""
    if not (machine := training_machine()):
        return TrainingOutlookReply(machine=None, choices=[], encoders_at_hand=[])
    unlabelled = collection.items.filter(state=Item.State.OPEN)[:MOST_UNLABELLED].count()
    timed = collection.versions.filter(adopted=False, details__timing__machine=machine.name)
    earlier = list(timed.values_list("encoder", "seconds", "details__timing"))

    def seconds(preset: str, encoder: str) -> int:
        usual = training_seconds(
            collection.task, preset, encoder, machine, labelled=labelled, unlabelled=unlabelled
        )
        return round(usual * _slowness(earlier, encoder))

    choices = []
    for preset in OFFERED_PRESETS:
        encoder = preset_encoder(collection.task, preset, gpu=bool(machine.gpu))
        choices.append(
            TrainingChoiceReply(
                preset=preset,
                encoder=encoder,
                at_hand=encoder in machine.encoders,
                seconds=seconds(preset, encoder),
                seconds_at_hand={name: seconds(preset, name) for name in machine.encoders},
                default=preset == chosen_preset("default", gpu=bool(machine.gpu)),
            )
        )
    return TrainingOutlookReply(machine=machine.name, choices=choices, encoders_at_hand=machine.encoders)


def timing(
    collection: Collection, recipe: Recipe, machine: Machine, *, labelled: int, unlabelled: int
) -> Timing | None:
    """Say what a training that is about to start here should take, if its time will be a fair guide."""
    gpu = bool(machine.gpu)
    preset = chosen_preset(recipe["preset"], gpu=gpu)
    encoder = recipe["encoder"] or preset_encoder(collection.task, preset, gpu=gpu)
    plain = recipe["model"] == collection.task.deep_kind and not (recipe["augment"] or recipe["start_from"])
    if not (plain and preset in OFFERED_PRESETS and encoder in machine.encoders):
        return None
    seconds = training_seconds(
        collection.task, preset, encoder, machine, labelled=labelled, unlabelled=unlabelled
    )
    return Timing(machine=machine.name, expected_seconds=seconds) if seconds >= _SHORTEST_GUIDE else None


def refuse_unfetchable(collection: Collection, preset: str, machine: Machine) -> None:
    """Refuse a preset whose encoder is not at hand and cannot be downloaded."""
    encoder = preset_encoder(collection.task, preset, gpu=bool(machine.gpu))
    if not machine.can_get(encoder):
        others = f"Choose a language model that is at hand: {', '.join(machine.encoders)}. "
        raise Refused(
            f"Training has not started, because its language model, {encoder}, cannot be downloaded. "
            f"{others if machine.encoders else ''}An admin can copy {ENCODERS[encoder].source} into the "
            "Hugging Face cache of the machine that trains.",
            field="preset",
        )


def _slowness(earlier: list[tuple[str, float, Timing]], encoder: str) -> float:
    """Say how many times its estimate the latest training took, with this encoder if there was one."""
    alike = [training for training in earlier if training[0] == resolve(encoder)] or earlier
    return next((seconds / timed["expected_seconds"] for _, seconds, timed in alike), 1)
