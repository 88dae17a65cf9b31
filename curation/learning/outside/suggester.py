"""The live models with the outside sources stacked on top, and how each source does on the audits."""

from collections.abc import Collection as Among
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from classifiers.cuts import fit_cut
from classifiers.data import Flags, Floats
from classifiers.metrics import evaluate
from classifiers.model import HeldOut
from classifiers.outside.stacking import Stack
from classifiers.promotion.blend import details_of
from curation.learning.datasets import trainable_items
from curation.learning.evaluation.audits import Audits, Sample
from curation.learning.inference.blending import MOST_COMPARED, as_matrix
from curation.learning.inference.findings import keys_of, signals_of
from curation.learning.inference.suggester import Scored, Suggester
from curation.learning.outside.scores import as_matrices, counted, scored_among
from curation.learning.outside.sources import LIKELY
from curation.learning.outside.standing import Comparison, Figure, note_standings
from curation.library.models import Item
from curation.review.models import Suggestion

MOST_CELLS = 2_000_000  # Decided items times labels, which bounds the time that weighing takes.
FEWEST_BLENDED = 100  # Decided items. With fewer, the quick model stands in for the blend on the others.


class Weighed(NamedTuple):
    stack: Stack
    thresholds: Floats | None  # For a binary task, whose cut must suit the mixed scores.


class StackedSuggester(Suggester):
    """Its `score` stays our own models', which is what the queue's order and automation go by."""

    @cached_property
    def sources(self) -> list[int]:
        return list(self.collection.outside_sources.values_list("pk", flat=True))

    @cached_property
    def weighed(self) -> dict[bool, Weighed]:
        """The stacks, by whether a sentence has a product. Findings give the two kinds different scales."""
        if not self.sources:
            return {}
        items, own = self._held_out()
        outside = as_matrices(self.sources, [item.pk for item in items], self.version.label_ids)
        has_product, _ = self._kinds(items)
        weighed = {}
        for kind in set(has_product.tolist()):
            rows = has_product == kind
            weighed[kind] = self._weigh(_rows(own, rows), {key: its[rows] for key, its in outside.items()})
        return weighed

    @cached_property
    def with_weight(self) -> list[int]:
        return list(
            dict.fromkeys(stage.source for each in self.weighed.values() for stage in each.stack.stages)
        )

    def _weigh(self, own: HeldOut, outside: dict[int, Floats]) -> Weighed:
        stack = Stack.fit(own, outside, self.collection.task, self.quick.labels)
        if stack.positive is None or not stack.stages:
            return Weighed(stack, None)
        mixed = _rows(replace(own, scores=stack.mix(own.scores, outside)), stack.covers(outside))
        return Weighed(stack, fit_cut(mixed, stack.positive, details_of(self.quick)))

    def _held_out(self) -> tuple[list[Item], HeldOut]:
        """Return decided items that sources have scored, and what we make of them without their answers."""
        # A document is reviewed whole, so its sentences are a sample even if they are unlike a file's.
        quick = self.quick.checked if self.collection.by_sentence else self.quick.held_out
        most = min(MOST_COMPARED, MOST_CELLS // len(self.quick.labels))
        ids = scored_among(self.sources, trainable_items(self.collection), most)
        found = Item.objects.filter(pk__in=ids).select_related("deep_score").defer("deep_score__evidence")
        by_key = dict(zip(keys_of(item.pk for item in found), found, strict=True))
        own = _rows(quick, np.isin(quick.keys, np.fromiter(by_key, np.uint64)))
        own = self._with_deep(own, [by_key[key] for key in own.keys.tolist()])
        items = [by_key[key] for key in own.keys.tolist()]
        if self.collection.by_sentence:
            scored = self._with_findings(Scored(items, [], own.scores, self.cut.choose(own.scores)))
            own = replace(own, scores=scored.scores)
        return items, own

    def _with_deep(self, quick: HeldOut, items: list[Item]) -> HeldOut:
        """Blend in the deep model where it held an item out, or scored it while it was open."""
        if self.mixer is None:
            return quick
        stored: list[dict[str, float]] = [
            item.deep_score.scores if self.uses_deep(item) else {} for item in items
        ]
        scores = self.mixer.mix(quick.scores, as_matrix(stored, self.version.label_ids))
        is_blended = np.array([bool(row) for row in stored], bool)
        _, ours, theirs = np.intersect1d(quick.keys, self.mixer.held_out.keys, return_indices=True)
        scores[ours] = self.mixer.held_out.scores[theirs]
        is_blended[ours] = True
        return _rows(replace(quick, scores=scores), is_blended | (is_blended.sum() < FEWEST_BLENDED))

    def _kinds(self, items: Sequence[Item]) -> tuple[Flags, Flags]:
        """Say of each item whether it has a product, and whether no model may overrule its findings."""
        signals = signals_of(items) if self.collection.by_sentence else {}
        found = [signals.get(item.pk) for item in items]
        return (
            np.array([bool(signal and signal.has_product) for signal in found], bool),
            np.array([bool(signal and signal.certain) for signal in found], bool),
        )

    def stacked(self, scored: Scored, only: Among[int] | None = None) -> Scored:
        """Mix in the sources that have weight, or `only` some of them."""
        if not self.with_weight:
            return scored
        outside = as_matrices(self.with_weight, [item.pk for item in scored.items], self.version.label_ids)
        has_product, is_certain = self._kinds(scored.items)
        scores, chosen = scored.scores.copy(), scored.chosen.copy()
        for kind, (stack, thresholds) in self.weighed.items():
            stack = replace(
                stack, stages=[each for each in stack.stages if only is None or each.source in only]
            )
            if not stack.stages:
                continue
            rows = stack.covers(outside) & (has_product == kind) & ~is_certain
            mixed = stack.mix(scores[rows], {key: its[rows] for key, its in outside.items()})
            scores[rows] = mixed
            cut = self.cut if thresholds is None else replace(self.quick, thresholds=thresholds)
            chosen[rows] = cut.choose(mixed)
        return scored._replace(scores=scores, chosen=chosen)

    def suggestions(self, scored: Scored, as_of: int) -> list[Suggestion]:
        suggestions = super().suggestions(self.stacked(scored), as_of)
        if self.with_weight:
            by_item = {suggestion.item_id: suggestion for suggestion in suggestions}
            quoted = counted(self.with_weight).filter(item__in=by_item).exclude(evidence={})
            for item, scores, evidence in quoted.order_by("source").values_list("item", "scores", "evidence"):
                for label, spans in evidence.items():
                    if scores.get(label, 0) >= LIKELY and self._is_sought(label):
                        by_item[item].quotes.setdefault(label, spans)
        return suggestions

    def _is_sought(self, label: str) -> bool:
        return not self.collection.task.binary or int(label) == self.version.label_ids[self.quick.positive]

    def note_standings(self, audits: Audits, own: Scored) -> None:
        """Measure each source beside our `own` scores for the audit items."""
        if self.sources:
            samples = audits.samples(self.version.label_ids)
            comparisons = {source: list(self._compare(source, samples, own)) for source in self.sources}
            note_standings(self.sources, [each.stack for each in self.weighed.values()], comparisons)

    def _compare(self, source: int, samples: dict[Any, Sample], own: Scored) -> Iterator[Comparison]:
        """Compare on the audit items that this source scored, for each label that it scored in any of them.

        Otherwise a source that sends only its likely labels would never be seen to miss one.
        """
        outside = as_matrices([source], [item.pk for item in own.items], self.version.label_ids)[source]
        sought = np.zeros(len(self.quick.labels), bool)
        sought[self.collection.task.sought_columns(self.quick.labels)] = True
        is_scored = ~np.isnan(outside)
        covered = np.outer(is_scored.any(axis=1), is_scored.any(axis=0) & sought)
        weighed = self.with_weight
        before = weighed[: weighed.index(source)] if source in weighed else weighed
        choices = (
            outside >= LIKELY,
            self.stacked(own, before).chosen,
            self.stacked(own, [*before, source]).chosen,
        )
        for answers, (rows, targets, groups) in samples.items():
            cells = covered[rows] & ~np.isnan(targets)
            if count := int(cells.any(axis=1).sum()):
                alone, without_it, with_it = (_f1(targets, chosen[rows], cells, groups) for chosen in choices)
                yield Comparison(
                    answers=answers, count=count, alone=alone, without_it=without_it, with_it=with_it
                )


def _f1(targets: Floats, chosen: Flags, cells: Flags, groups: np.ndarray) -> Figure:
    """Return the micro F1 score over these cells. True negatives play no part, and are most of them."""
    rows, columns = np.nonzero(cells & (chosen | (targets == 1)))
    if not len(rows):
        return Figure(value=0, interval=[0, 1])
    figures = evaluate(
        [""], targets[rows, columns], chosen[rows, columns], intervals=True, groups=groups[rows]
    )
    return Figure(value=figures["micro"]["f1"], interval=figures["micro"]["f1_interval"])


def _rows(held_out: HeldOut, rows: Flags) -> HeldOut:
    return HeldOut(held_out.keys[rows], held_out.scores[rows], held_out.targets[rows])
