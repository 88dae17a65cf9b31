"""What the pages say of each source: whether it has weight, and how it does on answers that it never saw."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, TypedDict

from curation.learning.models import OutsideSource
from curation.learning.outside.scores import counted
lazy from classifiers.outside.stacking import Stack

type Status = Literal["untested", "no-weight", "has-weight"]


class Figure(TypedDict):
    value: float
    interval: Annotated[list[float] | None, "95%."]


class Comparison(TypedDict):
    """Three figures on the same items: the F1 score or, in screening, the area under the ROC curve."""

    answers: Annotated[Literal["curators", "imported", "screeners"], "Whose answers they are."]
    count: int
    alone: Figure
    without_it: Figure
    with_it: Figure


class Standing(TypedDict):
    status: Status
    scored: Annotated[int, "Items whose present text it has scored."]
    tested_on: Annotated[int, "Of those, the decided ones that its weight rests on."]
    held_out: Annotated[bool, "Some of its scores came after the answers, on the sender's word."]
    comparisons: list[Comparison]


UNTESTED = Standing(status="untested", scored=0, tested_on=0, held_out=False, comparisons=[])


def standing_of(source: OutsideSource) -> Standing:
    return source.standing or UNTESTED


def note_scored(source: OutsideSource) -> None:
    """Count the scores that have just come, which the next update will weigh."""
    scored = counted([source.pk]).count()
    for current in (found := OutsideSource.objects.filter(pk=source.pk)):
        found.update(standing=standing_of(current) | {"scored": scored})


def note_standings(
    sources: Sequence[int], stacks: Sequence[Stack], comparisons: Mapping[int, list[Comparison]]
) -> None:
    for source in sources:
        trials = [stack.trials[source] for stack in stacks]
        status: Status = "no-weight" if any(trial.is_telling for trial in trials) else "untested"
        if any(stage.source == source for stack in stacks for stage in stack.stages):
            status = "has-weight"
        scores = counted([source])
        standing = Standing(
            status=status,
            scored=scores.count(),
            tested_on=sum(trial.documents for trial in trials),
            held_out=scores.filter(last_decision=None, source__endpoint=None).exists(),
            comparisons=comparisons.get(source, []),
        )
        OutsideSource.objects.filter(pk=source).update(standing=standing)
