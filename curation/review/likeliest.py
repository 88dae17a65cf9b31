"""Which of a model's scores are stored and sent, so that the cost does not grow with the scheme."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from classifiers.data import Flags, Floats

SMALL_SCHEME = 50  # Up to this many labels, every one is scored, explained and listed.
NEXT_LIKELIEST = 20  # Beside the suggested labels, in a larger scheme.
MOST_EXPLAINED = 25  # Labels that come with evidence, in a larger scheme.
# The key in a deep model's stored scores whose value stands in for the labels that were left out.
OTHER_LABELS = "rest"
DEEP_LIKELIEST = 100  # More, since the quick model may yet lift one of them.


def likeliest_scores[Key](
    labels: Sequence[Key], scores: Floats, chosen: Flags, *, others: int = NEXT_LIKELIEST
) -> Iterator[dict[Key, float]]:
    """Yield each row's scores by label: those of the chosen labels and of the next likeliest."""
    kept = np.ones_like(chosen, bool)
    if len(labels) > max(SMALL_SCHEME, others):
        kept = chosen.astype(bool)
        runners_up = np.argpartition(np.where(kept, np.inf, -scores), others, axis=1)[:, :others]
        np.put_along_axis(kept, runners_up, True, axis=1)
    for row, flags in zip(scores, kept, strict=True):
        columns = np.flatnonzero(flags)
        values = row[columns].astype(float).round(4).tolist()
        yield {labels[column]: value for column, value in zip(columns.tolist(), values, strict=True)}


def deep_scores_to_store(scores: Mapping[int, float], chosen: Iterable[int]) -> dict[str, float]:
    """Return a deep model's likeliest scores by label id, with the median of the rest."""
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    kept = {*chosen, *ranked[:DEEP_LIKELIEST]}
    stored = {str(label): score for label, score in scores.items() if label in kept}
    if rest := [scores[label] for label in ranked if label not in kept]:
        stored[OTHER_LABELS] = rest[len(rest) // 2]
    return stored


def labels_to_explain[Key](scores: Mapping[Key, float], chosen: Iterable[Key]) -> list[Key]:
    """Return the labels of a large scheme that come with evidence: the chosen ones, then the likeliest."""
    first = set(chosen)
    return sorted(scores, key=lambda label: (label not in first, -scores[label]))[:MOST_EXPLAINED]


def shortened_judged(judged: Sequence[int], at_issue: set[int]) -> Sequence[int]:
    """Return the judged labels or, if they are very many, those of them that are at issue."""
    return judged if len(judged) <= SMALL_SCHEME else [label for label in sorted(at_issue) if label in judged]
