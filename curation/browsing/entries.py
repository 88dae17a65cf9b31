"""All that a reader is shown of an article. Notes, names and suggestions never get this far."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from curation.browsing.audience import Audience
from curation.browsing.summary import labellings
from curation.library.models import BY_A_PERSON, How, Item, Label
from curation.review.decisions.final_labels import strongest_first
from curation.review.models import Decision

CITATION = ("title", "authors", "journal", "year", "pmid", "doi", "retracted", "deleted")
SOURCES: dict[str, str] = dict.fromkeys(BY_A_PERSON, "by a person") | {
    How.BULK: "by a person, in bulk",
    How.IMPORTED: "imported",
    How.AUTOMATIC: "by the model",
}


@dataclass
class Entry:
    id: int
    link: str  # Empty unless it is concluded.
    citation: dict[str, Any]
    abstract: str
    labels: dict[str, list[Label]]  # By who gave them, in words.
    labelled_at: datetime | None


def entries_for(audience: Audience, ids: Sequence[int]) -> list[Entry]:
    """Return the items' entries, in that order. One that is not concluded has no labels."""
    collection = audience.collection
    items = collection.items.select_related("article").in_bulk(ids)
    decisions = defaultdict(list)
    given = labellings(Decision.objects.filter(item__in=items))  # Given the collection, SQLite reads its log.
    for decision in given.only("item", "how", "judged", "created_at"):
        decisions[decision.item_id].append(decision)
    labels = collection.label_snapshot().labels
    return [_entry(audience, items[pk], decisions[pk], labels) for pk in ids if pk in items]


def _entry(audience: Audience, item: Item, decisions: list[Decision], labels: Mapping[int, Label]) -> Entry:
    citation = {name: getattr(item.article, name) for name in CITATION}
    entry = Entry(item.pk, "", citation, item.article.abstract if audience.abstracts else "", {}, None)
    if item.state == Item.State.DECIDED:
        entry.link = audience.link("browse-article", item.pk)
        entry.labelled_at = max((each.created_at for each in decisions), default=None)
        ordered = sorted(decisions, key=strongest_first)
        for label in filter(labels.__contains__, item.labels):
            # As in `conclude`, the strongest decision that judged a label gave it.
            how = next((each.how for each in ordered if label in each.judged), item.decided_by)
            entry.labels.setdefault(SOURCES[how], []).append(labels[label])
    return entry
