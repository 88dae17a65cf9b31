from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifiers.data import Document, Examples, Span
from classifiers.evidence import explain, merge
from classifiers.model import ModelError, Options
from classifiers.quick.model import QuickModel
from classifiers.text.sentences import sentence_offsets
from classifiers.text.words import STOP_WORDS

ARTICLE = Document(
    "a",
    "İ 🫁 A β-blocker study",
    "We read the records.  Patients had asthma and pneumonia. The clinic was small.",
    keywords=("hospital", "adults"),
)
PIECES = [
    "asthma",
    "eczema",
    "the",
    "SARS-CoV-2",
    "2.5",
    " ",
    " ",
    ". ",
    "\n",
    "-",
    "İ",
    "🫁",
    "e\u0301",
    "_",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


def quote(document, span):
    return getattr(document, span.field)[span.start : span.end]


@pytest.mark.parametrize("part", ["quick", "deep"])
def test_evidence_quotes_the_telling_words_and_their_sentence(minilm_blend, part):
    *phrases, sentence = getattr(minilm_blend, part).predict([ARTICLE])[0].evidence["Lung"]
    assert {"asthma", "pneumonia"} & {word for span in phrases[:3] for word in quote(ARTICLE, span).split()}
    assert quote(ARTICLE, sentence) == "Patients had asthma and pneumonia."


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(TEXTS, TEXTS, TEXTS)
def test_spans_are_whole_words_and_then_one_sentence(blend, title, abstract, text):
    document = Document("a", title, abstract, text, keywords=("asthma",))
    for model in (blend.quick, blend.deep):
        for *phrases, sentence in model.predict([document])[0].evidence.values():
            assert phrases
            assert sentence[1:] in sentence_offsets(getattr(document, sentence.field))
            for span in phrases:
                field, words = getattr(document, span.field), quote(document, span).split()
                assert 0 <= span.start < span.end <= len(field)
                assert not field[span.start - 1 : span.start].isalnum()
                assert not field[span.end : span.end + 1].isalnum()
                assert not {words[0].lower(), words[-1].lower()} & STOP_WORDS


def test_a_saved_folder_explains_as_the_model_does_from_any_thread(blend, blend_folder, examples):
    documents = examples(20, seed=3).documents
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda document: explain(blend_folder / "quick", document), documents))
    assert found == [prediction.evidence for prediction in blend.quick.predict(documents)]


def test_a_replaced_folder_is_read_again(examples, tmp_path):
    document = Document("a", text="asthma")
    with pytest.raises(ModelError, match="no model"):
        explain(tmp_path / "model", document)
    for count, explained in ((0, False), (30, True)):
        QuickModel.fit(examples(count), Options()).save(tmp_path / "model")
        assert ("Lung" in explain(tmp_path / "model", document)) == explained


def test_merging_takes_turns_drops_overlaps_and_keeps_one_sentence_last():
    a, b, overlapping, c = Span("title", 0, 4), Span("title", 9, 12), Span("title", 2, 7), Span("text", 0, 4)
    ours, theirs = Span("title", 0, 20), Span("text", 0, 30)
    merged = merge({"x": [a, b, ours]}, {"x": [c, overlapping, theirs], "y": [c, theirs]})
    assert merged == {"x": [a, c, b, ours], "y": [c, theirs]}


def test_a_finding_is_preferred_to_the_same_words_in_the_background(blend):
    abstract = "Asthma is common. We read the records. The clinic was small. Most of them had asthma."
    document = Document("a", abstract=abstract)
    passages = blend.quick.predict([document])[0].evidence["Lung"]
    assert quote(document, passages.sentence) == "Most of them had asthma."
    assert passages.phrases[0].overlaps(passages.sentence)


def test_marked_sentences_teach_where_evidence_lies_and_are_saved(examples, tmp_path):
    def article(key, word):
        return Document(
            key, abstract=f"We enrolled {word} patients. Visits were short. Others had {word} too."
        )

    labels = examples(0).labels
    documents = [article(str(key), "asthma" if key % 2 else "eczema") for key in range(40)]
    targets = [[label.name == ("Lung" if key % 2 else "Skin") for label in labels] for key in range(40)]
    marked = [
        replace(document, marked={"Lung" if key % 2 else "Skin": [Span("abstract", 0, 28)], "Gone": []})
        for key, document in enumerate(documents)
    ]
    new = article("new", "asthma")
    for learnt, expected in ((documents, "Others had asthma too."), (marked, "We enrolled asthma patients.")):
        QuickModel.fit(Examples(labels, learnt, np.array(targets, np.float32)), Options()).save(
            tmp_path / "model"
        )
        assert quote(new, explain(tmp_path / "model", new)["Lung"].sentence) == expected
    assert list(explain(tmp_path / "model", new, ["Lung"])) == ["Lung"]
    assert explain(tmp_path / "model", Document("empty")) == {}
