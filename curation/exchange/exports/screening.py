"""What an export says of a record's screening."""

from typing import Any

from curation.exchange.formats.screening.words import AWAITING_REVIEWER, AWAITING_SCREENER, NOT_SCREENED
from curation.library.models import Item

UNDECIDED: dict[str, str] = {Item.State.AWAITING: AWAITING_SCREENER, Item.State.DISPUTED: AWAITING_REVIEWER}


def screening_fields(item: Item, names: dict[int, str]) -> dict[str, Any]:
    """Return the item's decision. A sealed item has none, and no item has a suggestion."""
    decision = names[item.labels[0]] if item.labels else UNDECIDED.get(item.state, NOT_SCREENED)
    return {"decision": decision, "suggestion": None}
