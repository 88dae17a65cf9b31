"""An item's final labels follow from its decisions, label by label."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import QuerySet

from curation.library.models import Collection, How, Item
from curation.review.models import Decision

PRECEDENCE: dict[str, int] = {
    How.ADJUDICATED: 0,
    How.BLIND: 1,
    How.ASSISTED: 1,
    How.BULK: 2,
    How.IMPORTED: 3,
    How.AUTOMATIC: 4,
}
CONCLUDED = ("state", "labels", "judged", "decided_by", "reason", "note")
ONE_PERSONS = PRECEDENCE[How.BLIND]


def standing_decisions() -> QuerySet[Decision]:
    return Decision.objects.filter(action=Decision.Action.LABEL, undone_by=None).order_by("pk")


def last_decision_id(collection: Collection) -> int:
    return collection.decisions.order_by("-pk").values_list("pk", flat=True).first() or 0


def strongest_first(decision: Decision) -> tuple[int, int]:
    """A sort key. Of equals, the newer wins."""
    return PRECEDENCE[decision.how], -decision.pk


def conclude(item: Item, decisions: Sequence[Decision]) -> None:
    """Sets the item's state and labels from its standing decisions and saves nothing."""
    deciders: dict[int, Decision] = {}
    item.reason = item.note = ""
    heard: set[tuple[int | None, int]] = set()
    for decision in sorted(decisions, key=strongest_first):
        for label in decision.judged:
            decider = deciders.setdefault(label, decision)
            among_peers = PRECEDENCE[decider.how] == PRECEDENCE[decision.how] == ONE_PERSONS
            if among_peers and (decision.user_id, label) not in heard:  # Only a person's last word counts.
                heard.add((decision.user_id, label))
                if (label in decision.labels) != (label in decider.labels):
                    item.state, item.labels, item.judged, item.decided_by = Item.State.DISPUTED, [], [], ""
                    return
    item.state = Item.State.DECIDED if any(decision.complete for decision in decisions) else Item.State.OPEN
    item.judged = sorted(deciders)
    if strongest := next(iter(deciders.values()), None):
        item.reason, item.note = strongest.reason, strongest.note
    item.labels = [label for label in item.judged if label in deciders[label].labels]
    # The weakest source names the whole, so that unchecked labels never pass for checked ones.
    item.decided_by = max(
        (decider.how for decider in deciders.values()), key=PRECEDENCE.__getitem__, default=""
    )


def decisions_by_item(items: Iterable[Item]) -> dict[int, list[Decision]]:
    """The standing decisions, oldest first, with just the fields that `conclude` reads."""
    decisions = defaultdict(list)
    standing = standing_decisions().filter(item__in=[item.pk for item in items])
    for decision in standing.only("item", "user", "how", "judged", "labels", "complete", "reason", "note"):
        decisions[decision.item_id].append(decision)
    return decisions


def settle(items: Iterable[Item], decisions: dict[int, list[Decision]]) -> None:
    """Stores the conclusions that follow from the items' standing decisions."""
    alike = defaultdict(list)  # A big import has few distinct conclusions, so this takes few updates.
    for item in items:
        conclude(item, decisions[item.pk])
        conclusion = (
            item.state,
            tuple(item.labels),
            tuple(item.judged),
            item.decided_by,
            item.reason,
            item.note,
        )
        alike[conclusion].append(item.pk)
    for conclusion, ids in alike.items():
        Item.objects.filter(pk__in=ids).update(**dict(zip(CONCLUDED, conclusion, strict=True)))
