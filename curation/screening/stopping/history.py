"""The order in which records were read, from the decision log, as the stopping test needs it.

- A record is a *draw* if the queue chose it. It keeps that place whatever becomes of the answer, and counts
  as what it is now. Records that were imported with a decision, decided in bulk or opened by hand leave the
  urn and count as found, but are no evidence about the others.
- Only a record's state and final label are read. One that awaits a second screener is unsettled whatever the
  first said, so that no figure gives a sealed answer away.
"""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.db.models import Count

from classifiers.active.stopping import Counts, Reading
from classifiers.tasks.screening import INCLUDE
from curation.library.models import Collection, How, Item
from curation.library.search.json_lookups import Lists
from curation.review.models import Decision, Pick

DRAWN = (Pick.LIKELIEST, Pick.RANKED, Pick.RANDOM)
UNSETTLED = (Item.State.AWAITING, Item.State.DISPUTED)


class Entry(NamedTuple):
    item: int
    state: str  # The item's, now.
    action: str
    how: str
    pick: str
    last_item: int | None

    @property
    def is_draw(self) -> bool:
        return self.pick in DRAWN and self.how != How.BULK and self.action != Decision.Action.UNDO


@dataclass
class History:
    reading: Reading
    states: Counter[str]
    included: list[bool]  # Of the records read since people began, in order.
    skipped: list[int]  # Items that were met but have no answer.
    arrivals: dict[int, int]  # For each unseen item that came late, the number of draws before it did.

    @property
    def unread(self) -> int:
        return self.states[Item.State.OPEN]

    @property
    def read(self) -> int:
        return self.states.total() - self.unread


def history_of(collection: Collection) -> History:
    entries = _entries(collection)
    latest = {entry.item: entry for entry in entries}
    draws, draws_before = _draws(entries)
    drawn = {draw.item for draw in draws}
    # An answer that was taken back puts a picked record in the urn again, but a draw cannot be unmade.
    unanswered = [entry for entry in latest.values() if entry.state == Item.State.OPEN]
    skipped = [each.item for each in unanswered if each.item in drawn or each.action != Decision.Action.UNDO]
    returned = {each.item for each in unanswered}.difference(skipped)

    newest = np.maximum.accumulate(np.array([draw.last_item or 0 for draw in draws], np.int64))
    newcomers = [item for item in _open_after(collection, newest) if item not in latest]
    arrivals = dict(zip(newcomers, newest.searchsorted(newcomers).tolist(), strict=True))
    arrivals |= {item: draws_before[item] for item in returned if draws_before[item]}
    left = {item: count for item, count in draws_before.items() if item not in returned}

    states = Counter(dict(collection.items.values_list("state").annotate(Count("state"))))
    unseen = max(states[Item.State.OPEN] - len(skipped), 0)
    included = _included(collection)
    reading = Reading(
        relevant=np.array([draw.item in included for draw in draws], bool),
        unsettled=np.array([draw.state != Item.State.DECIDED for draw in draws], bool),
        urn=_urn_sizes(newest, left, [*newcomers, *returned], unseen),
        found=len(included),
        unseen=unseen,
        waiting=len(skipped) + sum(states[state] for state in UNSETTLED),
        late=dict(Counter(arrivals.values())),
    )
    in_order = [item in included for item, entry in latest.items() if entry.state != Item.State.OPEN]
    return History(reading, states, in_order, skipped, arrivals)


def _entries(collection: Collection) -> list[Entry]:
    """Return the log from the first entry by a person. What was imported earlier was never in the urn."""
    log = collection.decisions.order_by("pk")
    first = log.filter(user__isnull=False).values_list("pk", flat=True).first()
    if first is None:
        return []
    rows = log.filter(pk__gte=first).values_list("item", "item__state", "action", "how", "pick", "last_item")
    return list(map(Entry._make, rows))


def _draws(entries: list[Entry]) -> tuple[list[Entry], dict[int, int]]:
    """Return the draws, and for each item how many had been made by its own draw, or else its last entry."""
    draws: dict[int, Entry] = {}
    draws_before = {}
    for entry in entries:
        if entry.item not in draws:
            if entry.is_draw:
                draws[entry.item] = entry
            draws_before[entry.item] = len(draws)
    return list(draws.values()), draws_before


def _open_after(collection: Collection, newest: Counts) -> list[int]:
    """Return the open items that arrived after the first draw."""
    if not len(newest):
        return []
    later = collection.items.filter(pk__gt=int(newest[0])).values_list("pk", "state")
    return [item for item, state in later if state == Item.State.OPEN]


def _included(collection: Collection) -> set[int]:
    include = collection.labels.values_list("pk", flat=True).get(name=INCLUDE)
    items = collection.items.filter(Lists("labels", include), state=Item.State.DECIDED)
    return set(items.values_list("pk", flat=True))


def _urn_sizes(newest: Counts, left: dict[int, int], newcomers: list[int], unseen: int) -> Counts:
    """Count the records that each draw was made from.

    `newest` is the newest item at each draw, and `left` the number of draws by which an item had left the
    urn. Of the `unseen`, all but the `newcomers` were there from the start.
    """
    ends = np.array([*left.values(), *[len(newest)] * len(newcomers)], np.int64)
    # A merge can move a draw to an item that is newer than the draw.
    starts = np.minimum(newest.searchsorted([*left, *newcomers]), ends)
    change = np.bincount(starts, minlength=len(newest) + 1) - np.bincount(ends, minlength=len(newest) + 1)
    return np.maximum(unseen - len(newcomers) + change.cumsum()[:-1], 1)
