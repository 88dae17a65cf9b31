"""What a check found, as the API gives it. Importing this needs no Django."""

from collections.abc import Iterable
from typing import Annotated, TypedDict

from classifiers.promotion.document.checklist import Checklist
from classifiers.promotion.findings import Checked, Finding, FlaggedBy, Range
from curation.compliance.blocks import BlockReply, RangeReply

DISCLAIMER = "Litcurate assists a legal and regulatory review. It does not replace one."
LEARNT_MODEL = "learnt-model"  # It stands in place of a rule's key.


class PassageReply(TypedDict):
    kind: Annotated[str, "Of its section, like `title`."]
    title: str
    text: str


class RewordingReply(TypedDict):
    claim: Annotated[str, "As it was cleared."]
    removed: Annotated[list[RangeReply], "Within the claim."]
    added: Annotated[list[RangeReply], "Within the sentence."]


class FindingReply(TypedDict):
    reason: Annotated[str, "One of a verdict's reasons, or empty if only the learnt model flags it."]
    rule: Annotated[str, "A rule's key, or `learnt-model`."]
    title: str
    citation: str
    why: str
    passage: Annotated[str | None, "The labelling's words."]
    section: Annotated[str | None, "The title of the passage's section."]
    words: Annotated[list[RangeReply], "Within the sentence."]
    rewording: RewordingReply | None


class FindingsReply(TypedDict):
    findings: Annotated[list[FindingReply], "Why it is flagged, the likeliest first."]
    support: Annotated[PassageReply | None, "The labelling's passage that bears it out."]
    cleared: Annotated[bool, "It is a cleared claim, word for word."]


class ConveyedReply(TypedDict):
    kind: str
    title: str
    applies: Annotated[bool, "The labelling has such a section."]
    conveyed: bool
    sentences: Annotated[list[int], "The places, from 0, of those that convey it."]


class ConveyanceReply(TypedDict):
    missing: Annotated[list[str], "The kinds of section that apply and are not conveyed."]
    checklist: Annotated[list[ConveyedReply], "Empty without a product."]
    risk_share: Annotated[float | None, "Of the words on risk or benefit."]
    risk_words: int
    benefit_words: int
    notices: Annotated[list[str], "What was off during the check."]


class CheckedSentenceReply(FindingsReply, RangeReply):
    text: str
    score: Annotated[float, "The probability that it is compliant."]
    flagged: Annotated[bool, "Its score is below `alpha`."]
    labels: list[str]
    scores: dict[str, float]
    evidence: Annotated[list[RangeReply], "The words that the learnt model goes by, if it has any weight."]


class CheckedProductReply(TypedDict):
    id: int
    name: str
    version: int


class CheckReply(ConveyanceReply):
    text: Annotated[str, "With its lines rejoined. Offsets refer to this, unless they say otherwise."]
    blocks: list[BlockReply]
    sentences: list[CheckedSentenceReply]
    flagged: int
    flagged_by: Annotated[FlaggedBy, "What has weight in the scores."]
    product: CheckedProductReply | None
    calibrated: Annotated[bool, "A score can be read as a probability."]
    alpha: float
    quick_version: Annotated[int, "0 if there is no model yet."]
    deep_version: int | None
    trained_on: Annotated[int, "Labelled sentences."]
    notice: str


def found_fields(checked: Checked) -> FindingsReply:
    """Return all that the checker found, before the learnt models have had their say."""
    support = checked.support
    return {
        "findings": [_finding_fields(finding) for finding in checked.findings],
        "support": PassageReply(kind=support.kind, title=support.title, text=support.text)
        if support
        else None,
        "cleared": checked.cleared,
    }


def as_flagged(found: FindingsReply, flagged: bool, *, rules_ran: bool = True) -> FindingsReply:
    """Bring what was found into line with the flag: every flag says why, and nothing else accuses."""
    if not flagged:
        return found | {"findings": []}
    return found if found["findings"] else found | {"findings": [_learnt_finding(rules_ran)]}


def conveyance_fields(checklist: Checklist, notices: Iterable[str]) -> ConveyanceReply:
    return {
        "missing": list(checklist.missing),
        "checklist": [
            {
                "kind": line.kind,
                "title": line.title,
                "applies": line.applies,
                "conveyed": line.conveyed,
                "sentences": list(line.sentences),
            }
            for line in checklist.lines
        ],
        "risk_share": checklist.risk_share,
        "risk_words": checklist.risk_words,
        "benefit_words": checklist.benefit_words,
        "notices": list(notices),
    }


def nothing_conveyed(notices: Iterable[str] = ()) -> ConveyanceReply:
    return ConveyanceReply(
        missing=[], checklist=[], risk_share=None, risk_words=0, benefit_words=0, notices=list(notices)
    )


def _finding_fields(finding: Finding) -> FindingReply:
    passage, rewording = finding.passage, finding.rewording
    return {
        "reason": finding.reason,
        "rule": finding.rule,
        "title": finding.title,
        "citation": finding.citation,
        "why": finding.why,
        "passage": passage.text if passage else None,
        "section": passage.title if passage else None,
        "words": _ranges(finding.words),
        "rewording": RewordingReply(
            claim=rewording.claim, removed=_ranges(rewording.removed), added=_ranges(rewording.added)
        )
        if rewording
        else None,
    }


def _learnt_finding(rules_ran: bool) -> FindingReply:
    rules = "No rule found fault with this sentence." if rules_ran else "No rule has read this sentence yet."
    why = (
        f"{rules} It is flagged only by what was learnt from the collection's labelled sentences and "
        "verdicts, so judge it for yourself."
    )
    return _finding_fields(Finding("", LEARNT_MODEL, None, why, "Flagged by the learnt model alone"))


def _ranges(ranges: Iterable[Range]) -> list[RangeReply]:
    return [{"start": start, "end": end} for start, end in ranges]
