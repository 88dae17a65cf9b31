"""What goes into a check of promotional copy, and what comes out."""

from dataclasses import dataclass
from typing import Literal

from classifiers.promotion.reference.labelling import Passage

Range = tuple[int, int]  # Code points, from a start up to an end.

CUT = 0.0  # A sentence has findings if, and only if, its log-odds are above this.
FlaggedBy = Literal["findings", "model", "both"]  # What has weight in a sentence's score.


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    context: str = ""  # The heading, the list's lead-in or the table's headers that it stands under.


@dataclass(frozen=True, slots=True)
class Rewording:
    """A cleared claim, and where a sentence departs from it."""

    claim: str
    removed: tuple[Range, ...]  # In the claim.
    added: tuple[Range, ...]  # In the sentence.


@dataclass(frozen=True, slots=True)
class Finding:
    reason: str  # One of Compliance.fixed_reasons.
    rule: str  # The rule's key.
    passage: Passage | None  # None if no passage of a labelling bears on it.
    why: str  # In plain words, about this sentence.
    title: str = ""  # The rule's title and citation, as they were at the time of the check.
    citation: str = ""
    words: tuple[Range, ...] = ()  # The sentence's words that it rests on.
    rewording: Rewording | None = None


@dataclass(frozen=True, slots=True)
class Checked:
    """The result for one sentence."""

    log_odds: float  # That it is non-compliant.
    findings: tuple[Finding, ...] = ()  # The likeliest first.
    support: Passage | None = None  # The passage that bears it out, if it has no finding.
    cleared: bool = False  # It is a cleared claim, word for word.
    certain: bool = (
        False  # It has a team's own phrase or rewords a cleared claim, which no model may overrule.
    )

    @property
    def flagged(self) -> bool:
        return bool(self.findings)
