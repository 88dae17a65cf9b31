"""What verdicts and suggestions become when one label is merged into another."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from classifiers.data import Span
from curation.library.label_sets import LabelSet
from curation.library.models import BY_A_PERSON, Item
from curation.review.evidence.marks import Mark, Status, marks_in
from curation.review.likeliest import shortened_judged
from curation.review.models import Decision


@dataclass(frozen=True)
class Fold:
    """A merge's rules: the target keeps its own verdicts, and also applies wherever the source did."""

    source: int
    target: int
    takes_over: bool  # The target applied nowhere, so that a no to the source is a no to both.
    last_decision: int  # Before the merge. In later ones, the target already stands for both.

    def ids(self, labels: Sequence[int]) -> list[int]:
        return sorted({self.target if label == self.source else label for label in labels})

    def verdict(
        self,
        labels: Sequence[int],
        judged: Sequence[int],
        applying: Sequence[int] = (),
        overrules: bool = False,
    ) -> tuple[list[int], list[int]]:
        """Return an answer's labels and judged labels after the merge.

        `applying` is what the item's decisions come to. `overrules` says that one of them ticked the source.
        """
        pair = {self.source, self.target}
        seen = {label for label in pair if label in judged}
        if len(seen) == 1 and seen.isdisjoint(labels):
            # A no to just one of the two must not cancel another decision's yes to the other.
            speaks_for_both = self.target in seen or self.takes_over or overrules
            if not (speaks_for_both and (pair - seen).isdisjoint(applying)):
                return self.ids(labels), _changed(LabelSet.of(judged), *seen)
        folded = _changed(LabelSet.of(judged), self.source, self.target)
        return self.ids(labels), folded

    def marks(self, marks: Sequence[Mark], confirmed: Container[tuple[int, str]] = ()) -> list[Mark]:
        """Return the marks with the target in the source's place, and one for each sentence.

        A sentence that was rejected for one label still supports the merged one, if it is `confirmed` for the
        other. Of two marks, a person's outweighs the model's.
        """
        other = {self.source: self.target, self.target: self.source}
        if not any(mark.label in other for mark in marks):
            return list(marks)
        folded: dict[tuple[int, Span], Mark] = {}
        for mark in marks:
            if mark.status == Status.REJECTED and (other.get(mark.label), mark.text) in confirmed:
                continue
            (label,) = self.ids([mark.label])
            earlier = folded.get((label, mark.span))
            if (
                earlier is None
                or earlier.status == Status.SUGGESTED
                or (mark.is_confirmed and not earlier.is_confirmed)
            ):
                folded[label, mark.span] = mark._replace(label=label)
        return list(folded.values())

    def suggested(self, labels: Sequence[int], scores: dict[str, float]) -> dict[str, Any]:
        """Return a suggestion's labels and scores. The target gets the higher of the two scores."""
        scores = dict(scores)
        target = str(self.target)
        if (score := scores.pop(str(self.source), None)) is not None:
            scores[target] = max(score, scores.get(target, 0))
        return {"labels": self.ids(labels), "scores": scores}

    def shown(self, shown: dict[str, Any] | None) -> dict[str, Any] | None:
        if shown and self.source in shown["labels"]:
            return shown | self.suggested(shown["labels"], shown["scores"])
        return shown

    def decisions(
        self, item: Item, decisions: Sequence[Decision], standing: Sequence[Decision], names: dict[int, str]
    ) -> list[Decision]:
        """Rewrite all of an item's decisions, undone ones too, and return the changed ones unsaved."""
        ticked = [label for decision in standing for label in decision.labels if label in decision.judged]
        applying = item.labels if item.judged else ticked  # A disputed item has no final labels.
        pair = {self.source, self.target}
        evidence = {
            each.pk: marks_in(each.evidence) + self._left_standing(each, standing) for each in decisions
        }
        confirmed = {
            (mark.label, mark.text) for each in standing for mark in evidence[each.pk] if mark.is_confirmed
        }
        changed = []
        for decision in decisions:
            before = (decision.labels, decision.judged, decision.shown, marks_in(decision.evidence))
            # Whatever was decided since overrules the source too.
            context = ((), True) if decision.pk > self.last_decision else (applying, self.source in ticked)
            labels, judged = self.verdict(decision.labels, decision.judged, *context)
            # A no to both labels is still the same answer.
            if labels != decision.labels or (
                judged != decision.judged and not all(each in decision.judged for each in pair)
            ):
                _keep_first_answer(decision, pair, names)
            decision.labels, decision.judged = labels, judged
            decision.shown = self.shown(decision.shown)
            decision.evidence = self.marks(evidence[decision.pk], confirmed)
            if (decision.labels, decision.judged, decision.shown, decision.evidence) != before:
                changed.append(decision)
        return changed

    def _left_standing(self, decision: Decision, standing: Sequence[Decision]) -> list[Mark]:
        """Return a person's earlier marks for whichever of the two labels this answer leaves alone.

        After the merge, the answer is their last word on both.
        """
        alone = [label for label in (self.source, self.target) if label not in decision.judged]
        if len(alone) != 1 or decision.how not in BY_A_PERSON or self.target not in self.ids(decision.labels):
            return []
        own = [each for each in standing if (each.user_id, each.side) == (decision.user_id, decision.side)]
        earlier = [each for each in own if each.pk < decision.pk and alone[0] in each.judged]
        return [mark for each in earlier[-1:] for mark in marks_in(each.evidence) if mark.label == alone[0]]


@lru_cache(32)
def _changed(judged: LabelSet, label: int, replacement: int | None = None) -> LabelSet:
    """Return the set with the label taken out or replaced. Most decisions share a few long sets."""
    if label not in judged:
        return judged
    return LabelSet.of(judged.members - {label} | ({replacement} if replacement else set()))


def _keep_first_answer(decision: Decision, merged: set[int], names: dict[int, str]) -> None:
    """Note by name what was answered, unless an earlier merge has done so.

    Of very many judged labels, only those at issue are noted, or each decision would hold thousands of names.
    """
    if decision.first_ticked is None:
        decision.first_ticked = [names[label] for label in decision.labels]
        judged = shortened_judged(decision.judged, {*merged, *decision.labels})
        decision.first_judged = [names[label] for label in judged]
