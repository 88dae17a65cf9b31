"""Evidence as an item's page and the history show it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from curation.library.models import Label
from curation.library.sections import sections_of
from curation.review.evidence.marks import Mark, Status
from curation.review.search.snippets import Piece, excerpt

IN_WORDS: dict[str, str] = {
    Status.PICKED: "Picked by a person",
    Status.ACCEPTED: "Proposed by the model, accepted by a person",
    Status.REJECTED: "Rejected by a person",
    Status.SUGGESTED: "Proposed by the model, not checked",
}


class Quote(NamedTuple):
    text: str
    status: str
    in_words: str


def quotes_by_label(marks: Iterable[Mark], labels: Mapping[int, Label]) -> list[tuple[Label, list[Quote]]]:
    quotes: dict[int, list[Quote]] = {}
    for mark in marks:
        quotes.setdefault(mark.label, []).append(Quote(mark.text, mark.status, IN_WORDS[mark.status]))
    return [(labels[label], each) for label, each in quotes.items()]


def highlighted(text: str, marks: Sequence[Mark], field: str, offset: int = 0) -> list[Piece]:
    """Return a field's text from `offset` on, with the sentences that people confirmed marked."""
    confirmed = (mark for mark in marks if mark.is_confirmed and mark.field == field)
    return excerpt(text, [(mark.start - offset, mark.end - offset) for mark in confirmed], whole=True)


def highlighted_sections(abstract: str, marks: Sequence[Mark]) -> list[tuple[str, list[Piece]]]:
    """Return each section's heading and body."""
    return [
        (abstract[start:body], highlighted(abstract[body:end], marks, "abstract", body))
        for start, body, end in sections_of(abstract)
    ]
