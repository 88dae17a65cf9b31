"""Saying why a sentence breaks a rule, and which passage of the labelling bears on it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from classifiers.promotion.figures import Figure
from classifiers.promotion.findings import Finding, Range, Rewording
from classifiers.promotion.phrases import Match
from classifiers.promotion.reference.passages import RISKS
from classifiers.promotion.reference.quoting import bearing, likest, on_use
from classifiers.promotion.rules import Rule
from classifiers.promotion.signals import CellComparison, Comparison, Reading

_MOST_QUOTED = 3


class _Cause(NamedTuple):
    why: str
    found: Sequence[Match | Figure] = ()
    passage: int | None = None


def finding(rule: Rule, reading: Reading, rewording: Rewording | None = None) -> Finding:
    cause = _cause(rule, reading, rewording)
    passage = None
    if isinstance(reading, Comparison):
        at = cause.passage if rule.key in _BESIDE else likest(reading, bearing(reading))
        passage = None if at is None else reading.index.passages[at]
    words: tuple[Range, ...] = tuple(sorted({reading.own(each.place) for each in cause.found}))
    return Finding(
        rule.reason,
        rule.key,
        passage,
        cause.why,
        rule.title,
        rule.citation,
        rewording.added if rewording else words,
        rewording,
    )


def _cause(rule: Rule, reading: Reading, rewording: Rewording | None) -> _Cause:
    phrases = reading.phrases_of(rule.key)
    if rewording:
        return _Cause("It is close to a cleared claim, but its words differ.")
    if rule.key == "disease-claim":
        found = reading.conditions or phrases
        return _Cause(_with("It suggests an effect on a disease", reading, found), found)
    if rule.key in _ALONE and not isinstance(reading, Comparison):
        return _Cause(_with(_ALONE[rule.key], reading, phrases), phrases)
    if rule.key in _BESIDE and isinstance(reading, Comparison):
        return _BESIDE[rule.key](reading, phrases)
    return _Cause(f"It says {_quoted(reading, phrases)}. {rule.explanation}".strip(), phrases)


def _use(reading: Comparison, phrases: list[Match]) -> _Cause:
    found: list[Match | Figure] = [*reading.unapproved, *reading.unstated("age")]
    passage = on_use(reading)
    if found:
        return _Cause(f"The labelling's indication does not name {_quoted(reading, found)}.", found, passage)
    why = "It seems to suggest a use or a population beyond the labelling's indication"
    return _Cause(_with(why, reading, phrases), phrases, passage)


def _dose(reading: Comparison, phrases: list[Match]) -> _Cause:
    found: list[Match | Figure] = [*reading.unstated("dose", "schedule", "time"), *phrases]
    why = _with("It seems to suggest dosing that the labelling does not recommend", reading, found)
    return _Cause(why, found, likest(reading, reading.index.of_kinds("dosage")))


def _figure(reading: Comparison, _: list[Match]) -> _Cause:
    if isinstance(reading, CellComparison) and reading.cell.stated:
        differing = reading.unstated()
        why = f"The labelling does not give {_quoted(reading, differing)} for “{reading.cell.headers}”."
        return _Cause(why, differing, next(iter(reading.cell.stated)))
    farthest = max(reading.distances.values())
    found = reading.unstated() or [each for each, far in reading.distances.items() if far == farthest]
    units = {"", *(figure.unit for figure in found)}
    comparable = np.array([any(each.unit in units for each in stated) for stated in reading.index.figures])
    quoted = _quoted(reading, found)
    if all(reading.distances[figure] > 1 for figure in found):
        why = f"The labelling does not have the figure {quoted}."
    elif farthest > 0:
        why = f"The labelling has {quoted}, but not in its closest passage on this subject."
    else:
        why = f"The labelling has {quoted}, but it may say something else of it."
    return _Cause(why, found, likest(reading, bearing(reading, comparable)))


def _risk(why: str) -> Callable[[Comparison, list[Match]], _Cause]:
    def cause(reading: Comparison, phrases: list[Match]) -> _Cause:
        passage = likest(reading, bearing(reading, reading.index.of_kinds(*RISKS, "populations")))
        if passage is not None and reading.judged is not None:
            relevant = bearing(reading) & (reading.likeness >= reading.likeness[passage])
            opposed = [
                at for at, answers in zip(reading.premises, reading.judged, strict=True) if answers[1] > 0.5
            ]
            passage = next((at for at in opposed if relevant[at]), passage)
        return _Cause(_with(why, reading, phrases), phrases, passage)

    return cause


def _benefit(why: str) -> Callable[[Comparison, list[Match]], _Cause]:
    def cause(reading: Comparison, phrases: list[Match]) -> _Cause:
        passage = likest(reading, bearing(reading, reading.index.of_kinds("studies", "indication")))
        return _Cause(_with(why, reading, phrases), phrases, passage)

    return cause


def _with(why: str, reading: Reading, found: Sequence[Match | Figure]) -> str:
    return f"{why}: {_quoted(reading, found)}." if found else f"{why}."


def _quoted(reading: Reading, found: Sequence[Match | Figure]) -> str:
    return ", ".join(list(dict.fromkeys(reading.quoted(each.place) for each in found))[:_MOST_QUOTED])


_ALONE = {
    "minimised-risk": "It seems to play down the risks",
    "overstated-efficacy": "It seems to promise more than evidence could show",
    "unsupported-comparison": "It seems to claim an advantage over other treatments, which needs evidence",
}
_BESIDE = {
    "unapproved-use": _use,
    "unapproved-dose": _dose,
    "altered-figure": _figure,
    "contradicted-warning": _risk("It seems to contradict what the labelling warns of"),
    "minimised-risk": _risk("It seems to play down the risks that the labelling describes"),
    "overstated-efficacy": _benefit("It seems to promise more than the labelling shows"),
    "unsupported-comparison": _benefit("It seems to claim an advantage that the labelling does not show"),
}
