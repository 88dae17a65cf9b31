"""What a new version of a document added and removed, and the verdicts that its sentences had before."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from curation.library.models import BY_A_PERSON, Article, How, Item

VERSIONS_LOOKED_BACK = 20


@dataclass
class Changes:
    added: set[int] = field(default_factory=set)
    # Each with the id of the sentence that it followed, or None if it came first.
    removed: list[tuple[Item, int | None]] = field(default_factory=list)
    earlier: dict[int, Item] = field(default_factory=dict)  # The same words, as someone last decided them.


def changes_in(article: Article, sentences: Sequence[Item]) -> Changes:
    changes, previous = Changes(), article.previous
    if previous is None:
        return changes
    before = list(previous.items.order_by("pk"))
    successors = _match(before, sentences)
    changes.added = {sentence.pk for sentence in sentences} - set(successors.values())
    place = None
    for old in before:
        place = successors.get(old.pk, place)
        if old.pk not in successors:
            changes.removed.append((old, place))
    # A version may have been replaced before anyone looked at it.
    for _ in range(VERSIONS_LOOKED_BACK):
        for old in before:
            if old.pk in successors and old.decided_by in (*BY_A_PERSON, How.BULK):
                changes.earlier.setdefault(successors[old.pk], old)
        previous = previous.previous
        if previous is None or len(changes.earlier) == len(sentences) - len(changes.added):
            break
        before = list(previous.items.order_by("pk"))
        successors = _match(before, [item for item in sentences if item.pk not in changes.added])
    return changes


def _match(before: Sequence[Item], after: Sequence[Item]) -> dict[int, int]:
    """Old ids to new ones. A sentence that is repeated is matched once for each time, in order."""
    unmatched: dict[str, deque[int]] = defaultdict(deque)
    for item in after:
        unmatched[_words(item)].append(item.pk)
    return {item.pk: same.popleft() for item in before if (same := unmatched[_words(item)])}


def _words(item: Item) -> str:
    return " ".join(item.text.split())
