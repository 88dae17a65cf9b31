"""How common each label is, and how that has changed."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from django.db.models import F
from numpy.typing import NDArray

from classifiers.data import Floats
from classifiers.evaluation.intervals import Estimate, frequencies, sum_by_group
from curation.insight.label_sets import LabelSets, unparsed
from curation.insight.recent import FEWEST, WINDOW, Picked
from curation.library.models import Collection, How, Item
from curation.library.views.listed_labels import number_listed

SAMPLES = ("random", "all")
FEWEST_RANDOM = 30  # To be the default sample.
YEARS = 10
FIFTHS = ("First fifth", "Second fifth", "Third fifth", "Fourth fifth", "Last fifth")


@dataclass
class Frequency:
    """The share of items that have a label."""

    label: str
    share: Estimate | None
    trend: Annotated[list[float | None], "The share in each of `periods`."]


@dataclass
class Frequencies:
    """How common each label is in a sample."""

    sample: str
    items: int
    trend_by: Annotated[str | None, "`year` of publication, or order of `arrival`."]
    periods: list[str]
    labels: Annotated[list[Frequency], "The commonest first."]
    label_count: Annotated[int, "With any that are not listed."]


def label_frequencies(
    collection: Collection,
    picks: list[Picked],
    sets: LabelSets,
    counts: dict[str, int],
    sample: str | None,
    most: int | None,
) -> Frequencies:
    """Estimate each label's share from `random` picks, or from `all` decided items, which are biased.

    An item counts for its labels, and for all that are broader. The `most` commonest labels are listed.
    """
    decided = sum(counts[part] for part in ("by_people", How.BULK, How.IMPORTED, How.AUTOMATIC))
    finished = not any(counts[state] for state in Item.SEALED)
    rows = [] if sample == "all" or (finished and not sample) else _random(picks)
    if (sample := sample or ("random" if len(rows) >= FEWEST_RANDOM else "all")) == "all":
        rows = _decided(collection, decided)
    _, draws, years, judged, labels = zip(*rows, strict=True) if rows else ((),) * 5
    targets = sets.targets(judged, labels, with_broader=True)
    # By share, so that a label which was added later is not lost. Those that nobody judged come last.
    judgements = (~np.isnan(targets)).sum(axis=0)
    share = np.where(judgements, (targets == 1).sum(axis=0) / np.maximum(judgements, 1), -1)
    listed = np.argsort(-share, kind="stable")[: number_listed(len(share), most)]
    targets = targets[:, listed]
    trend_by, periods, places = _periods(np.array([year or 0 for year in years]))
    shares = frequencies(targets, np.array(draws))
    found = list(
        map(Frequency, [sets.names[at] for at in listed], shares, _trends(targets, places), strict=True)
    )
    return Frequencies(sample, len(rows), trend_by, periods, found, len(sets.names))


def _random(picks: list[Picked]) -> list[tuple[Any, ...]]:
    """Return the picks that have final labels, in order of arrival."""
    known = [row for row in picks if row.finally_judged != "[]" and not row.superseded]
    return sorted({(row.item, row.draw, row.year, row.finally_judged, row.final_labels) for row in known})


def _decided(collection: Collection, count: int) -> list[tuple[Any, ...]]:
    """Sample the decided items evenly by arrival. The first in hash order would all be audit items."""
    decided = collection.items.filter(state=Item.State.DECIDED).alias(turn=F("pk") % (count // WINDOW + 1))
    items = Item.objects.filter(
        pk__in=decided.filter(turn=0).values("pk")[:WINDOW], article__superseded=False
    )
    return sorted(items.values_list("pk", "draw", "article__year", unparsed("judged"), unparsed("labels")))


def _periods(years: NDArray[np.int64]) -> tuple[str | None, list[str], NDArray[np.int64]]:
    """Return what the trend goes by, its periods, and each row's place among them or -1."""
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
    placed = places >= 0
    yes = sum_by_group(targets[placed] == 1, places[placed])
    judged = sum_by_group(~np.isnan(targets[placed]), places[placed])
    return np.where(judged >= FEWEST, yes / np.maximum(judged, 1), None).T.tolist()  # type: ignore[call-overload]
