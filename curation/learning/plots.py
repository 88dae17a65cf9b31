"""Line plots, as the coordinates that the template `learning/plot.html` draws."""

import math
from collections.abc import Sequence
from typing import Any

from curation.learning.models import ModelVersion
from curation.library.models import Collection

LEFT, RIGHT, TOP, BOTTOM = 40, 385, 30, 190
SOURCES = {"curators": "Curators' audits", "imported": "Imported labels"}

Points = Sequence[tuple[float, float]]


def learning_curve(collection: Collection) -> dict[str, Any] | None:
    points = list(collection.curve.all())
    lines = {
        name: [(p.examples, p.f1) for p in points if p.source == source] for source, name in SOURCES.items()
    }
    return _plot("Learning curve: F1 on audit items", "Labelled examples", lines, top=1)


def calibration(metrics: dict[str, Any]) -> dict[str, Any] | None:
    lines = {
        SOURCES[source]: [point[:2] for point in figures["calibration"]]
        for source, figures in metrics.items()
    }
    plot = _plot("Calibration: how often the label applied", "The model's score", lines, top=1, right=1)
    return plot and plot | {"diagonal": True}


def training_loss(version: ModelVersion) -> dict[str, Any] | None:
    names = {"losses": "Training", "held_out_losses": "Held out"}
    lines = {name: list(enumerate(version.details.get(key, []), 1)) for key, name in names.items()}
    return _plot("Loss", "Epoch", lines)


def _plot(
    title: str, across: str, lines: dict[str, Any], *, top: float = 0, right: float = 0
) -> dict[str, Any] | None:
    drawn: dict[str, Points] = {name: points for name, points in lines.items() if points}
    if not drawn:
        return None
    x_ticks = _ticks(right or max(4, *(x for points in drawn.values() for x, _ in points)))
    y_ticks = _ticks(top or max(1e-6, *(y for points in drawn.values() for _, y in points)))

    def place(x: float, y: float) -> tuple[int, int]:
        return round(LEFT + x / x_ticks[-1] * (RIGHT - LEFT)), round(
            BOTTOM - y / y_ticks[-1] * (BOTTOM - TOP)
        )

    return {
        "title": title,
        "across": across,
        "x_ticks": [(place(tick, 0)[0], f"{tick:,g}") for tick in x_ticks],
        "y_ticks": [(place(0, tick)[1], f"{tick:g}") for tick in y_ticks],
        "lines": [
            {
                "name": name,
                "key": LEFT + 170 * index,
                "points": [(*place(x, y), f"{x:,.4g}: {y:.3f}") for x, y in points],
            }
            for index, (name, points) in enumerate(drawn.items())
        ],
    }


def _ticks(highest: float) -> list[float]:
    unit = 10 ** math.floor(math.log10(highest / 5))
    step = next(unit * times for times in (1, 2, 5, 10) if highest <= 5 * unit * times + 1e-9)
    return [step * index for index in range(math.ceil(highest / step - 1e-9) + 1)]
