"""How many items a change of labels would touch. Final labels only, so no sealed answer shows."""

from django.db.models import Count, Q

from curation.library.json_lookups import Lists
from curation.library.models import Label


def uses(label: Label) -> int:
    return label.collection.items.filter(Lists("labels", label.pk)).count()


def uses_of_pair(one: Label, other: Label) -> dict[str, int]:
    """Items that have only the `one`, only the `other`, or `both`."""
    first, second = Q(Lists("labels", one.pk)), Q(Lists("labels", other.pk))
    return one.collection.items.filter(first | second).aggregate(
        one=Count("pk", filter=~second),
        other=Count("pk", filter=~first),
        both=Count("pk", filter=first & second),
    )


def ruled_out_before(label: Label, later: Label) -> int:
    """Items on which the label was ruled out, and the `later` one never judged."""
    if not later.added_later:
        return 0
    # There are few distinct lists, so grouping by them is quicker than looking inside each.
    lacking = label.collection.items.exclude(decided_by="").exclude(Lists("labels", label.pk))
    rows = lacking.values_list("judged").annotate(Count("pk"))
    return sum(count for judged, count in rows if label.pk in judged and later.pk not in judged)
