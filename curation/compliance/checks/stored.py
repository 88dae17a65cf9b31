"""Reading what the checks of stored documents found. Nothing of an audit document is given out."""

from typing import Annotated, Literal

from curation.compliance.checks.replies import ConveyanceReply, FindingsReply, as_flagged, nothing_conveyed
from curation.compliance.models import DocumentCheck, DocumentProduct, SentenceCheck
from curation.jobs.models import Job, JobKind
from curation.library.models import Article, Item
from curation.review.suggestions import CALIBRATED_FROM, current_suggestion, is_calibrated

type State = Literal["pending", "done", "failed", "hidden"]


class DocumentCheckReply(ConveyanceReply):
    state: Annotated[State, "An audit document's is `hidden`."]
    calibrated: Annotated[bool, "A risk in this document can be read as a probability."]


def findings_on(sentence: Item, non_compliant: int) -> FindingsReply:
    """Return why a sentence is flagged, or what bears it out."""
    found = FindingsReply(findings=[], support=None, cleared=False)
    if sentence.audit:
        return found
    suggestion = current_suggestion(sentence)
    check: SentenceCheck | None = getattr(sentence, "sentence_check", None)
    if check:
        found = {"findings": check.findings, "support": check.support, "cleared": check.cleared}
        # Only open sentences are scored anew, so the suggestion of any other is older than such a check.
        if sentence.state != Item.State.OPEN and (check.signals.get("after_verdict") or not suggestion):
            return found
    if suggestion is None:
        return {"findings": [], "support": None, "cleared": False}
    return as_flagged(found, non_compliant in suggestion.labels, rules_ran=check is not None)


def check_of(document: Article, audit: bool) -> DocumentCheckReply:
    """Return what a document as a whole conveys of its present labelling, or why that is not known."""
    if audit:
        return _unchecked("hidden")
    edition = DocumentProduct.objects.filter(article=document).values_list("version", flat=True).first()
    check = DocumentCheck.objects.filter(article=document, version=edition).first()
    if check and "error" in check.checklist:
        return _unchecked("failed", check.checklist["error"])
    if check or not (edition or hasattr(document, "upload")):  # A record is checked sentence by sentence.
        conveyed: ConveyanceReply = check.checklist if check else nothing_conveyed()
        return {
            **conveyed,
            "state": "done",
            "calibrated": _is_calibrated(document, with_product=bool(edition)),
        }
    jobs = Job.objects.filter(collection=document.collection_id, kind=JobKind.CHECK_DOCUMENTS)
    error = jobs.filter(state=Job.State.FAILED).values_list("error", flat=True).first()
    return _unchecked("failed", error) if error else _unchecked("pending")


def _unchecked(state: State, error: str = "") -> DocumentCheckReply:
    notices = [f"This document could not be checked, so review every sentence. {error}"] if error else []
    return {**nothing_conveyed(notices), "state": state, "calibrated": False}


def _is_calibrated(document: Article, *, with_product: bool) -> bool:
    board = getattr(document.collection, "scoreboard", None)
    weighing = board.weighing if board else {}
    if with_product:
        return (weighing.get("with_product") or {}).get("sentences", 0) >= CALIBRATED_FROM
    return weighing.get("flagged_by") != "findings" and is_calibrated(document.collection)
