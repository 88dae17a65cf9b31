"""What a decision says of one sentence and one label."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from classifiers.data import Span
from curation.library.models import Article, Item
from curation.review.evidence.anchoring import locate
from curation.review.models import Decision


class Status(StrEnum):
    PICKED = "picked"  # A person found the sentence.
    ACCEPTED = "accepted"  # The model proposed it, and a person confirmed it.
    REJECTED = "rejected"  # A person said that it does not support the label.
    SUGGESTED = "suggested"  # The model proposed it, and nobody has said whether it is right.


class Mark(NamedTuple):
    """A sentence that is marked for a label. Decisions and leases store these as JSON lists.

    The words are kept with the offsets, because the article's text may change. Read it through `placed`.
    """

    label: int
    field: str
    start: int
    end: int
    text: str
    status: str
    by_model: bool  # The model proposed the sentence, whatever a person then made of it.

    @property
    def span(self) -> Span:
        return Span(self.field, self.start, self.end)

    @property
    def is_confirmed(self) -> bool:
        """Whether a person has said that it supports the label."""
        return self.status in (Status.PICKED, Status.ACCEPTED)

    def is_shown_on(self, item: Item) -> bool:
        """Say whether it may be shown. An audit item hides the model's, which a merge may have brought."""
        return not (item.audit and self.status == Status.SUGGESTED)

    def placed(self, article: Article) -> Mark | None:
        """Return the mark where its words are now, or None if the article no longer has them."""
        texts = {"title": article.title, "abstract": article.abstract}
        span = locate(self.text, texts, self.span)
        if span is None:
            return None
        text = texts[span.field][span.start : span.end]
        return self._replace(field=span.field, start=span.start, end=span.end, text=text)


def marks_in(stored: Iterable[Any]) -> list[Mark]:
    return [Mark(*each) for each in stored]


def placed_marks(stored: Iterable[Any], article: Article) -> list[Mark]:
    """Return those of the stored marks whose words the article has, with their present offsets."""
    return [placed for mark in marks_in(stored) if (placed := mark.placed(article))]


def shown_marks(decision: Decision, item: Item) -> list[Mark]:
    """Return those of a decision's marks that can be shown in the item's present text."""
    marks = placed_marks(decision.evidence, item.article) if decision.evidence else []
    return [mark for mark in marks if mark.is_shown_on(item)]
