"""Answers that were picked teach what a label looks like, and nothing about how common it is."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.support.corpora import imported
from classifiers.data import PICKED, SAMPLED, Document, Examples, Label
from classifiers.model import Options
from classifiers.quick.model import QuickModel
from classifiers.selection_bias.weighting import weigh, with_bounded_picks
from classifiers.unlabelled import rows_of
from curation.library.labels.schemes import built_in_descriptions
from tests.promotions import sentences

pytestmark = pytest.mark.slow


def unlabelled(examples):
    return replace(examples, targets=np.full_like(examples.targets, np.nan))


def having(examples, column, count):
    return rows_of(examples, np.flatnonzero(examples.targets[:, column] == 1)[:count])


def listed(examples, column, count):
    known = unlabelled(having(examples, column, count))
    known.targets[:, column] = 1
    return known


def suggestions(examples, documents):
    model = QuickModel.fit(examples, Options("minilm"))
    return model.choose(model.scores(documents))


@pytest.fixture(scope="module")
def collection(examples, embedder):
    return embedder.fill_examples(examples(150, seed=1))


@pytest.fixture(scope="module")
def elsewhere(examples, embedder):
    return embedder.fill_examples(examples(600, seed=2))


@pytest.mark.parametrize("make_list", [listed, having])
def test_known_positives_do_not_make_their_label_universal(collection, elsewhere, make_list):
    chosen = suggestions(imported(make_list(elsewhere, 0, 200), unlabelled(collection)), collection.documents)
    assert ((chosen == collection.targets).mean(axis=0) > 0.85).all()


def test_known_positives_teach_a_label_that_its_name_says_nothing_of(collection, elsewhere, embedder):
    labels = [Label("Project Kestrel"), *collection.labels[1:]]
    labels[0] = replace(labels[0], embedding=embedder.labels(labels[:1])[0])
    pool = replace(unlabelled(collection), labels=labels)
    with_list = imported(replace(listed(elsewhere, 0, 60), labels=labels), pool)
    before, after = (
        (suggestions(each, pool.documents)[:, 0] == collection.targets[:, 0]).mean()
        for each in (pool, with_list)
    )
    assert before < 0.7 < 0.8 < after


def test_known_negatives_do_not_silence_their_label(collection, elsewhere):
    known = unlabelled(rows_of(elsewhere, np.flatnonzero(elsewhere.targets[:, 0] == 0)))
    known.targets[:, 0] = 0
    chosen = suggestions(imported(known, unlabelled(collection)), collection.documents)
    assert (chosen[:, 0] == collection.targets[:, 0]).mean() > 0.85


def test_picked_answers_are_never_measured_on_but_may_be_doubted(collection, elsewhere, tmp_path):
    sample = rows_of(collection, np.arange(40))
    QuickModel.fit(imported(sample, having(elsewhere, 0, 100)), Options("minilm")).save(tmp_path / "model")
    model = QuickModel.load(tmp_path / "model")
    assert (len(model.held_out.keys), len(model.checked.keys)) == (40, 140)
    assert (model.details["sampled"], model.details["picked_files"]) == (40, [2])


def test_a_skewed_file_is_found_by_its_texts_and_an_ordinary_one_is_left_alone(collection, elsewhere):
    rare = rows_of(collection, np.flatnonzero((collection.targets[:, 0] == 0) | (np.arange(150) < 9)))
    assert weigh(imported(elsewhere, unlabelled(collection))).picked_files == []
    weights = weigh(examples := imported(elsewhere, unlabelled(rare)))
    assert weights.picked_files == [1]
    share = np.average(examples.targets[:600, 0], weights=weights.sample[:600, 0])
    assert share < 0.15 < 0.4 < elsewhere.targets[:, 0].mean()


def test_lists_that_complement_each_other_are_one_file(elsewhere):
    weights = weigh(imported(*(having(elsewhere, column, 30) for column in range(3))))
    assert (weights.picked_files, weights.picked.any()) == ([], False)


def test_other_models_get_no_more_weight_from_picks_than_from_the_sample(examples):
    both = imported(examples(60), listed(examples(900, seed=2), 0, 300))
    both.sources[:60], both.sources[60:] = SAMPLED, PICKED
    weights = with_bounded_picks(both).weights
    assert weights[60:, 0].sum() == pytest.approx(both.targets[:60, 0].sum())
    assert (weights[:60] == 1).all()


@pytest.mark.parametrize("verdict", [0, 1])
def test_a_list_of_one_verdict_neither_flags_nor_passes_everything(embedder, verdict):
    rows, names = sentences(), ["compliant", "non-compliant"]
    labels = [Label(name, built_in_descriptions(names)[name]) for name in names]
    targets = np.array([[row["label"] == label.name for label in labels] for row in rows], np.float32)
    documents = [Document(str(number), text=row["text"]) for number, row in enumerate(rows)]
    everything = embedder.fill_examples(Examples(labels, documents, targets))
    known, pool = (
        rows_of(everything, np.flatnonzero(np.arange(len(rows)) // 2 % 2 == side)) for side in (0, 1)
    )
    flagged = suggestions(imported(having(known, verdict, 50), unlabelled(pool)), pool.documents)[:, 1]
    is_claim = pool.targets[:, 1] == 1
    assert flagged[~is_claim].mean() <= 0.5 < 0.9 < flagged[is_claim].mean()


def test_articles_from_another_field_get_no_label(collection, embedder):
    others = embedder.fill(
        [
            Document("a", "Tidal heating of icy moons", "We compute the dissipation in the shell of Europa."),
            Document("b", "The wool trade of Flanders", "Customs accounts show how cloth towns grew."),
            Document(
                "c", "Minimum cuts in graphs", "We give a randomised algorithm that runs in linear time."
            ),
        ]
    )
    alone = Examples(collection.labels, others, np.full((3, 3), np.nan, np.float32))
    bare = [replace(item, embedding=None) for item in others]
    words_alone = replace(
        alone, documents=bare, labels=[replace(each, embedding=None) for each in alone.labels]
    )
    for examples in (alone, words_alone, unlabelled(collection), collection):
        assert not suggestions(examples, others).any()
    assert suggestions(unlabelled(collection), collection.documents).any(axis=1).mean() > 0.95
