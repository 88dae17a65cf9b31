"""Which sources earn a weight."""

import numpy as np
import pytest

from classifiers.evaluation.calibration import sigmoid
from classifiers.model import HeldOut
from classifiers.outside.stacking import Stack
from classifiers.tasks.registry import TASKS


def simulate(count=300, labels=3):
    """Our own held-out scores, and a source of equal skill that errs independently."""
    random = np.random.default_rng(0)
    targets = (random.random((count, labels)) < 0.3).astype(np.float32)
    own, good = (sigmoid(2 * targets - 1.8 + random.normal(0, 1.4, targets.shape)) for _ in range(2))
    return HeldOut(np.arange(count, dtype=np.uint64), own, targets), good


def fit(own, *sources):
    labels = [str(column) for column in range(own.scores.shape[1])]
    return Stack.fit(own, dict(enumerate(sources)), TASKS["topics"], labels)


@pytest.mark.parametrize("labels", [3, 60])
def test_only_a_source_that_adds_something_has_weight(labels):
    own, good = simulate(labels=labels)
    noise = np.random.default_rng(1).random(good.shape).astype(np.float32)
    sources = noise, 1 - good, np.ones_like(good), own.scores, good, good
    stack = fit(own, *sources)
    assert [stage.source for stage in stack.stages] == [4]
    errors = (abs(scores - own.targets).mean() for scores in (stack.mix(own.scores, {4: good}), own.scores))
    assert next(errors) < next(errors) - 0.03


def test_our_score_stands_where_a_source_is_silent_or_has_not_been_tested():
    own, good = simulate()
    partial = good.copy()
    partial[::2] = partial[:, 2] = np.nan
    stack = fit(own, partial)
    changed = stack.mix(own.scores, {0: partial}) != own.scores
    assert (changed == ~np.isnan(partial)).all()
    assert (stack.mix(own.scores, {0: good})[:, 2] == own.scores[:, 2]).all()


def test_a_label_does_without_a_source_that_misleads_on_it():
    own, good = simulate()
    good[:, 1] = 1 - good[:, 1]
    assert fit(own, good).stages[0].used.tolist() == [True, False, True]


def test_a_few_answers_earn_nothing():
    own, _ = simulate(count=15)
    stack = fit(own, own.targets)
    assert not stack.stages and not stack.trials[0].is_telling
