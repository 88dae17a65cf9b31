"""Whether a name stands for all of a label, which a no to it needs."""

from curation.library.labels.schemes import comparable, comparable_identifier
from curation.library.services import LabelIndex


def label_named_wholly(index: LabelIndex, name: str) -> int | None:
    """Return the label that the name means, unless it is that of another label which was merged into it."""
    if name not in index:
        return None
    label = index.snapshot.labels[index.ids([name])[0]]
    own = {*map(comparable, (label.name, *label.former_names))}
    synonyms = {*map(comparable, label.synonyms)}.difference(map(comparable, label.merged_names))
    by_identifier = label.identifier and comparable_identifier(name) == comparable_identifier(
        label.identifier
    )
    return label.pk if by_identifier or comparable(name) in own | synonyms else None
