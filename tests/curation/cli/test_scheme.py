"""`train` and `evaluate` with a vocabulary, whose files name labels by identifier or synonym."""

import json

import pytest

from classifiers import kinds
from curation.cli.arguments import build_parser
from curation.cli.commands import models

SCHEME = """id,name,synonyms,parents,group
X:1,Infection,Illness,,
X:2,Influenza,Flu;Illness,Infection,
X:3,Trial,RCT,,Design
X:4,Cohort,,,Design
"""
ROWS = {"influenza trial": "Flu;X:3", "infection cohort": "X:1;Cohort"}


def run(folder, *arguments, rows=ROWS):
    (folder / "scheme.csv").write_text(SCHEME)
    lines = [f"A study of {words} {number},{labels}" for number in range(8) for words, labels in rows.items()]
    (folder / "rows.csv").write_text("\n".join(["title,label", *lines]))
    parsed = build_parser(arguments[0]).parse_args(
        [*map(str, arguments), "--scheme", str(folder / "scheme.csv")]
    )
    getattr(models, arguments[0])(parsed)


@pytest.mark.slow
def test_a_model_learns_and_is_measured_by_the_terms_names(tmp_path, capsys):
    file, model = tmp_path / "rows.csv", tmp_path / "model"
    run(tmp_path, "train", file, "--model", "tfidf", "--out", model, rows=ROWS | {"both": "Trial;Cohort"})
    assert "left out 8 records with several labels of a group" in capsys.readouterr().err
    assert list(kinds.load_model(model).labels) == ["Cohort", "Infection", "Influenza", "Trial"]
    run(tmp_path, "evaluate", model, file, rows={"influenza trial": "X:2;RCT"})
    assert json.loads(capsys.readouterr().out)["micro"]["f1"] == 1


@pytest.mark.parametrize(
    ("label", "message"), [("Illness", "may mean “Infection” or “Influenza”"), ("X:9", "is no name")]
)
def test_a_doubtful_label_is_named(tmp_path, label, message):
    with pytest.raises(SystemExit, match=f"line 2: “{label}” {message}"):
        run(tmp_path, "train", tmp_path / "rows.csv", "--model", "tfidf", "--out", "m", rows={"a": label})
