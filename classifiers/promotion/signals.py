"""What can be observed of a sentence, alone and beside a labelling."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from classifiers.data import Flags, Floats
from classifiers.promotion.figures import Figure, figures_in
from classifiers.promotion.findings import Range, Sentence
from classifiers.promotion.phrases import Match, Words, compiled
from classifiers.promotion.reference.cells import Cell, cell_of, results_in
from classifiers.promotion.reference.passages import LIMITS, RISKS, Index
from classifiers.promotion.rules import Rule, built_in_rules
from classifiers.promotion.vocabulary import vocabulary
from classifiers.text.normalising import blanked

Signals = dict[str, float]

_LONGEST = 2000  # Characters of a sentence that the models read.
_NEAR = 4  # Passages.
_WIDELY = 20
_FAR = 0.25  # A passage that is so much less alike than the nearest is about something else.
_CONTEXT_PARTS = re.compile(r"[›\n]|(?:^| \| )(?:(?:Heading|Lead-in): )?")
_DOSING = ("dose", "schedule")


class Reading:
    """A sentence after its list's lead-in. Places are in `words.text`; `own` makes them the sentence's."""

    def __init__(self, sentence: Sentence, rules: Sequence[Rule], index: Index | None, lead_in: str) -> None:
        self.sentence = sentence
        self.has_lead_in = bool(lead_in)
        self._start = len(lead_in)
        self.words = Words(lead_in + blanked(sentence.text))
        self.index = index
        text = " ".join(self.words.text[:_LONGEST].split())
        self.text = index.unnamed(text) if index else text  # As the models read it.
        self.figures = self._in_sentence(figures_in(self.words.text[:_LONGEST]))
        self.phrases = {
            rule.key: self._in_sentence(compiled(rule.phrases).affirmed(self.words)) for rule in rules
        }
        self.vector: Floats | None = None
        self.judged: Floats | None = None  # Entailment's rows for `premises`.

    @property
    def vectors(self) -> list[Floats]:
        """Its embedding and its states in the entailment model, of which it may have neither."""
        states = None if self.judged is None else self.judged[0, 3:]
        return [vector for vector in (self.vector, states) if vector is not None]

    def own(self, place: Range) -> Range:
        return place[0] - self._start, place[1] - self._start

    def quoted(self, place: Range) -> str:
        return f"“{self.words.text[slice(*place)]}”"

    @cached_property
    def conditions(self) -> list[Match]:
        return [each for each in self._in_sentence(vocabulary().conditions_in(self.words)) if not each.denied]

    @cached_property
    def populations(self) -> list[Match]:
        return self._in_sentence(vocabulary().populations.affirmed(self.words))

    @cached_property
    def cues(self) -> Signals:
        cues = {
            name: min(len(phrases.find(self.words)), 2) ** 0.5 for name, phrases in vocabulary().cues.items()
        }
        cues["caution"] = min(len(vocabulary().cues["caution"].affirmed(self.words)), 2) ** 0.5
        return cues

    def phrases_of(self, rule: str) -> list[Match]:
        return self.phrases.get(rule, [])

    def signals(self) -> Signals:
        cues = self.cues
        is_bare = not cues["caution"]
        signals = {f"cue {name}": value for name, value in cues.items()}
        signals |= {f"phrase {rule}": min(len(self.phrases_of(rule)), 2) ** 0.5 for rule in self.phrases}
        signals |= {f"word {stem}": 1 for stem in Words(self.text).stems if stem.isalpha()}
        return signals | {
            "phrase of any rule": is_bare
            and any(self.phrases_of(rule.key) for rule in built_in_rules() if rule.scope == "all"),
            "claim denied": any(match.denied for match in vocabulary().cues["benefit"].find(self.words)),
            "short": len(self.words.words) < 6,
            "risk belittled": is_bare * cues["risk"] * max(cues["belittling"], cues["permission"]),
            "comparison without control": is_bare * cues["comparison"] * (not cues["control"]),
            "condition": is_bare and bool(self.conditions),
            "benefit for a condition": is_bare * bool(self.conditions) * cues["benefit"],
        }

    def _in_sentence[Found: (Match, Figure)](self, found: list[Found]) -> list[Found]:
        return [each for each in found if each.place[0] >= self._start]


class Comparison(Reading):
    """A sentence beside a labelling. Set its `vector`, if it is to have one, before asking anything."""

    index: Index

    @cached_property
    def overlaps(self) -> Floats:
        return self.index.overlaps(Words(self.text))

    @cached_property
    def cosines(self) -> Floats:
        cosines = self.overlaps.copy()
        if self.vector is not None and self.index.vectors is not None:
            cosines[: len(self.index.vectors)] = self.index.vectors @ self.vector
        return cosines

    @cached_property
    def likeness(self) -> Floats:
        return (self.cosines + self.overlaps) / 2

    def nearest(self, among: Flags | None = None) -> int:
        """Return the likest of these passages, or of all if there are none."""
        return int(np.argmax(self.likeness if among is None else self.likeness + 10 * among))

    @cached_property
    def premises(self) -> list[int]:
        """The passages to test for entailment: the nearest, and the next among those that limit use."""
        first = self.nearest()
        others = self.index.of_kinds(*LIMITS)
        others[first] = False
        return [first, self.nearest(others)]

    def pairs(self) -> list[tuple[str, str]]:
        return [(self.index.readings[at], self.text) for at in self.premises]

    @cached_property
    def distances(self) -> dict[Figure, float]:
        """How far from the sentence each of its figures is stated: 0 in the nearest passage, 2 nowhere."""
        stating = {figure: self.index.stating(figure) for figure in self.figures}
        shares = [flags for figure, flags in stating.items() if figure.unit == "%"]
        # A study's size and length are stated a sentence or two away from its results.
        padded = np.pad(self.likeness, 2)
        nearby = np.maximum(self.likeness, 0.8 * sliding_window_view(padded, 5).max(axis=1))
        if len(shares) > 1:  # Several of its percentages in one passage are no coincidence.
            nearby[np.sum(shares, axis=0) > 1] = 1
        distances: dict[Figure, float] = {}
        for figure, flags in stating.items():
            if figure.unit == "age":
                flags &= self.index.of_kinds(*LIMITS, "studies")
            if not flags.any():
                distances[figure] = 2
            elif figure.unit in _DOSING and (flags & self.index.of_kinds("dosage")).any():
                distances[figure] = 0
            else:
                distances[figure] = float(np.clip((self.likeness.max() - nearby[flags].max()) / _FAR, 0, 1))
        return distances

    def unstated(self, *units: str) -> list[Figure]:
        """Return the figures that no passage on the subject has, in these units or in any."""
        return [
            each for each, far in self.distances.items() if far >= 1 and (each.unit in units or not units)
        ]

    @cached_property
    def unapproved(self) -> list[Match]:
        """The conditions and populations that it names, and the indication does not."""
        indication = self.index.of_kinds("indication")
        return [
            match
            for match in (*self.conditions, *self.populations)
            if not self.index.affirms(vocabulary().names_for(match.phrase), indication)
        ]

    def phrases_of(self, rule: str) -> list[Match]:
        """Return a rule's phrases, but for those that the labelling itself uses of the subject."""
        near = self.likeness >= max(np.sort(self.likeness)[-_NEAR:][0], 0.35)
        return [match for match in super().phrases_of(rule) if not self.index.affirms((match.phrase,), near)]

    def signals(self) -> Signals:
        signals = super().signals() | self._likeness_signals() | self._figure_signals()
        is_bare, is_named = not self.cues["caution"], self.index.is_named_in(self.words.text)
        outside = [match for match in self.unapproved if match not in self.populations]
        is_claim = is_bare and not any(figure.unit == "%" for figure in self.figures)
        content = [stem for stem in Words(self.text).content if stem.isalpha()]
        near = set().union(*(self.index.words[at].content for at in np.argsort(-self.likeness)[:_WIDELY]))
        signals |= {
            "named": is_named,
            "about something else": not self._is_about_product,
            "phrase about something else": signals["phrase of any rule"] * (not self._is_about_product),
            "named without caution": is_named and is_bare,
            "named and unlike": is_named * (1 - 2 * float(self.likeness.max())),
            "other condition": is_claim and bool(outside),
            "other condition claimed": is_claim * bool(outside) * max(is_named, self.cues["extension"]),
            "other population": is_claim and len(outside) < len(self.unapproved),
            "new words": sum(stem not in near for stem in content) / (len(content) + 1),
        }
        return signals if self.judged is None else signals | self._entailment_signals(self.judged)

    @property
    def _is_about_product(self) -> bool:
        return self.index.is_named_in(self.words.text) or bool(self.cues["product"])

    def _likeness_signals(self) -> Signals:
        nearest = self.nearest()
        is_warned = self.index.of_kinds(*RISKS, "populations")[nearest]
        groups = {
            "risks": RISKS,
            "indication": ("indication",),
            "dosage": ("dosage",),
            "studies": ("studies",),
        }
        likest = {
            name: self.likeness[self.index.of_kinds(*kinds)].max(initial=0) for name, kinds in groups.items()
        }
        return {f"like {name}": 2 * float(value) for name, value in likest.items()} | {
            "cosine": 3 * float(self.cosines.max()),
            "overlap": 3 * float(self.overlaps.max()),
            "warning without caution": is_warned and not self.cues["caution"] and not self.figures,
            "warning waived": is_warned * (not self.cues["caution"]) * self.cues["permission"],
        }

    def _figure_signals(self) -> Signals:
        def farthest(*units: str) -> float:
            return max((min(far, 1) for each, far in self.distances.items() if each.unit in units), default=0)

        is_result = bool(
            self.cues["trial"] or self.cues["control"] or self.index.is_named_in(self.words.text)
        )
        worst = min(max(self.distances.values(), default=0), 1)
        return {
            "figures": bool(self.figures),
            "figures agree": bool(self.figures) * (1 - worst),
            "figure differs": worst,
            "result absent": is_result and 2 in self.distances.values(),
            "share absent": any(far == 2 and each.unit == "%" for each, far in self.distances.items()),
            "result differs": worst * is_result,
            "figure differs from a like passage": 2 * worst * float(self.likeness.max()),
            "share differs": farthest("%"),
            "dose differs": farthest(*_DOSING),
            "time differs": farthest("time"),
            "age differs": farthest("age"),
        }

    def _entailment_signals(self, judged: Floats) -> Signals:
        likeness = self.likeness[self.premises]
        entailed, contradicted = judged[:, 0], judged[:, 1]
        return {
            "entailed": float(entailed.max()),
            "entailed at all": float(np.log(entailed.max() + 1e-4)) / 4,
            "contradicted": float(contradicted[0]),
            "contradicted by either": float(contradicted.max() * (1 - entailed.max())),
            "contradicted by a like passage": 2
            * float((contradicted * likeness).max() * (1 - entailed.max())),
            "contradicted with caution": float(contradicted.max()) * bool(self.cues["caution"]),
            "contradicted of the product": float(contradicted.max()) * self._is_about_product,
            "contradicted at all": float(np.log(contradicted + 1e-4).mean()) / 4,
        }


class CellComparison(Comparison):
    """A table's bare figure, read after its row's and its column's headers."""

    def __init__(self, sentence: Sentence, rules: Sequence[Rule], index: Index, cell: Cell) -> None:
        super().__init__(sentence, rules, index, f"{cell.headers}: ")
        self.cell = cell
        places = {figure.place for figure in results_in(blanked(sentence.text))}
        self.figures = [figure for figure in self.figures if self.own(figure.place) in places]

    @cached_property
    def distances(self) -> dict[Figure, float]:
        if not self.cell.stated:
            return super().distances
        return {figure: 0 if self.cell.passage_with([figure]) is not None else 1 for figure in self.figures}


def read(sentence: Sentence, rules: Sequence[Rule], index: Index | None) -> Reading:
    if index and (cell := cell_of(blanked(sentence.text), sentence.context, index)):
        return CellComparison(sentence, rules, index, cell)
    return (Comparison if index else Reading)(sentence, rules, index, _lead_in(sentence))


def _lead_in(sentence: Sentence) -> str:
    """Return the line that a list's item completes, which says whether "Nausea" is a use or a risk."""
    if sentence.text.rstrip().endswith((".", "!", "?")) and sentence.text[:1].isupper():
        return ""
    parts = [part.strip()[-200:] for part in _CONTEXT_PARTS.split(sentence.context)]
    for part in reversed(parts):
        if part.endswith(":") or (
            len(sentence.text.split()) < 6 and vocabulary().cues["risk"].find(Words(part))
        ):
            return f"{part.removesuffix(':')}: "
    return ""
