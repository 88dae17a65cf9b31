"""An item's state and final labels follow from its decisions, label by label."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from django.db.models import QuerySet

from curation.library.conclusions import reporting_conclusions
from curation.library.label_sets import LabelSet
from curation.library.labels.hierarchy import Group, Hierarchy
from curation.library.models import BY_A_PERSON, Collection, How, Item
from curation.review.decisions.credit import credited_verdict
from curation.review.decisions.groups import broken_group
from curation.review.models import Decision

PRECEDENCE: dict[str, int] = {
    How.ADJUDICATED: 0,
    How.BLIND: 1,
    How.ASSISTED: 1,
    How.BULK: 2,
    How.IMPORTED: 3,
    How.AUTOMATIC: 4,
}
CONCLUDED = ("state", "labels", "judged", "decided_by", "reason", "note", "curators")
BY_A_CURATOR = (How.BLIND, How.ASSISTED)
# The letters of `Decision.side`.
KEPT = "k"
DROPPED = "d"
STATE_WITHOUT_LABELS: dict[str, Item.State] = {
    Decision.Action.OUT_OF_SCOPE: Item.State.OUT_OF_SCOPE,
    Decision.Action.UNSURE: Item.State.DISPUTED,
}


def answers_not_undone() -> QuerySet[Decision]:
    """The answers that have not been taken back. Those that are outdated may come to stand again."""
    return Decision.objects.filter(action__in=Decision.ANSWERS, undone_by=None).order_by("pk")


def standing_decisions() -> QuerySet[Decision]:
    """The answers that have not been taken back, and whose text has not been replaced."""
    return answers_not_undone().filter(outdated_text__isnull=True)


TO_CONCLUDE_FROM = standing_decisions().only(
    *("item", "user", "action", "how", "judged", "labels", "complete", "reason", "note", "side"),
    *("independent", "evidence"),
)


def last_decision_id(collection: Collection) -> int:
    return collection.decisions.order_by("-pk").values_list("pk", flat=True).first() or 0


def strongest_first(decision: Decision) -> tuple[int, int]:
    """Return a key that sorts decisions by precedence. Of equals, the newer wins."""
    return PRECEDENCE[decision.how], -decision.pk


def conclude(
    item: Item, decisions: Sequence[Decision], merges_back: int = 0, *, groups: Iterable[Group] = ()
) -> None:
    """Sets the item's state and labels from its standing decisions and saves nothing.

    Decisions that are each valid may together break a group, and then a reviewer is asked.
    With `merges_back`, the decisions are those of one copy, as it was that many merges ago.
    """
    ordered = sorted(decisions, key=strongest_first)
    ruling = next(filter(_is_whole_ruling, ordered), None)
    contested = _contested(ordered)
    item.labels = []
    item.judged = []
    item.decided_by = item.reason = item.note = ""
    state = _state_without_labels(item, ordered, ruling, bool(contested))
    if state != Item.State.AWAITING and _copies_conflict(decisions, merges_back):
        state = Item.State.DISPUTED
    if state:
        item.state = state
        return
    judged, shares = _shares(tuple(LabelSet.of(each.judged) for each in ordered), contested)
    deciders = [(each, share) for each, share in zip(ordered, shares, strict=True) if share]
    labels = sorted({label for each, share in deciders for label in each.labels if label in share})
    if broken_group(groups, labels, judged):
        item.state = Item.State.DISPUTED
        return
    item.state = Item.State.DECIDED if any(decision.complete for decision in decisions) else Item.State.OPEN
    item.judged = judged
    item.labels = labels
    if strongest := next((each for each in ordered if each.judged), None):
        item.reason = strongest.reason
        item.note = strongest.note
        if item.field or strongest.complete:
            credited, item.reason = credited_verdict(strongest, decisions)
            item.note = credited.note
    # The weakest source names the whole, so that unchecked labels never pass for checked ones.
    item.decided_by = deciders[-1][0].how if deciders else ""


def conflict(first: Item, second: Item) -> bool:
    """Whether the conclusions on two copies of an article cannot both hold."""
    states = {first.state, second.state}
    if Item.State.OUT_OF_SCOPE in states and (first.judged or second.judged):
        return True
    differing = set(first.labels) ^ set(second.labels)
    contradict = any(label in first.judged and label in second.judged for label in differing)
    return Item.State.DISPUTED in states or contradict


def _copies_conflict(decisions: Sequence[Decision], merges_back: int) -> bool:
    """Whether the copies of a merged article conflict, in decisions that no answer since has replaced."""
    before = [each for each in decisions if len(each.side) > merges_back and each.how != How.AUTOMATIC]
    if not before:
        return False
    since = [each for each in decisions if len(each.side) <= merges_back and each.how in BY_A_PERSON]
    if any(map(_is_whole_ruling, since)):
        return False
    settling = [each for each in since if _is_whole(each) and each.action != Decision.Action.UNSURE]
    if answered := {each.user_id for each in settling}:
        before = [each for each in before if each.how in BY_A_PERSON]
        before = [each for each in before if each.how == How.ADJUDICATED or each.user_id not in answered]
    copies = {side: Item() for side in (KEPT, DROPPED)}
    for side, copy in copies.items():
        conclude(copy, [each for each in before if each.side[merges_back] == side], merges_back + 1)
    return conflict(*copies.values())


def _is_whole(decision: Decision) -> bool:
    return decision.complete or decision.action != Decision.Action.LABEL


def _is_whole_ruling(decision: Decision) -> bool:
    return decision.how == How.ADJUDICATED and (
        decision.complete or decision.action == Decision.Action.OUT_OF_SCOPE
    )


def _contested(ordered: Sequence[Decision]) -> frozenset[int]:
    """Return the labels on which curators disagree, and no reviewer has ruled."""
    answers = [each for each in ordered if each.how in BY_A_CURATOR]
    rulings = [each for each in ordered if each.how == How.ADJUDICATED]
    contested = set()
    for label in {label for each in answers for label in each.labels}:
        last_words = {
            each.user_id: label in each.labels for each in reversed(answers) if label in each.judged
        }
        if len(set(last_words.values())) > 1 and not any(label in each.judged for each in rulings):
            contested.add(label)
    return frozenset(contested)


@lru_cache(32)
def _shares(judged: tuple[LabelSet, ...], contested: frozenset[int]) -> tuple[LabelSet, list[frozenset[int]]]:
    """Return all that these decisions settle, and the part that each does, given the strongest first.

    Most items' decisions judge the same few sets, which may have thousands of labels.
    """
    settled = contested
    shares = []
    for each in judged:
        shares.append(each.members - settled)
        settled |= each.members
    return LabelSet.of(settled - contested), shares


def _state_without_labels(
    item: Item, ordered: Sequence[Decision], ruling: Decision | None, contested: bool
) -> Item.State | None:
    if ruling:  # It ends every dispute, even over a label that has been retired since.
        return Item.State.OUT_OF_SCOPE if ruling.action == Decision.Action.OUT_OF_SCOPE else None
    last_words = {each.user_id: each.action for each in reversed(ordered) if each.how in BY_A_CURATOR}
    actions = set(last_words.values())
    if not last_words:  # An export can bring an article that is out of scope, or disputed.
        whole = next(filter(_is_whole, ordered), None)
        return STATE_WITHOUT_LABELS.get(whole.action) if whole else None
    if len(last_words) < item.curators:
        return Item.State.AWAITING
    if actions == {Decision.Action.OUT_OF_SCOPE}:
        return Item.State.OUT_OF_SCOPE
    return Item.State.DISPUTED if contested or actions - {Decision.Action.LABEL} else None


def decisions_by_item(items: Iterable[Item]) -> dict[int, list[Decision]]:
    """The standing decisions, oldest first, with just the fields that labels and evidence follow from."""
    decisions = defaultdict(list)
    if ids := [item.pk for item in items]:
        for decision in TO_CONCLUDE_FROM.filter(item__in=ids):
            decisions[decision.item_id].append(decision)
    return decisions


def settle(
    items: Iterable[Item], decisions: dict[int, list[Decision]], groups: Iterable[Group] | None = None
) -> None:
    """Stores the conclusions that follow from the items' standing decisions. `groups` saves a query."""
    alike = defaultdict(list)  # A big import has few distinct conclusions, so this takes few updates.
    undecided_sentences = []
    for item in items:
        if groups is None:
            groups = Hierarchy(item.collection).groups.values()
        conclude(item, decisions[item.pk], groups=groups)
        conclusion = (getattr(item, name) for name in CONCLUDED)
        alike[tuple(tuple(part) if type(part) is list else part for part in conclusion)].append(item.pk)
        if item.field and item.state != Item.State.DECIDED:
            undecided_sentences.append(item.pk)
    with reporting_conclusions(pk__in=[pk for ids in alike.values() for pk in ids]):
        for values, ids in alike.items():
            Item.objects.filter(pk__in=ids).update(**dict(zip(CONCLUDED, values, strict=True)))
    if undecided_sentences:
        replaced = Item.objects.filter(pk__in=undecided_sentences, article__superseded=True)
        replaced.update(state=Item.State.SUPERSEDED)
