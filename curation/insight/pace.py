"""Where curators' time goes, and how many labels come of it."""

import json
from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple

from curation.insight.label_sets import unparsed
from curation.insight.recent import UNSETTLED, WINDOW, by_people
from curation.library.models import Collection, How
from curation.review.models import Decision

IDLE_AFTER = 300  # Seconds on one item, beyond which the curator is taken to be away.
HOUR = 3600


class Entry(NamedTuple):
    item: int
    user: int
    how: str
    action: str
    seconds: float
    undone_by: int | None
    complete: bool
    labels: str
    state: str
    curators: int

    @property
    def label_count(self) -> int:
        """A whole answer that no label applies counts as one."""
        return len(json.loads(self.labels)) or int(self.complete and self.action == Decision.Action.LABEL)


@dataclass
class Work:
    """One way of deciding."""

    seconds: float = 0  # Skips, second thoughts and undone decisions included.
    answers: list[Entry] = field(default_factory=list)  # A person's last for each item.
    items: float = 0  # An item that several answer counts once between them.

    @property
    def labels_per_answer(self) -> float | None:
        counts = [answer.label_count for answer in self.answers if answer.state not in UNSETTLED]
        return fmean(counts) if counts else None


def measure_pace(collection: Collection) -> dict[str, Work]:
    """By how. All of a person's time on an item goes to the way that they first met it."""
    columns: tuple[Any, ...] = (
        *("item", "user", "how", "action", "seconds", "undone_by", "complete", unparsed("labels")),
        *("item__state", "item__curators"),
    )
    latest = by_people(collection).filter(seconds__gt=0).values_list(*columns)[:WINDOW]
    work: dict[str, Work] = {how: Work() for how in How.values}
    first_way: dict[tuple[int, int], str] = {}
    answers: dict[tuple[int, int, str], Entry] = {}
    for entry in map(Entry._make, list(latest)[::-1]):
        how = entry.how
        if how in (How.BLIND, How.ASSISTED):
            how = first_way.setdefault((entry.item, entry.user), how)
        work[how].seconds += min(entry.seconds, IDLE_AFTER)
        if entry.action in Decision.ANSWERS and entry.undone_by is None:
            answers[entry.item, entry.user, how] = entry
    people = Counter(item for item, _, how in answers if how in (How.BLIND, How.ASSISTED))
    for (item, _, how), entry in answers.items():
        work[how].answers.append(entry)
        work[how].items += 1 / max(entry.curators, people[item])
    return work


def seconds_per_answer(work: dict[str, Work]) -> float | None:
    """However it is made. A decision on some labels only takes time, but finishes nothing."""
    answers = [answer for way in work.values() for answer in way.answers]
    whole = sum(answer.complete or answer.action != Decision.Action.LABEL for answer in answers)
    return sum(way.seconds for way in work.values()) / whole if whole else None
