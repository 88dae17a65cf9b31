"""How many items a change of labels would touch. Final labels only, so no sealed answer shows."""

from collections import Counter

from django.db.models import Case, Count, When

from curation.library.json_lookups import Lists
from curation.library.models import Collection, Label


def verdict_counts(collection: Collection, *labels: Label) -> Counter[tuple[bool | None, ...]]:
    """Items by their verdict on each of these labels: yes, no, or None where it was not judged."""
    verdicts = {
        f"verdict_{label.pk}": Case(
            When(Lists("labels", label.pk), then=True), When(Lists("judged", label.pk), then=False)
        )
        for label in labels
    }
    items = collection.items.exclude(decided_by="").annotate(**verdicts)
    return Counter(
        {tuple(verdict): count for *verdict, count in items.values_list(*verdicts).annotate(Count("pk"))}
    )
