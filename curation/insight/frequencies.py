"""How common each label is, and how that has changed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifiers.data import Floats
from classifiers.metrics import sum_by_group
from classifiers.shares import frequencies
from curation.insight.label_sets import LabelSets, unparsed
from curation.insight.recent import FEWEST, on_random_picks
from curation.library.models import Collection, How, Item

SAMPLES = ("random", "all")
MOST_ITEMS = 4000
FEWEST_RANDOM = 30  # To be the default sample.
YEARS = 10
FIFTHS = ("First fifth", "Second fifth", "Third fifth", "Fourth fifth", "Last fifth")


def label_frequencies(
    collection: Collection, sets: LabelSets, counts: dict[str, int], sample: str | None
) -> dict[str, Any]:
    """From the final labels of `random` picks, or of `all` decided items, which the queue's order biases."""
    decided = sum(counts[part] for part in ("by_people", How.BULK, How.IMPORTED, How.AUTOMATIC))
    finished = not any(counts[state] for state in Item.SEALED)
    rows = [] if sample == "all" or (finished and not sample) else _random_picks(collection)
    if (sample := sample or ("random" if len(rows) >= FEWEST_RANDOM else "all")) == "all":
        rows = _decided(collection, decided)
    _, draws, years, judged, labels = zip(*rows, strict=True) if rows else ((),) * 5
    targets = sets.targets(judged, labels)
    trend_by, periods, places = _periods(np.array([year or 0 for year in years]))
    shares, trends = frequencies(targets, np.array(draws)), _trends(targets, places)
    found: list[dict[str, Any]] = [
        {"label": name, "share": share, "trend": trend}
        for name, share, trend in zip(sets.names, shares, trends, strict=True)
    ]
    return {
        "sample": sample,
        "items": len(rows),
        "trend_by": trend_by,
        "periods": periods,
        "labels": sorted(found, key=lambda entry: -entry["share"].value if entry["share"] else 1),
    }


def _random_picks(collection: Collection) -> list[tuple[Any, ...]]:
    picks = on_random_picks(collection)
    if not collection.is_compliance:  # A grid shows the likely ones only, but a document is cleared whole.
        picks = picks.exclude(how=How.BULK)
    return _rows(Item.objects.filter(pk__in=picks.values("item")[:MOST_ITEMS]), collection)


def _decided(collection: Collection, count: int) -> list[tuple[Any, ...]]:
    """The first in hash order, which is a random sample of them."""
    items = collection.items.filter(state=Item.State.DECIDED, audit__in=[False, True])
    if count > MOST_ITEMS:
        items = Item.objects.filter(pk__in=items.order_by("draw").values("pk")[:MOST_ITEMS])
    return _rows(items, collection)


def _rows(items: Any, collection: Collection) -> list[tuple[Any, ...]]:
    """In order of arrival."""
    if collection.is_compliance:
        items = items.filter(article__superseded=False)
    columns = "pk", "draw", "article__year", unparsed("judged"), unparsed("labels")
    return sorted(items.exclude(decided_by="").values_list(*columns))


def _periods(years: NDArray[np.int64]) -> tuple[str | None, list[str], NDArray[np.int64]]:
    """What the trend goes by, its periods, and each row's place among them or -1."""
    found, sizes = np.unique(years[years > 0], return_counts=True)
    if len(usable := found[sizes >= FEWEST][-YEARS:]) > 1:
        return (
            "year",
            list(map(str, usable)),
            np.where(np.isin(years, usable), usable.searchsorted(years), -1),
        )
    if len(years) >= FEWEST * len(FIFTHS):
        return "arrival", list(FIFTHS), np.arange(len(years)) * len(FIFTHS) // len(years)
    return None, [], np.full(len(years), -1)


def _trends(targets: Floats, places: NDArray[np.int64]) -> list[list[float | None]]:
    targets, places = targets[places >= 0], places[places >= 0]
    yes, judged = sum_by_group(targets == 1, places), sum_by_group(~np.isnan(targets), places)
    return np.where(judged >= FEWEST, yes / np.maximum(judged, 1), None).T.tolist()  # type: ignore[call-overload]
