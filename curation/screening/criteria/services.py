"""Reading and changing a review's criteria."""

from collections.abc import Sequence
from typing import Annotated, Any, TypedDict

from classifiers.tasks.screening import EXCLUDE, INCLUDE
from curation.labels.editing import edit_label
from curation.library.labels.adding import MAX_DESCRIPTION
from curation.library.labels.schemes import comparable
from curation.library.locking import writing
from curation.library.models import MAX_REASON, Collection
from curation.review.queue.sampling import set_sampling
from curation.screening.models import Protocol, protocol_of
from curation.web.errors import Refused

MAX_QUESTION = 1000
MAX_CRITERIA = MAX_DESCRIPTION
MAX_REASONS = 10  # One for each digit.
MAX_TERMS = 200
MAX_TERM = 100
MAX_LENGTHS = {"question": MAX_QUESTION, "inclusion": MAX_CRITERIA, "exclusion": MAX_CRITERIA}


class CriteriaReply(TypedDict):
    question: str
    inclusion: str
    exclusion: str
    reasons: Annotated[list[str], "To exclude a record, in the order of their keys."]
    include_terms: list[str]
    exclude_terms: list[str]
    screeners: Annotated[int | None, "For each record. Null if only a share of them goes to several."]


def criteria_of(collection: Collection) -> CriteriaReply:
    protocol = protocol_of(collection)
    described = dict(collection.labels.values_list("name", "description"))
    return {
        "question": protocol.question,
        "inclusion": described[INCLUDE].removeprefix(protocol.question).strip(),
        "exclusion": described[EXCLUDE],
        "reasons": collection.reasons,
        "include_terms": protocol.include_terms,
        "exclude_terms": protocol.exclude_terms,
        "screeners": {0.0: 1, 1.0: collection.overlap_curators}.get(collection.overlap_share),
    }


def set_criteria(
    collection: Collection,
    *,
    reasons: Sequence[str] | None = None,
    screeners: int | None = None,
    **parts: Any,
) -> Collection:
    """Change what is given, or nothing if any of it is refused. Earlier decisions keep their reasons.

    `parts` are the question, inclusion, exclusion, include_terms and exclude_terms.
    """
    parts = {
        name: _text(name, part) if name in MAX_LENGTHS else _terms(name, part) for name, part in parts.items()
    }
    with writing(collection) as collection:
        if reasons is not None:
            collection.reasons = _reasons(reasons)
            collection.save(update_fields=["reasons"])
        criteria = {**criteria_of(collection), **parts}
        protocol = protocol_of(collection)
        for name in ("question", "include_terms", "exclude_terms"):
            setattr(protocol, name, criteria[name])
        _refuse_terms_in_both_lists(protocol)
        protocol.save()
        _describe_labels(collection, protocol.question, criteria["inclusion"], criteria["exclusion"])
    if screeners == 1:
        return set_sampling(collection, overlap_share=0)
    return set_sampling(collection, overlap_share=1, overlap_curators=screeners) if screeners else collection


def _describe_labels(collection: Collection, question: str, inclusion: str, exclusion: str) -> None:
    """Write the criteria into the labels' descriptions, which is where the model reads them."""
    wanted = f"{question}\n\n{inclusion}".strip()
    ids = dict(collection.labels.values_list("name", "pk"))
    edit_label(collection, ids[INCLUDE], description=wanted)
    edit_label(collection, ids[EXCLUDE], description=exclusion)


def _text(field: str, text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    if len(text) > MAX_LENGTHS[field]:
        raise Refused(
            f"The limit is {MAX_LENGTHS[field]:,} characters, and this has {len(text):,}.", field=field
        )
    return text


def _reasons(reasons: Sequence[str]) -> list[str]:
    reasons = _entries("reasons", reasons, "reason", most=MAX_REASONS, longest=MAX_REASON)
    names = [comparable(reason) for reason in reasons]
    for place, reason in enumerate(reasons):
        if names[place] in names[:place]:  # To drop it would move the later ones to other keys.
            raise Refused(f"“{reason}” is listed twice.", field="reasons")
    return reasons


def _terms(field: str, terms: Sequence[str]) -> list[str]:
    terms = _entries(field, terms, "term", most=MAX_TERMS, longest=MAX_TERM)
    return list({comparable(term): term for term in terms}.values())


def _entries(field: str, entries: Sequence[str], noun: str, *, most: int, longest: int) -> list[str]:
    """Return a list's entries tidied, without blank ones, or refuse them."""
    entries = [" ".join(entry.split()) for entry in entries if comparable(entry)]
    if len(entries) > most:
        raise Refused(f"The limit is {most} {noun}s, and this list has {len(entries):,}.", field=field)
    if too_long := next((entry for entry in entries if len(entry) > longest), None):
        raise Refused(f"A {noun} has at most {longest} characters: shorten “{too_long[:30]}…”.", field=field)
    return entries


def _refuse_terms_in_both_lists(protocol: Protocol) -> None:
    wanted = {comparable(term) for term in protocol.include_terms}
    if both := next((term for term in protocol.exclude_terms if comparable(term) in wanted), None):
        raise Refused(f"“{both}” is in both lists of terms. Keep it in one.", field="exclude_terms")
