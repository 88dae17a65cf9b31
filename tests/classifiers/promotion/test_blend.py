"""How the findings and a learnt model are weighed."""

from types import SimpleNamespace

import numpy as np
import pytest

from classifiers.evaluation.calibration import sigmoid
from classifiers.model import HeldOut
from classifiers.promotion.blend import FindingsMixer
from classifiers.tasks.binary import both_columns


def fitted(count, learnt_skill, findings_skill, with_product):
    """Fit on verdicts that each source tells apart by so many standard deviations."""
    rng = np.random.default_rng(0)
    truth = (np.arange(count) % 4 == 0).astype(np.float32)
    learnt, findings = (
        (skill * (truth - 0.5) + rng.normal(size=count)).astype(np.float32)
        for skill in (learnt_skill, findings_skill)
    )
    held_out = HeldOut(np.arange(count), both_columns(sigmoid(learnt), 1), both_columns(truth, 1))
    details = {"positives": [500, 500], "cut": "recall", "recall": 0.95}
    model = SimpleNamespace(positive=1, thresholds=np.array([0.8, 0.2]), held_out=held_out, details=details)
    return FindingsMixer.fit(model, held_out, findings, with_product=with_product)


@pytest.mark.parametrize(
    ("count", "learnt", "findings", "with_product", "flagged_by", "has_default_cut"),
    [
        (16, 3, 2, True, "findings", True),
        (80, 0, 2, True, "findings", True),
        (400, 0, 2, True, "findings", False),
        (80, 3, 2, True, "both", False),
        (16, 3, 2, False, "model", False),
        (400, 2, 2, False, "both", False),
        (400, 2, -1, False, "model", False),
    ],
)
def test_each_source_earns_its_weight(count, learnt, findings, with_product, flagged_by, has_default_cut):
    mixer = fitted(count, learnt, findings, with_product)
    assert (mixer.flagged_by, mixer.cut == 0.5) == (flagged_by, has_default_cut)


def test_no_weight_excuses_a_breach_of_the_teams_own_rule():
    mixer = fitted(400, 2, -1, with_product=False)
    risks = mixer.mix(np.array([0.001, 0.001]), np.array([3.0, 3.0]), np.array([True, False]))
    assert mixer.flags(risks).tolist() == [True, False]
