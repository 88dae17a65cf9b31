"""What a new version of a document added and removed, and the verdicts that its sentences had before."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from classifiers.tasks import NON_COMPLIANT
from curation.library.models import Article, Collection, How, Item
from curation.review.final_labels import standing_decisions

VERSIONS_LOOKED_BACK = 20


@dataclass
class Changes:
    added: set[int] = field(default_factory=set)
    # Each with the id of the sentence that it followed, or None if it came first.
    removed: list[tuple[Item, int | None]] = field(default_factory=list)
    earlier: dict[int, Item] = field(default_factory=dict)  # The same words, as someone last decided them.


def non_compliant_id(collection: Collection) -> int:
    return collection.labels.get(name=NON_COMPLIANT).pk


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
    known = _earlier_verdicts(article)
    changes.earlier = {item.pk: known[_words(item)] for item in sentences if _words(item) in known}
    return changes


def _earlier_verdicts(article: Article) -> dict[str, Item]:
    """By their words, from every earlier version: a claim may have been taken out, and then put back."""
    versions: list[int] = []
    previous = article.previous_id
    while previous and len(versions) < VERSIONS_LOOKED_BACK:
        versions.append(previous)
        previous = Article.objects.values_list("previous", flat=True).get(pk=previous)
    judged = standing_decisions().filter(item__article__in=versions, user__isnull=False).values("item")
    # One that was replaced while it awaited another curator has no verdict, and its answers stay sealed.
    items = list(Item.objects.filter(pk__in=judged).exclude(decided_by="", curators__gt=1))
    for item in items:
        if not item.decided_by:  # Its reviewers still disagreed when it was replaced.
            item.state = Item.State.DISPUTED
    warning = non_compliant_id(article.collection)
    # The last of each wins: one looked at by itself, from the newest version, and non-compliant.
    items.sort(key=lambda item: (item.decided_by != How.BULK, item.article_id, warning in item.labels))
    return {_words(item): item for item in items}


def _match(before: Sequence[Item], after: Sequence[Item]) -> dict[int, int]:
    """Old ids to new ones. A sentence that is repeated is matched once for each time, in order."""
    unmatched: dict[str, deque[int]] = defaultdict(deque)
    for item in after:
        unmatched[_words(item)].append(item.pk)
    return {item.pk: same.popleft() for item in before if (same := unmatched[_words(item)])}


def _words(item: Item) -> str:
    return " ".join(item.text.split())
