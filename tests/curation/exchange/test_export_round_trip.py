"""An export, imported into a new collection."""

import json

import pytest

from curation.exchange.formats.reading import read_file
from curation.library.services import create_collection
from tests.articles import unlabelled
from tests.curation.importing import counts, shown, undo, upload
from tests.curation.labelling import import_vocabulary


@pytest.mark.parametrize("extension", ["csv", "xlsx", "jsonl", "ris", "bioc.xml", "bioc.json"])
def test_states_and_retired_labels_survive(admin, curator, collection, extension):
    admin.post("labels/", name="Old topic")
    admin.imports(unlabelled(5))
    items = admin.items()
    curator.decide(items[0], "Treatment", "Old topic")
    curator.decide(items[1], action="out-of-scope")
    curator.decide(items[2], "Diagnosis", action="unsure")
    curator.decide(items[3], "Diagnosis", judged=["Diagnosis"])
    collection.labels.filter(name="Old topic").update(retired=True)
    before, file = shown(admin, "pmid", "state", "labels"), admin.get(f"export.{extension}").getvalue()
    assert [state for _, state, _ in before] == ["decided", "out-of-scope", "disputed", "open", "open"]
    assert counts(upload(admin, file)) == [0, 0, 5, 0]

    other = create_collection(slug="other", name="Other", scheme="litcovid")
    job = upload(admin.on(other), file)
    assert (counts(job), job["result"]["overruled"]) == ([5, 0, 0, 0], 0)
    assert shown(admin, "pmid", "state", "labels") == before
    assert other.labels.get(name="Old topic").retired
    assert counts(upload(admin, file)) == [0, 0, 5, 0]
    assert undo(admin, job) == {"shared": 5}
    assert shown(admin, "pmid", "state", "labels") == before

    disputed = admin.next(item=admin.items()[2]["id"])
    admin.decide(disputed, "Treatment")
    assert shown(admin, "state", "labels")[2] == ("decided", ["Treatment"])


@pytest.mark.parametrize("extension", ["csv", "jsonl", "ris", "bioc.xml"])
def test_identifiers_outlast_a_release_that_passes_a_name_on(admin, extension):
    import_vocabulary(admin, "id,name\nX:1,Pain\nX:2,Colic\n")
    record = {"title": "It hurts", "labels": ["Treatment", "Pain"], "evidence": {"Pain": ["It hurts"]}}
    first = admin.imports([record])
    file = admin.get(f"export.{extension}").getvalue()
    undo(admin, first)
    import_vocabulary(admin, "id,name\nX:1,Ache\nX:2,Pain\n")
    assert counts(upload(admin, file)) == [1, 0, 0, 0]
    [(labels, evidence)] = shown(admin, "labels", "evidence")
    assert (labels, list(evidence)) == (["Treatment", "Ache"], ["Ache"])


def test_a_name_that_contradicts_its_identifier_is_rejected(admin):
    import_vocabulary(admin, "id,name\nX:1,Pain\nX:2,Colic\n")
    rows = b"title,labels,label_identifiers\nEdited,Colic,X:1\nOlder,Dolor,X:1\nLonger,Colic;Pain,X:1\n"
    [rejection] = upload(admin, rows)["result"]["rejections"]
    assert "here is that of “Pain”" in rejection["reason"]
    upload(admin, b"title,label_identifiers\nNo names,X:2\n")
    assert shown(admin, "labels") == [(["Pain"],), (["Pain", "Colic"],), (["Colic"],)]


def test_a_column_for_each_of_thousands_of_labels_is_read(tmp_path):
    labels = [f"Neoplasms, Experimental {number}" for number in range(5000)]
    header = ",".join(f'"{label}"' for label in labels)
    (tmp_path / "wide.csv").write_text(f"PMID,{header}\n11,{'0,' * 4999}1\n")
    [record] = read_file(tmp_path / "wide.csv", known_labels=labels)
    assert (record.labels, record.unjudged_labels) == (labels[-1:], [])


def test_automation_s_note_goes_with_its_labels(admin):
    def exported_note():
        return json.loads(admin.get("export.jsonl").getvalue())["note"]

    admin.imports([{"title": "A paper", "labels": ["Treatment"], "decided_by": "automatic", "note": "By v3"}])
    assert exported_note() == "By v3"
    admin.decide(admin.items()[0], "Diagnosis", note="Not so")
    assert exported_note() == "Not so"
