"""How many items a change of labels would touch. Final labels only, so no sealed answer shows."""

from typing import NamedTuple

from django.db.models import Count, Q

from curation.library.models import Label
from curation.library.search.json_lookups import Lists


def uses(label: Label) -> int:
    return label.collection.items.filter(Lists("labels", label.pk)).count()


class Effects(NamedTuple):
    """The numbers of items that a merge of two labels would touch."""

    source_only: int
    both: int
    target_only: int
    unknown: int  # The source was ruled out, and the target never judged.

    @property
    def afterwards(self) -> int:
        return self.source_only + self.both + self.target_only

    @property
    def takes_over(self) -> bool:
        return not (self.both or self.target_only)


def effects_of(source: Label, target: Label) -> Effects:
    has_source, has_target = Q(Lists("labels", source.pk)), Q(Lists("labels", target.pk))
    counts = source.collection.items.filter(has_source | has_target).aggregate(
        source_only=Count("pk", filter=~has_target),
        target_only=Count("pk", filter=~has_source),
        both=Count("pk", filter=has_source & has_target),
    )
    return Effects(**counts, unknown=_ruled_out_before(source, target))


def _ruled_out_before(label: Label, later: Label) -> int:
    """Count the items on which the label was ruled out, and the `later` one never judged."""
    if not later.added_later:
        return 0
    # There are few distinct lists, so grouping by them is quicker than looking inside each.
    lacking = label.collection.items.exclude(decided_by="").exclude(Lists("labels", label.pk))
    rows = lacking.values_list("judged").annotate(Count("pk"))
    return sum(count for judged, count in rows if label.pk in judged and later.pk not in judged)
