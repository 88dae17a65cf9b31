"""A record's evidence as the marks of its imported decision."""

from collections.abc import Container

from classifiers.data import Span
from curation.exchange.formats.record import Record, Sentence
from curation.library.models import Article
from curation.library.services import LabelIndex
from curation.review.evidence.marking import check_size
from curation.review.evidence.marks import Mark, Status
from curation.web.errors import Refused


def imported_marks(record: Record, article: Article, labels: Container[int], index: LabelIndex) -> list[Mark]:
    """Return the marks, as the file says that each was chosen. `labels` are the record's own."""
    check_size([sentence["text"] for sentences in record.evidence.values() for sentence in sentences])
    marks: dict[tuple[int, Span], Mark] = {}
    for name, sentences in record.evidence.items():
        if name not in index and name in record.retired_labels:  # In a preview, it has yet to be added.
            continue
        (label,) = index.ids([name], field="evidence")
        for sentence in sentences:
            mark = _as_mark(label, sentence)
            if label not in labels and mark.status != Status.REJECTED:
                raise Refused(f"“{name}” has evidence, but is not among the record's labels.")
            placed = mark.placed(article) if record.has_text else mark
            if placed is None:
                raise Refused(f"The evidence for “{name}” is not in the record's text: “{mark.text[:60]}”.")
            marks[label, placed.span] = placed
    return list(marks.values())


def _as_mark(label: int, sentence: Sentence) -> Mark:
    span = (sentence["field"], sentence["start"], sentence["end"])
    return Mark(label, *span, sentence["text"], sentence["status"], by_model=sentence["chosen_by"] == "model")
