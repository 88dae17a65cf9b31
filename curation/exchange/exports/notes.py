"""What an export says of the notes on an article."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q

from curation.library.models import How, Item
from curation.review.blindness import hides_answers
from curation.review.decisions.final_labels import standing_decisions
from curation.review.models import HAS_NOTE


def joined_notes(items: Sequence[Item]) -> dict[int, str]:
    """Join the last note that each person, and the files, gave an item. Several are signed.

    A screener's reason counts as a note where another's stands. A sealed item has none.
    """
    final_reasons = {item.pk: item.reason for item in items if not hides_answers(item)}
    decisions = standing_decisions().filter(item__in=list(final_reasons))
    # Automation's note says which model gave the labels, which is untrue once others have replaced them.
    automatic = [item.pk for item in items if item.decided_by == How.AUTOMATIC]
    decisions = decisions.filter(~Q(how=How.AUTOMATIC) | Q(item__in=automatic))
    if not any(final_reasons.values()):
        decisions = decisions.filter(HAS_NOTE)
    # By author and, in a merged article, by copy.
    by_item: dict[int, dict[tuple[str | None, str], str]] = defaultdict(dict)
    reasons: dict[tuple[int, str], tuple[str, str]] = {}
    for item, author, side, note, reason in decisions.values_list(
        "item", "user__username", "side", "note", "reason"
    ):
        reasons[item, author] = side, reason
        if note:
            by_item[item][author, side] = note
    for (item, author), (side, reason) in reasons.items():
        if author and reason and final_reasons[item] not in ("", reason):
            notes = by_item[item]
            notes[author, side] = f"{notes.get((author, side), '')} (Another reason: {reason})".strip()
    return {item: _signed(notes) for item, notes in by_item.items()}


def _signed(notes: dict[tuple[str | None, str], str]) -> str:
    distinct = dict.fromkeys((author, note) for (author, _), note in notes.items())
    return "\n".join(
        f"{author}: {note}" if author and len(distinct) > 1 else note for author, note in distinct
    )
