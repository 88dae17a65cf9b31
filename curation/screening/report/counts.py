"""The counts of the flow diagram."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, TypedDict

from django.db.models import Count, Max

from classifiers.tasks.screening import INCLUDE
from curation.exchange.duplicates.services import merges_in
from curation.library.models import Collection, Item
from curation.library.search.json_lookups import Lists
from curation.library.services import LabelIndex
from curation.screening.report.sources import Search, find_searches

NO_REASON = "No reason given"
LEFT_OVER = "Imports that were undone after screening began"


class NamedCountReply(TypedDict):
    name: str
    records: int


class FlowReply(TypedDict):
    """The records of title and abstract screening, as PRISMA 2020 counts them."""

    identified: Annotated[int, "The sum of duplicates, unreadable, purged, not_screened and screened."]
    sources: list[NamedCountReply]
    duplicates: int
    duplicates_within_files: int
    duplicates_across_imports: int
    duplicates_merged: Annotated[int, "By a person."]
    unreadable: Annotated[int, "An import rejected them."]
    purged: int
    not_screened: int
    screened: Annotated[int, "The sum of the four counts below."]
    excluded: int
    awaiting_screener: Annotated[int, "One screener has answered, and another has yet to."]
    awaiting_reviewer: Annotated[int, "The screeners disagree, or one said Maybe."]
    included: int
    reasons: Annotated[list[NamedCountReply], "Of the excluded records, the commonest first."]


@dataclass(frozen=True)
class Flow:
    counts: FlowReply
    searches: list[Search]
    decided_by: Counter[str]  # How the included and excluded records were decided.


def count_flow(collection: Collection) -> Flow:
    (include,) = LabelIndex(collection).ids([INCLUDE])
    groups = collection.items.annotate(included=Lists("labels", include))
    states: Counter[str] = Counter()
    decided_by: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    last_article = 0
    for state, how, included, reason, count, last in groups.values_list(
        "state", "decided_by", "included", "reason"
    ).annotate(Count("pk"), Max("article")):
        states[state] += count
        last_article = max(last_article, last)
        if state == Item.State.DECIDED:
            decided_by[how] += count
            if not included:
                reasons[reason] += count
    merged = merges_in(collection).count()
    searches = find_searches(collection, last_article)  # An import may be adding more meanwhile.

    sources = [
        (search.name, search.identified) for search in searches if search.finds_records or search.copies
    ]
    articles = {article for search in searches for article in search.copies}
    purged = sum(article < 0 for article in articles)
    # An undo leaves the records that someone has screened, and no import accounts for them.
    if (left_over := states.total() + merged - (len(articles) - purged)) > 0:
        sources.append((LEFT_OVER, left_over))
    identified = sum(count for _, count in sources)
    unreadable = sum(search.unreadable for search in searches)
    duplicates = identified - unreadable - purged - states.total()
    within_files = sum(search.copies.total() - len(search.copies) for search in searches)
    unexplained = [(NO_REASON, reasons[""])] if reasons[""] else []
    counts = FlowReply(
        identified=identified,
        sources=_by_name(sources),
        duplicates=duplicates,
        duplicates_within_files=within_files,
        duplicates_across_imports=duplicates - within_files - merged,
        duplicates_merged=merged,
        unreadable=unreadable,
        purged=purged,
        not_screened=states[Item.State.OPEN],
        screened=states.total() - states[Item.State.OPEN],
        excluded=reasons.total(),
        awaiting_screener=states[Item.State.AWAITING],
        awaiting_reviewer=states[Item.State.DISPUTED],
        included=states[Item.State.DECIDED] - reasons.total(),
        reasons=_commonest_first(reasons) + _by_name(unexplained),
    )
    return Flow(counts, searches, decided_by)


def _commonest_first(reasons: Counter[str]) -> list[NamedCountReply]:
    given = _by_name((reason, count) for reason, count in reasons.most_common() if reason)
    return sorted(given, key=lambda reason: (-reason["records"], reason["name"]))


def _by_name(counts: Iterable[tuple[str, int]]) -> list[NamedCountReply]:
    """Add up the counts whose names differ only in letter case, under the first spelling."""
    totals: dict[str, NamedCountReply] = {}
    for name, count in counts:
        totals.setdefault(name.casefold(), {"name": name, "records": 0})["records"] += count
    return list(totals.values())
