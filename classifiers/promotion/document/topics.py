"""What each part of a labelling is about, and whether a sentence speaks of the same."""

import re
from dataclasses import dataclass
from functools import lru_cache

from classifiers.promotion.document.statements import limits_use
from classifiers.promotion.document.terms import Terms, in_glossary
from classifiers.promotion.reference.labelling import Labelling, Section
from classifiers.text.sentences import sentence_offsets

_NONE = re.compile(
    r"\W*(?:none|not applicable|(?:there are |\w+ has )?no (?:known )?contraindications?)\b", re.I
)
_STATES_USE = re.compile(r"\bindicated\b|\bis (?:also )?(?:effective|used) (?:for|in|to|as)\b", re.I)
_CAPITALS = re.compile(r"\b[A-Z]{4,}\b")
_WEAK = {"#death", "#elderly", "#cardiovascular"}  # Too many risks share these to name one.
_BOX_OPENING = 300  # Characters, in which a boxed warning names its risks.
_LIST_ITEM = 200  # Characters.
_MOST_LINES = {"indication": 12, "boxed-warning": 8, "contraindications": 8, "warnings": 30}


@dataclass(frozen=True, slots=True)
class Topic:
    weights: dict[str, float]  # By term. A sentence is on the topic if its terms add up to 1.
    lines: tuple[str, ...]  # Its main statements, without the product's name, to compare by meaning.

    def is_in(self, terms: set[str]) -> bool:
        return sum(self.weights.get(term, 0) for term in terms) >= 1


@lru_cache(maxsize=8)
def topics_of(labelling: Labelling) -> dict[str, Topic]:
    """Give a topic for each of the checklist's kinds of section that has something to convey."""
    terms = Terms(labelling.name)
    names = re.compile(
        "|".join(rf"\b{name}\b" for name in re.findall(r"\w{4,}", labelling.name)) or "^$", re.I
    )

    def sections(kind: str) -> list[Section]:
        return [section for section in labelling.sections if section.kind == kind]

    def terms_in(kind: str) -> set[str]:
        return terms.of("\n".join(f"{section.title}\n{section.text}" for section in sections(kind)))

    def topic(kind: str, lines: list[str], *weighted: tuple[set[str], float]) -> Topic:
        kept = dict.fromkeys(names.sub("this medicine", line) for line in lines)
        weights = {
            term: min(weight, 0.5) if term in _WEAK and kind == "boxed-warning" else weight
            for found, weight in weighted
            for term in found
        }
        return Topic(weights, tuple(kept)[: _MOST_LINES.get(kind, 0)])

    uses = _uses(sections("indication"))
    use = terms.of("\n".join(uses))
    box = terms_in("boxed-warning") - use
    openings = [f"{section.title}\n{section.text}"[:_BOX_OPENING] for section in sections("boxed-warning")]
    opening = terms.of("\n".join(openings)) - use
    title = terms.of(" ".join(_CAPITALS.findall(" ".join(openings))))
    titled = in_glossary(opening | title) | (title - use)
    warned = terms_in("warnings")
    beyond_box = (warned - box) or warned  # The box is repeated there, and has a line of its own.
    headed = terms.of("\n".join(section.title for section in sections("warnings")))
    forbidden = terms_in("contraindications")
    reactions = terms_in("adverse-reactions")
    topics = {
        "indication": topic(
            "indication", uses, (use, 0.5), ((in_glossary(use) - _WEAK) | _conditions(uses, terms), 1)
        ),
        "boxed-warning": topic(
            "boxed-warning", _sentences(sections("boxed-warning")), (box, 0.3), (opening, 0.5), (titled, 1)
        ),
        "contraindications": topic(
            "contraindications",
            _sentences(sections("contraindications")),
            (forbidden, 0.5),
            (forbidden - use, 1),
            (in_glossary(forbidden), 1),
        ),
        "warnings": topic(
            "warnings",
            [line for section in sections("warnings") for line in _sentences([section])[:2]],
            (beyond_box, 0.34),
            ((in_glossary(beyond_box) - _WEAK) | (headed & beyond_box), 1),
        ),
        "adverse-reactions": topic(
            "adverse-reactions", [], (reactions, 0.5), (reactions - use, 1), (in_glossary(reactions) - use, 1)
        ),
    }
    return {kind: topic for kind, topic in topics.items() if not all(map(_says_none, sections(kind)))}


def _says_none(section: Section) -> bool:
    return all(
        (_NONE.match(text) and len(text) < 80) or not re.search(r"[^\W\d]", text)
        for text in _sentences([section])
    )


def _sentences(sections: list[Section]) -> list[str]:
    lines = (line for section in sections for line in section.text.split("\n"))
    return [line[start:end] for line in lines for start, end in sentence_offsets(line)]


def _uses(sections: list[Section]) -> list[str]:
    """Pick the statements of what the product is for, and the items of their lists."""
    uses = []
    for section in sections:
        in_list = True
        for text in [] if limits_use(section.title) else _sentences([section]):
            if limits_use(text):
                in_list = False
            elif _STATES_USE.search(text):
                uses.append(text)
                in_list = not text.endswith(".")
            elif in_list and len(text) <= _LIST_ITEM:
                uses.append(text)
    return uses or _sentences(sections)


def _conditions(uses: list[str], terms: Terms) -> set[str]:
    """Find the words that name a condition by themselves, as in "treatment of gout"."""
    named = re.compile(
        r"(?:\b(?:of|with|treat|for)|^) ?((?:[\w'’-]+ ?){1,4}?)(?= in | who | as | and | or | ?[.,;(\[]|$)"
    )
    found = (terms.of(phrase) for use in uses for phrase in named.findall(use))
    return {term for phrase in found if len(phrase) == 1 for term in phrase} - _WEAK
