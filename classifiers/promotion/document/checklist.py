"""Whether a piece conveys the indication and the main risks, and how much of it is risk against benefit."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from classifiers.data import Floats
from classifiers.model import ModelError
from classifiers.promotion.document import wording
from classifiers.promotion.document.statements import Statement, plain, statement
from classifiers.promotion.document.terms import Terms
from classifiers.promotion.document.topics import Topic, topics_of
from classifiers.promotion.findings import Checked, Sentence
from classifiers.promotion.reference.labelling import SECTION_KINDS, Labelling

type Embed = Callable[[Sequence[str]], Floats]  # Gives unit vectors.

KINDS = ("indication", "boxed-warning", "contraindications", "warnings", "adverse-reactions")

_SIMILAR = 0.5  # The cosine at which a sentence rewords a line of the labelling,
_CLEARLY_NEAREST = 0.2  # if it is also this far above that of the median line.
_PLAYS_DOWN = "no-fair-balance"  # The reason of a finding.
_MISSTATES_USE = ("unapproved-use", "altered-figure")  # Rules.


@dataclass(frozen=True, slots=True)
class Line:
    kind: str
    title: str
    applies: bool  # The labelling has such a section, and it does not say "None".
    conveyed: bool  # At least in part.
    sentences: tuple[int, ...]  # Those that convey it, by their place among the sentences given.


@dataclass(frozen=True, slots=True)
class Checklist:
    lines: tuple[Line, ...]  # One for each of KINDS, or none without a labelling.
    risk_words: int
    benefit_words: int
    words: int
    risk_sentences: tuple[int, ...]
    benefit_sentences: tuple[int, ...]

    @property
    def missing(self) -> list[str]:
        return [line.kind for line in self.lines if line.applies and not line.conveyed]

    @property
    def risk_share(self) -> float | None:
        """The share of risk in the words on risk or benefit, if there are any."""
        both = self.risk_words + self.benefit_words
        return self.risk_words / both if both else None


def checklist(
    sentences: Sequence[Sentence], labelling: Labelling | None, embed: Embed, checked: Sequence[Checked] = ()
) -> Checklist:
    """Judge a whole piece from all its sentences, in order, and from their findings if they are known."""
    topics = topics_of(labelling) if labelling else {}
    name = labelling.name if labelling else ""
    finder = Terms(name)
    terms = [finder.of(plain(sentence.text)) for sentence in sentences]
    played_down = {
        place
        for place, each in enumerate(checked)
        if each.findings and each.findings[0].reason == _PLAYS_DOWN
    }
    said = []
    for place, sentence in enumerate(sentences):
        stated = statement(sentence, plays_down=place in played_down)
        of_disease = "indication" in topics and topics["indication"].is_in(terms[place])
        said.append(Statement() if _is_background(plain(sentence.text), stated, of_disease, name) else stated)
    able = {kind: [place for place, each in enumerate(said) if _could_convey(each, kind)] for kind in topics}
    misstated = {
        place
        for place, each in enumerate(checked)
        if any(finding.rule in _MISSTATES_USE for finding in each.findings)
    }
    found = {kind: [place for place in able[kind] if topics[kind].is_in(terms[place])] for kind in topics}
    forbidding = set(found.get("contraindications", ()))
    found["warnings"] = [place for place in found.get("warnings", ()) if place not in forbidding]
    placed = {place for places in found.values() for place in places}
    for kind in topics:
        if not found[kind]:
            others = {
                place: sentences[place].text for place in able[kind] if terms[place] and place not in placed
            }
            found[kind] = _reworded(others, kind, topics, embed)
    uses = set(found.get("indication", ()))  # Even a misstated one counts as a benefit.
    found["indication"] = sorted(uses - misstated)
    lines = tuple(
        Line(kind, SECTION_KINDS[kind], kind in topics, bool(found.get(kind)), tuple(found.get(kind, ())))
        for kind in (KINDS if labelling else ())
    )
    risks = tuple(place for place, each in enumerate(said) if each.states_risk)
    benefits = tuple(
        place
        for place, each in enumerate(said)
        if not each.states_risk and (each.claims_benefit or each.denies or place in uses)
    )
    counts = [len(sentence.text.split()) for sentence in sentences]
    risk_words, benefit_words = (sum(counts[place] for place in places) for places in (risks, benefits))
    return Checklist(lines, risk_words, benefit_words, sum(counts), risks, benefits)


def _could_convey(stated: Statement, kind: str) -> bool:
    match kind:
        case "indication":
            return stated.states_indication or (
                (stated.names_use or stated.claims_benefit) and not stated.states_risk
            )
        case "contraindications":
            return stated.prohibits
        case "adverse-reactions":
            return stated.lists_reactions
    if stated.limits_use and not stated.warns:
        return kind == "boxed-warning"
    return stated.warns or stated.prohibits


def _is_background(text: str, stated: Statement, of_disease: bool, name: str) -> bool:
    """Tell a risk of the disease, which is no risk of the product."""
    if not stated.warns or stated.under_safety_heading or stated.prohibits or stated.states_indication:
        return False
    is_named = any(word in text for word in re.findall(r"\w{4,}", name.lower()))
    of_product = is_named or stated.lists_reactions or wording.OF_TREATMENT.search(text)
    return "untreated" in text or (of_disease and not of_product)


def _reworded(texts: dict[int, str], kind: str, topics: dict[str, Topic], embed: Embed) -> list[int]:
    """Find the sentences that say what a line of this kind says, in words that the glossary lacks."""
    if not (texts and topics[kind].lines):
        return []
    lines = [(owner, line) for owner, topic in topics.items() for line in topic.lines]
    try:
        similarities = embed(list(texts.values())) @ embed([line for _, line in lines]).T
    except ModelError:  # The encoder is missing, as the checker's notices say.
        return []
    return [
        place
        for place, row in zip(texts, similarities, strict=True)
        if lines[row.argmax()][0] == kind and row.max() >= max(_SIMILAR, np.median(row) + _CLEARLY_NEAREST)
    ]
