"""From the sentences in a request to the marks that are logged. The server says who chose each."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NotRequired, TypedDict

from classifiers.data import Span
from curation.library.models import Article
from curation.library.services import LabelIndex
from curation.review.decisions.final_labels import strongest_first
from curation.review.evidence.anchoring import locate
from curation.review.evidence.marks import Mark, Status, marks_in, placed_marks
from curation.review.evidence.standing import last_words
from curation.review.models import Decision, Lease
from curation.web.errors import Conflict, Refused

MAX_MARKS = 500
MAX_MARKED_TEXT = 500_000  # Characters, over all of a decision's marks.


class GivenSentence(TypedDict):
    """A sentence in a request. It has its text, or its field and offsets, or both."""

    field: NotRequired[str]
    start: NotRequired[int]
    end: NotRequired[int]
    text: NotRequired[str]
    rejected: NotRequired[bool]
    status: NotRequired[str]  # As a reply gave it.


type GivenEvidence = Mapping[str, Sequence[GivenSentence]]


def note_proposed(lease: Lease, sentences: Mapping[int, Span]) -> None:
    """Note on the lease the sentence that the model shows for each label, by its id. It saves nothing."""
    article = lease.item.article
    shown = [
        Mark(label, field, start, end, getattr(article, field)[start:end], Status.SUGGESTED, by_model=True)
        for label, (field, start, end) in sentences.items()
        if not lease.item.field
    ]
    # What they were shown before stays, since they may answer from an earlier page, or after an undo.
    earlier = [mark for mark in marks_in(lease.proposed) if mark not in shown]
    lease.proposed = [*earlier, *shown][-MAX_MARKS:]


def marks_for(
    decision: Decision,
    given: GivenEvidence,
    index: LabelIndex,
    lease: Lease | None,
    readable: Sequence[Decision],
) -> list[Mark]:
    """Return the marks of a decision whose labels are set. `readable` are the answers that they may see.

    For a label that the request does not name, their own last marks stay.
    """
    article = decision.item.article
    proposed = placed_marks(lease.proposed, article) if lease else []
    # Whoever sends an earlier mark again does not become the one who chose it.
    earlier = [mark for each in readable for mark in placed_marks(each.evidence, article)]
    by_model = {(mark.label, mark.span): mark.by_model for mark in (*proposed, *earlier)}
    marks: dict[tuple[int, Span], Mark] = {}
    named = set()
    for name, sentences in given.items():
        (label,) = index.ids([name], field="evidence")
        named.add(label)
        for sentence in sentences:
            rejected = sentence.get("rejected") or sentence.get("status") == Status.REJECTED
            if sentence.get("status") == Status.SUGGESTED and not rejected:  # Only sent back, not confirmed.
                continue
            span, text = _quoted(sentence, article, text_changed=decision.revision != decision.item.revision)
            is_models = by_model.get((label, span), False)
            status = Status.ACCEPTED if is_models else Status.PICKED
            if rejected:
                status = Status.REJECTED
            elif label not in decision.labels and label in index.offered:
                raise Refused(f"“{name}” has evidence, but is not among the labels.", field="evidence")
            marks[label, span] = Mark(label, *span, text, status, is_models)
    kept = _own_last_marks(decision, readable, index, set(decision.labels) - named)
    found = [mark for mark in marks.values() if mark.label in decision.labels or not mark.is_confirmed] + kept
    check_size([mark.text for mark in found])
    if decision.item.audit:
        return found
    return found + _left_unchecked(proposed, decision.labels, found, article)


def check_size(sentences: Sequence[str]) -> None:
    if len(sentences) > MAX_MARKS or sum(map(len, sentences)) > MAX_MARKED_TEXT:
        limits = f"{MAX_MARKS} sentences, of {MAX_MARKED_TEXT:,} characters in all"
        raise Refused(f"A decision's evidence is at most {limits}.", field="evidence")


def _quoted(sentence: GivenSentence, article: Article, *, text_changed: bool) -> tuple[Span, str]:
    """Return a given sentence's place and words, without the white space around them."""
    texts = {"title": article.title, "abstract": article.abstract}
    span = Span(sentence.get("field", "abstract"), sentence.get("start", 0), sentence.get("end", 0))
    if quote := sentence.get("text"):
        is_exact = texts[span.field][span.start : span.end] == quote
        if "start" in sentence and not (is_exact or text_changed):
            raise Refused(
                f"Characters {span.start} to {span.end} of the {span.field} are not “{quote[:60]}”. "
                "Offsets count Unicode code points.",
                field="evidence",
            )
        found = locate(quote, texts, span)
        if found is None and text_changed:  # It stays in the log, and counts again if those words come back.
            return span, quote
        if found is None:
            raise Refused(f"The article does not have the words “{quote[:60]}”.", field="evidence")
        span = found
    elif text_changed:
        raise Conflict(
            "The article has changed since it was served. Open it again, or send each sentence's text.",
            field="evidence",
        )
    whole = texts[span.field]
    text = whole[span.start : span.end]
    if span.end > len(whole) or not text.strip():
        raise Refused(f"The {span.field} has no words from {span.start} to {span.end}.", field="evidence")
    start = span.end - len(text.lstrip())
    return Span(span.field, start, start + len(text.strip())), text.strip()


def _own_last_marks(
    decision: Decision, readable: Sequence[Decision], index: LabelIndex, labels: set[int]
) -> list[Mark]:
    """Return what the person marked for these labels in their last answer on each."""
    own = sorted((each for each in readable if each.user_id == decision.user_id), key=strongest_first)
    kept: dict[tuple[int, Span], Mark] = {}
    # A label that is being merged into another may still have its marks.
    for source in sorted({mark.label for each in own for mark in marks_in(each.evidence)}):
        (label,) = index.ids([index.names[source]])
        for earlier in last_words(source, own) if label in labels else ():
            for mark in marks_in(earlier.evidence):
                # Words that have gone may come back, unless they are those of a copy that was merged away.
                placed = mark.placed(decision.item.article) or (None if earlier.side else mark)
                if placed and mark.label == source and mark.status != Status.SUGGESTED:
                    kept.setdefault((label, placed.span), placed._replace(label=label))
    return list(kept.values())


def _left_unchecked(
    proposed: Sequence[Mark], labels: Iterable[int], marked: Sequence[Mark], article: Article
) -> list[Mark]:
    """Return the model's latest sentence for each label that the person applied and gave no sentence for."""
    latest = {mark.label: mark for mark in proposed}
    placed = placed_marks(marked, article)
    confirmed = {mark.label for mark in placed if mark.is_confirmed}
    judged = {(mark.label, mark.span) for mark in placed}
    unchecked = (latest[label] for label in labels if label in latest and label not in confirmed)
    return [mark for mark in unchecked if (mark.label, mark.span) not in judged]
