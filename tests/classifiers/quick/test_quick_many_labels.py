from dataclasses import replace

import numpy as np
import pytest

from classifiers.data import Document, Examples, Label
from classifiers.kinds import load_model
from classifiers.labels import scale
from classifiers.labels.groups import Group, within_groups
from classifiers.model import Options
from classifiers.quick.model import QuickModel
from classifiers.quick.words.name_matches import NameMatches

LABELS = [Label(f"topic{number}x") for number in range(40)]


def examples(copies=6, labels=LABELS):
    documents = [Document(str(row), f"About term{row % 40}x at site{row}x") for row in range(40 * copies)]
    return Examples(labels, documents, np.tile(np.eye(40, dtype=np.float32), (copies, 1)))


def suggested(model, title):
    return model.predict([Document("new", title)])[0].labels


def test_names_match_in_any_order_and_spelling_but_not_with_another_number():
    labels = [
        Label("Diabetes, Type 1"),
        Label("Diabetes, Type 2"),
        Label("Bleeding", synonyms=("Hemorrhage",)),
    ]
    in_text, in_heading = NameMatches.of(labels).signals([Document("a", "Type II diabetes", "Haemorrhages.")])
    assert (in_text[0] > 0.99).tolist() == [False, True, True]
    assert (in_heading[0] > 0.99).tolist() == [False, True, False]


@pytest.mark.parametrize("others", [2, 40])
def test_a_synonym_suggests_its_label_without_examples(others):
    labels = [Label("Myocardial infarction", synonyms=("Heart attack",)), *LABELS[:others]]
    model = QuickModel.fit(Examples(labels, [], np.zeros((0, len(labels)))), Options())
    assert suggested(model, "Aspirin after a heart attack") == ["Myocardial infarction"]


def test_a_group_keeps_its_likeliest_chosen_label():
    scores = np.array([[0.9, 0.8, 0.1, 0.2], [0.4, 0.3, 0.1, 0.1]], np.float32)
    chosen = np.array([[1, 1, 0, 0], [0, 1, 0, 0]], bool)
    groups = [Group([0, 1], required=False), Group([2, 3], required=True)]
    assert within_groups(chosen, scores, groups).tolist() == [[1, 0, 0, 1], [0, 1, 1, 0]]


def test_a_saved_model_keeps_its_scores_and_groups(tmp_path):
    grouped = [replace(label, group="Design", required=True, parents=("topic9x",)) for label in LABELS[:3]]
    model = QuickModel.fit(examples(labels=grouped + LABELS[3:]), Options())
    model.save(tmp_path / "model")
    documents = [Document("a", "About term0x and term1x"), Document("b", "About term20x")]
    predictions = load_model(tmp_path / "model").predict(documents)
    assert predictions == model.predict(documents)
    assert [len({label.name for label in grouped} & {*each.labels}) for each in predictions] == [1, 1]


def test_examples_beyond_those_held_still_teach(monkeypatch):
    monkeypatch.setattr(scale, "MOST_CELLS", 40 * 60)
    model = QuickModel.fit(examples(), Options())
    assert len(model.held_out.keys) == 60
    scores = model.scores([Document("new", f"About term{number}x") for number in range(40)])
    assert (scores.argmax(axis=1) == np.arange(40)).mean() > 0.9


def test_held_out_scores_know_nothing_of_their_own_targets_or_their_copies():
    documents = [Document(str(row), f"word{row}x and other{row % 7}x") for row in range(150)]
    copies = [replace(document, synthetic=True) for document in documents]
    targets = (np.random.default_rng(0).random((150, 40)) < 0.1).astype(np.float32)
    held_out = QuickModel.fit(
        Examples(LABELS, documents + copies, np.tile(targets, (2, 1))), Options()
    ).held_out
    assert np.corrcoef(held_out.scores.ravel(), targets.ravel())[0, 1] < 0.2


def test_a_label_that_was_added_late_learns_from_where_it_was_judged():
    late = examples()
    late.targets[:120, 5] = np.nan
    assert suggested(QuickModel.fit(late, Options()), "About term5x") == ["topic5x"]


def test_an_adjustment_learns_a_correction():
    model = QuickModel.fit(examples(), Options())
    news = Examples(LABELS, [Document("a", "About term1x")] * 3, np.eye(40, dtype=np.float32)[[2, 2, 2]])
    before, after = (each.scores(news.documents)[0] for each in (model, model.adjusted(news)))
    assert after[2] > 2 * before[2] and after[1] < before[1]
