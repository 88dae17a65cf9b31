"""How many labels a table of figures lists, so that its length does not grow with the scheme."""

from rest_framework import serializers

from curation.library.labels.adding import MAX_LABELS

COMMONEST = 100  # What a page lists.
MOST_LISTED_WHOLE = 1000  # By a call.


class ListedLabelsSerializer(serializers.Serializer):
    labels = serializers.IntegerField(
        default=None,
        min_value=0,
        max_value=MAX_LABELS,
        help_text=f"List the figures of so many labels, the commonest. By default all, or {COMMONEST} of "
        f"over {MOST_LISTED_WHOLE:,}.",
    )


def number_listed(label_count: int, asked: int | None) -> int:
    if asked is not None:
        return asked
    return label_count if label_count <= MOST_LISTED_WHOLE else COMMONEST
