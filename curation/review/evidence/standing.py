"""An item's evidence follows from its standing decisions, as its labels do."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from classifiers.data import Span
from curation.library.models import BY_A_PERSON, Collection, How, Item
from curation.library.selectors import in_chunks
from curation.review.decisions.final_labels import standing_decisions, strongest_first
from curation.review.evidence.marks import Mark, Status, placed_marks
from curation.review.models import HAS_EVIDENCE, Decision

CHUNK = 500


def evidence_of(items: Sequence[Item]) -> dict[int, list[Mark]]:
    """Return the sentences that support each item's final labels, by its id. It needs the items' articles."""
    labelled = {item.pk: item for item in items if item.labels and not item.field}
    if not labelled:
        return {}
    standing = standing_decisions().filter(item__in=labelled)
    logs = defaultdict(list)
    fields = ("item", "user", "how", "independent", "side", "judged", "labels", "evidence")
    for decision in standing.filter(item__in=standing.filter(HAS_EVIDENCE).values("item")).only(*fields):
        logs[decision.item_id].append(decision)
    return {pk: supporting(labelled[pk], labelled[pk].labels, log) for pk, log in logs.items()}


def supporting(item: Item, labels: Iterable[int], decisions: Sequence[Decision]) -> list[Mark]:
    """Return the marks that support the labels, by label and in reading order.

    People's sentences add up. One goes if its author answers again without it, or if someone who could see it
    rejects it. The model's unchecked sentence stands only where there is no other.
    """
    ordered = sorted(decisions, key=strongest_first)
    placed = {decision.pk: placed_marks(decision.evidence, item.article) for decision in ordered}
    found = []
    for label in labels:
        confirmed: dict[Span, Mark] = {}
        suggested: list[Mark] = []
        rejected, overruled = set(), set()
        for decision in _last_words(label, ordered):
            for mark in placed[decision.pk]:
                if mark.label != label or mark.span in overruled:
                    continue
                if mark.status == Status.REJECTED:
                    rejected.add(mark.span)
                    if not decision.independent:
                        overruled.add(mark.span)
                elif mark.is_confirmed:
                    confirmed.setdefault(mark.span, mark)
                else:
                    suggested.append(mark)
        unchecked = [mark for mark in suggested if mark.span not in rejected][:1]
        found += sorted(confirmed.values(), key=lambda mark: (mark.field != "title", mark.start)) or unchecked
    return found


def _last_words(label: int, ordered: Sequence[Decision]) -> Iterator[Decision]:
    """Yield each person's last answer on the label, for each copy of a merged article, and every file's."""
    heard: set[tuple[int | None, str]] = set()
    for decision in ordered:
        if decision.how not in BY_A_PERSON:
            yield decision
        elif label in decision.judged or label in decision.labels:
            if (decision.user_id, decision.side) not in heard:
                yield decision
            heard.add((decision.user_id, decision.side))


def marked_sentences(collection: Collection) -> Iterator[tuple[int, dict[int, list[Span]]]]:
    """Yield an item's id and, by label id, the sentences that people picked or accepted, to learn from.

    Audit items are left out, and so are those that have no such sentence.
    """
    marked = standing_decisions().filter(HAS_EVIDENCE, collection=collection).values("item")
    items = Item.objects.filter(pk__in=marked, audit=False).exclude(decided_by=How.AUTOMATIC)
    items = items.select_related("article").only("labels", "field", "article__title", "article__abstract")
    for chunk in in_chunks(items, CHUNK):
        for item_id, marks in evidence_of(chunk).items():
            spans = defaultdict(list)
            for mark in marks:
                if mark.is_confirmed:
                    spans[mark.label].append(mark.span)
            if spans:
                yield item_id, dict(spans)
