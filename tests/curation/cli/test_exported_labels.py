"""An export says how each label was chosen, and the commands on files heed that."""

import json

import numpy as np

from classifiers.data import PICKED
from classifiers.tasks.registry import TASKS
from curation.cli import examples

EXPORT = """title,labels,unjudged_labels,decided_by
Reviewed,Treatment,,assisted
From a list,Prevention,Treatment,imported
From a search,Prevention,Treatment,bulk
By the model,Treatment,,automatic
"""


def test_labels_count_as_they_do_in_a_collection(tmp_path, capsys):
    (path := tmp_path / "export.csv").write_text(EXPORT)
    records = examples.labelled_records(path)
    names = examples.label_names(records)
    assert "left out 1 records with automatic labels" in capsys.readouterr().err
    np.testing.assert_array_equal(examples.targets_of(records, names), [[0, 1], [1, np.nan], [1, np.nan]])
    assert examples.sources_of(records, names).tolist() == [[1, 1], [2, 2], [PICKED, PICKED]]
    measured = examples.labelled_records(path, to_measure=True)
    assert [record.title for record in measured] == ["Reviewed", "From a list"]


def test_only_the_sentences_that_people_confirmed_are_learnt_from(tmp_path):
    sentences = ["One.", {"text": "Two.", "status": "accepted"}, {"text": "Three.", "chosen_by": "model"}]
    record = {"abstract": "One. Two. Three.", "labels": ["Treatment"], "evidence": {"treatment": sentences}}
    (path := tmp_path / "export.jsonl").write_text(json.dumps(record))
    [document] = examples.as_examples(
        examples.labelled_records(path), ["Treatment"], TASKS["topics"]
    ).documents
    assert document.marked == {"Treatment": [("abstract", 0, 4), ("abstract", 5, 9)]}
