"""Which outside scores count, and reading them."""

from collections.abc import Iterable, Sequence

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from classifiers.data import Floats
from curation.learning.models import OutsideScore
from curation.library.models import How, Item
from curation.review.models import Decision
lazy from curation.learning.inference.blending import as_matrix


def answers_ever() -> QuerySet[Decision]:
    """Return the answers that a source could have copied. One that was undone could be read meanwhile."""
    answers = Decision.objects.filter(action__in=Decision.ANSWERS, outdated_text__isnull=True)
    return answers.exclude(how=How.AUTOMATIC)


def counted(sources: Iterable[int]) -> QuerySet[OutsideScore]:
    """Return the sources' scores that are about an item's present text, and cannot have seen its answer.

    A merge of articles may bring an earlier answer. And a file's labels are older than their import.
    """
    earlier = Q(pk__lte=OuterRef("last_decision")) | Q(how=How.IMPORTED)
    seen = Exists(answers_ever().filter(earlier, item=OuterRef("item")))
    current = OutsideScore.objects.filter(source__in=list(sources), revision=F("item__revision"))
    return current.filter(Q(last_decision=None) | ~seen).exclude(scores={})


def scored_among(sources: Iterable[int], items: QuerySet[Item], most: int) -> list[int]:
    """Return a random sample of the items that each source has scored, `most` in all."""
    sources = list(sources)
    found: set[int] = set()
    for source in sources:
        its = items.filter(Exists(counted([source]).filter(item=OuterRef("pk")))).order_by("draw")
        found.update(its.values_list("pk", flat=True)[: most // len(sources)])
    return sorted(found)


def as_matrices(sources: Iterable[int], item_ids: Sequence[int], label_ids: list[int]) -> dict[int, Floats]:
    """Arrange each source's scores as items by labels, with NaN where it said nothing."""
    stored: dict[int, dict[int, dict[str, float]]] = {source: {} for source in sources}
    rows = counted(stored).filter(item__in=item_ids).values_list("source", "item", "scores")
    for source, item, scores in rows:
        stored[source][item] = scores
    return {
        source: as_matrix([by_item.get(pk, {}) for pk in item_ids], label_ids)
        for source, by_item in stored.items()
    }
