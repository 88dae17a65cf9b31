"""An item's evidence follows from its standing decisions, as its labels do."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

from django.db.models import Q, TextField
from django.db.models.functions import Cast

from classifiers.data import Span
from curation.library.models import BY_A_PERSON, Collection, How, Item
from curation.review.decisions.final_labels import TO_CONCLUDE_FROM, strongest_first
from curation.review.evidence.marks import Mark, Status, marks_in, shown_marks
from curation.review.models import HAS_EVIDENCE, Decision

CHUNK = 500


def evidence_of(items: Sequence[Item]) -> dict[int, list[Mark]]:
    """Return the sentences that support each item's final labels, by its id. It needs the items' articles."""
    labelled = {item.pk: item for item in items if item.labels and not item.field}
    if not labelled:
        return {}
    marked = Decision.objects.filter(HAS_EVIDENCE, item__in=labelled).values("item")
    logs = defaultdict(list)
    for decision in sorted(TO_CONCLUDE_FROM.filter(item__in=marked), key=strongest_first):
        logs[decision.item_id].append(decision)
    return {pk: supporting(labelled[pk], labelled[pk].labels, log) for pk, log in logs.items()}


def supporting(item: Item, labels: Iterable[int], ordered: Sequence[Decision]) -> list[Mark]:
    """Return the marks that support the labels, in reading order. The strongest decision comes first.

    People's sentences add up. One goes if its author answers again without it, or if someone who could see it
    rejects it. The model's unchecked sentence stands only where there is no other.
    """
    placed = {decision.pk: shown_marks(decision, item) for decision in ordered}
    found = []
    for label in labels:
        confirmed: dict[Span, Mark] = {}
        suggested: list[Mark] = []
        rejected, overruled = set(), set()
        for decision in last_words(label, ordered):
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


def last_words(label: int, ordered: Sequence[Decision]) -> Iterator[Decision]:
    """Yield each person's last answer on the label, and the last file with evidence for it.

    Each copy of a merged article has its own, until one comes for them both.
    """
    sides: dict[int | None, list[str]] = defaultdict(list)
    for decision in ordered:
        if decision.how in BY_A_PERSON:
            speaks = label in decision.judged or label in decision.labels
        else:
            speaks = any(mark.label == label for mark in marks_in(decision.evidence))
        if speaks and not decision.side.startswith(tuple(sides[decision.user_id])):
            sides[decision.user_id].append(decision.side)
            yield decision


def marked_sentences(collection: Collection) -> Iterator[tuple[int, dict[int, list[Span]]]]:
    """Yield an item's id and, by label id, the sentences that people picked or accepted, to learn from.

    Audit items are left out, and so are those that have no such sentence.
    """
    for item, marks in _confirmed(collection):
        if not item.audit and item.decided_by != How.AUTOMATIC:
            spans = defaultdict(list)
            for mark in marks:
                spans[mark.label].append(mark.span)
            yield item.pk, dict(spans)


def fully_supported(collection: Collection) -> list[int]:
    """Return the ids of the items on which a person has confirmed a sentence for each label."""
    return [
        item.pk for item, marks in _confirmed(collection) if {mark.label for mark in marks} >= {*item.labels}
    ]


def _confirmed(collection: Collection) -> Iterator[tuple[Item, list[Mark]]]:
    marked = Decision.objects.filter(HAS_EVIDENCE, collection=collection)
    # Most decisions have only the model's sentences, and are not worth reading.
    confirming = Q(written__contains=f'"{Status.PICKED}"') | Q(written__contains=f'"{Status.ACCEPTED}"')
    marked = marked.alias(written=Cast("evidence", TextField())).filter(confirming)
    ids = sorted(set(marked.values_list("item", flat=True)))
    items = Item.objects.select_related("article").order_by("pk")
    items = items.only("labels", "field", "audit", "decided_by", "article__title", "article__abstract")
    for batch in batched(ids, CHUNK, strict=False):
        chunk = list(items.filter(pk__in=batch))
        evidence = evidence_of(chunk)
        for item in chunk:
            if confirmed := [mark for mark in evidence.get(item.pk, []) if mark.is_confirmed]:
                yield item, confirmed
