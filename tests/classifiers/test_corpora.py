import os

import pytest

from benchmarks.quality.topics.faithfulness import score_drops
from benchmarks.support import corpora
from classifiers.metrics import calibration_error, evaluate
from classifiers.model import Options
from classifiers.quick.model import QuickModel

pytestmark = pytest.mark.skipif(
    "LITCURATE_TEST_DATA" not in os.environ, reason="needs the real corpora: set LITCURATE_TEST_DATA"
)


@pytest.fixture(scope="module")
def litcovid():
    examples, validation = corpora.split("litcovid", test=False, limit=3000)
    return QuickModel.fit(examples, Options()), validation


def test_words_alone_are_accurate_and_calibrated_on_later_articles(litcovid):
    model, validation = litcovid
    scores = model.scores(validation.documents)
    assert evaluate(model.labels, validation.targets, model.choose(scores))["micro"]["f1"] > 0.85
    assert calibration_error(validation.targets, scores) < 0.03


def test_deleting_the_evidence_costs_far_more_than_deleting_random_words(litcovid):
    model, validation = litcovid
    drops = score_drops(model, validation.documents[::10])
    assert drops["evidence"] > max(0.1, 5 * drops["random"])
