from dataclasses import replace

import numpy as np
import pytest

from classifiers.blend import Mixer
from classifiers.cuts import tradeoff
from classifiers.data import Document, Examples, Label
from classifiers.evaluation.calibration import sigmoid
from classifiers.model import HeldOut, Options
from classifiers.quick.model import QuickModel
from classifiers.tasks.binary import both_columns
from classifiers.unlabelled import with_bounded_unlabelled
from curation.library.labels.schemes import SCHEMES
from tests.classifiers.sentences import make_sentences

LABELS = [Label("compliant"), Label("non-compliant")]


def embedded(vectors, truth, groups=None):
    """Sentences with no words to go by."""
    documents = [
        Document(str(row), group=str(groups[row]) if groups is not None else "", embedding=vector)
        for row, vector in enumerate(vectors.astype(np.float32))
    ]
    return Examples(LABELS, documents, both_columns(np.array(truth, np.float32), 1))


@pytest.mark.parametrize("with_embeddings", [True, False])
def test_the_descriptions_alone_flag_a_claim_and_pass_a_label(embedder, with_embeddings):
    texts = (
        "This herbal oil cures cancer and kills viruses.",
        "These tablets are indicated for adult patients.",
    )
    labels = [Label(*described) for described in SCHEMES["compliance"].labels.items()]
    data = Examples(
        labels, [Document(text, text=text) for text in texts], np.full((2, 2), np.nan, np.float32)
    )
    data = embedder.fill_examples(data) if with_embeddings else data
    model = QuickModel.fit(data, Options())
    assert [found.labels for found in model.predict(data.documents)] == [["non-compliant"], ["compliant"]]


def test_sentences_with_and_without_embeddings_share_a_batch(embedder):
    data = make_sentences(30)
    mixed = embedder.fill(data.documents[:15]) + data.documents[15:]
    model = QuickModel.fit(replace(data, documents=mixed), Options())
    assert (model.choose(model.scores(mixed)) == data.targets).all()
    assert model.scores(mixed[15:]) == pytest.approx(model.scores(mixed)[15:])


def test_a_group_is_never_scored_by_its_own_verdicts():
    random = np.random.default_rng(0)
    groups = np.arange(400) // 5
    vectors, truth = random.normal(size=(80, 16))[groups], (random.random(80) < 0.5)[groups]

    def agreement(data):
        return np.corrcoef(QuickModel.fit(data, Options()).held_out.scores[:, 1], truth)[0, 1]

    assert agreement(embedded(vectors, truth)) > 0.9 and agreement(embedded(vectors, truth, groups)) < 0.4


def test_verdicts_travel_along_chains_of_unlabelled_sentences():
    # Two arcs of a circle, each labelled only at one end, next to the other's far end.
    angles = np.r_[np.linspace(0, 2.6, 40), np.pi + np.linspace(0, 2.6, 40)]
    vectors, truth = np.column_stack([np.cos(angles), np.sin(angles)]), np.arange(80) < 40
    known = np.where(np.arange(80) % 40 < 4, truth, np.nan)

    def accuracy(rows):
        model = QuickModel.fit(embedded(vectors[rows], known[rows]), Options())
        risks = model.scores(embedded(vectors, truth).documents)[:, 1]
        return ((risks > np.median(risks)) == truth).mean()

    assert accuracy(slice(None)) > accuracy(~np.isnan(known))


def test_unlabelled_text_is_sampled_and_no_verdict_is_dropped():
    bounded = with_bounded_unlabelled(make_sentences(30, 200), limit=50)
    assert (len(bounded.documents), np.isnan(bounded.targets[:, 0]).sum()) == (80, 50)


@pytest.mark.parametrize("winner", [0, 1])
def test_the_mixer_leans_on_whichever_model_wins_and_keeps_the_recall(winner):
    random, keys = np.random.default_rng(0), np.arange(400, dtype=np.uint64)
    truth = (random.random(400) < 0.3).astype(np.float32)
    quick = QuickModel.fit(make_sentences(30), Options(recall=0.9))
    good, noise = sigmoid(3 * (3 * truth - 1.5 + random.normal(size=400))), sigmoid(random.normal(size=400))
    ours, theirs = (
        HeldOut(keys, both_columns(risks, quick.positive), both_columns(truth, quick.positive))
        for risks in ((noise, good) if winner else (good, noise))
    )
    mixer = Mixer.fit(replace(quick, held_out=ours), quick.labels, [99, 99], theirs)
    mixed = mixer.mix(ours.scores, theirs.scores)
    assert np.corrcoef(mixed[:, 0], good)[0, 1] > 0.97 and mixed.sum(axis=1) == pytest.approx(1)
    assert mixer.uses_deep.tolist() == [bool(winner)] * 2
    if winner:
        assert (mixer.held_out.scores == mixed).all()
        assert mixer.thresholds[1] == tradeoff(mixer.held_out, quick.labels)[40]["alpha"]
