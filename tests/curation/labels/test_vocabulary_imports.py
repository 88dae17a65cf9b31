"""Importing vocabularies and their newer releases, and taking them back."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.jobs.models import Job
from curation.jobs.running import run_job
from curation.library.models import Collection
from tests.articles import articles, unlabelled
from tests.curation.labelling import change, import_vocabulary, labels_of, merge, send_vocabulary
from tests.vocabularies import mesh, obo

PREVIEW = "labels/imports/preview/"
FIRST = obo(
    ("X:1", "Sign"),
    ("X:2", "Pain", "is_a: X:1", 'synonym: "Ache" EXACT []', 'def: "It hurts." []'),
    ("X:3", "Fever", "is_a: X:1"),
    ("X:4", "Colic", "is_a: X:2"),
    ("X:5", "Gripes", "is_a: X:2"),
    ("X:6", "Chill", "is_a: X:1"),
    ("X:7", "Rigor", "is_a: X:1"),
    ("X:8", "obsolete Vapours", "is_obsolete: true"),
)
SECOND = obo(
    ("X:1", "Symptom"),
    ("X:2", "Pain", "is_a: X:1", 'synonym: "Ache" EXACT []', 'def: "It hurts badly." []'),
    ("X:3", "Fever", "is_a: X:1", "alt_id: X:7"),
    ("X:4", "Colic", "is_a: X:9", "is_a: X:1"),
    ("X:5", "obsolete Gripes", "is_obsolete: true", "replaced_by: X:4"),
    ("X:9", "Cramp", "is_a: X:2"),
)
MESH = mesh(
    ("D000001", "Face", "A01"),
    ("D000002", "Eye", "A01.1", "A09.1"),
    ("D000003", "Eyelids", "A01.1.1"),
    ("D000004", "Retina", "A09.1.1"),
    ("D000005", "Neoplasms", "C04"),
)


def changes(job, *kinds):
    rows = job["result"]["changes"]
    return [
        (row["change"], row["name"], row["before"], row["after"]) for row in rows if row["change"] in kinds
    ]


def undo(person, job):
    done = person.finish(person.post(f"labels/imports/{job['id']}/undo/"))
    assert done["state"] == "done", done["error"]
    return done["result"]


def scheme(person):
    return person.get("labels/export.csv").getvalue()


def test_a_newer_release_is_shown_first_then_applied_and_can_be_undone(manager):
    assert import_vocabulary(manager, FIRST)["result"]["added"] == 7
    manager.imports([{"title": "A case of gripes", "labels": ["X:5"]}])
    before = scheme(manager)
    preview = send_vocabulary(manager, SECOND, PREVIEW)
    assert changes(preview, "obsolete", "missing", "renamed", "moved", "added") == [
        ("obsolete", "Gripes", "", "Colic"),
        ("obsolete", "Rigor", "", "Fever"),
        ("missing", "Chill", "", ""),
        ("renamed", "Symptom", "Sign", "Symptom"),
        ("moved", "Colic", "Pain", "Cramp; Symptom"),
        ("added", "Cramp", "", "Pain"),
    ]
    assert (preview["result"]["changes"][0]["articles"], scheme(manager)) == (1, before)

    job = manager.finish(manager.post("labels/imports/", preview=preview["id"]))
    assert job["result"] == preview["result"]
    labels = labels_of(manager)
    assert (labels["Colic"]["parents"], labels["Symptom"]["former_names"]) == (["Cramp", "Symptom"], ["Sign"])
    assert [name for name in labels if labels[name]["retired"]] == ["Gripes", "Rigor"]
    assert manager.items()[0]["labels"] == ["Gripes"]
    assert import_vocabulary(manager, SECOND)["result"]["empty"]

    assert manager.get(f"labels/imports/{job['id']}/undo/").json()["removed"] == 1
    assert (undo(manager, job)["removed"], scheme(manager)) == (1, before)


def test_a_preview_is_not_applied_to_labels_that_have_changed_since(manager):
    preview = send_vocabulary(manager, FIRST, PREVIEW)
    manager.post("labels/", name="Pain")
    assert manager.post("labels/imports/", preview=preview["id"]).status_code == 409
    again = manager.finish(manager.post(PREVIEW, preview=preview["id"], branch="Ache"))
    assert (again["result"]["identified"], again["result"]["added"]) == (1, 2)


def test_an_undo_retires_labels_that_decisions_know_and_keeps_later_edits(manager):
    first = import_vocabulary(manager, FIRST)
    second = import_vocabulary(manager, SECOND)
    manager.imports([{"title": "A case of cramp", "labels": ["Cramp"]}])
    change(manager, "Symptom", name="Finding")
    assert manager.post(f"labels/imports/{first['id']}/undo/").status_code == 409
    assert undo(manager, second)["retired"] == 1
    assert (labels_of(manager)["Cramp"]["retired"], manager.items()[0]["labels"]) == (True, ["Cramp"])
    assert changes(import_vocabulary(manager, SECOND), "restored", "kept") == [
        ("kept", "Finding", "Name: Finding", "Name: Symptom"),
        ("restored", "Cramp", "", ""),
    ]


@pytest.mark.slow
def test_undoing_an_import_that_only_the_models_have_used_leaves_no_trace(
    manager, curator, catch_up, settings
):
    manager.imports(articles(9) + unlabelled(6, 10))
    before = scheme(manager)
    job = import_vocabulary(manager, "name,description\nDrugs,A drug treatment.\nTests,A diagnostic test.\n")
    assert "refit" in catch_up()
    item = curator.next()
    assert (undo(manager, job)["removed"], scheme(manager)) == (2, before)
    curator.decide(item, "Treatment")
    assert curator.next() and manager.items() and manager.get("models/").status_code == 200
    catch_up()
    assert not Job.objects.filter(state="failed").exists()


def test_swapped_names_keep_their_articles_and_an_open_page_is_not_misread(manager, curator):
    import_vocabulary(manager, "id,name\nX:1,Left\nX:2,Right\n")
    manager.imports([{"title": "On the left", "labels": ["Left"]}, *unlabelled(1, 5)])
    item = curator.next()
    job = import_vocabulary(manager, "id,name\nX:1,Right\nX:2,Left\n")
    assert manager.items(label="X:1")[0]["labels"] == ["Right"]
    assert curator.post("decisions/", item=item["id"], labels=["Left"]).status_code == 409
    curator.decide(curator.next(), "Left")
    undo(manager, job)
    assert manager.items(label="X:2")[0]["labels"] == ["Right"]


def test_labels_without_identifiers_take_them_by_name_and_keep_what_people_wrote(manager):
    written = labels_of(manager)["Treatment"]["description"]
    table = "id,name,definition\nX:1,treatment,Care.\nX:2,Diagnosis,One.\nX:3,Diagnosis,Two.\nX:4,t(9;22),\n"
    job = import_vocabulary(manager, table)
    labels = labels_of(manager)
    assert (labels["treatment"]["description"], job["result"]["kept"]) == (written, 1)
    assert [labels[name]["identifier"] for name in ("Diagnosis", "Diagnosis (X:3)", "t(9,22)")] == [
        "",
        "X:3",
        "X:4",
    ]
    assert import_vocabulary(manager, table)["result"]["empty"]
    import_vocabulary(manager, table, overwrite=True)
    assert labels_of(manager)["treatment"]["description"] == "Care."


def test_a_new_term_takes_the_name_of_an_obsolete_one_and_a_merged_one_stays_away(manager):
    import_vocabulary(manager, FIRST)
    merge(manager, "Pain", "Colic")
    newer = (
        FIRST.replace("name: Fever", "name: Fever\nis_obsolete: true") + "\n[Term]\nid: X:9\nname: Fever\n"
    )
    import_vocabulary(manager, newer)
    labels = labels_of(manager)
    assert (labels["Fever"]["identifier"], labels["Fever (X:3)"]["retired"], "Pain" in labels) == (
        "X:9",
        True,
        False,
    )
    assert (labels["Colic"]["parents"], labels["Gripes"]["parents"]) == (["Sign"], ["Colic"])


@pytest.mark.parametrize(
    ("branch", "names"),
    [
        ("face", ["Face", "Eye", "Eyelids"]),
        ("A09; C", ["Eye", "Retina", "Neoplasms"]),
        ("D000004", ["Retina"]),
    ],
)
def test_a_branch_of_mesh_follows_its_tree_numbers(manager, branch, names):
    import_vocabulary(manager, MESH, branch=branch)
    assert list(labels_of(manager))[7:] == names


def test_a_release_updates_a_selection_and_retires_missing_headings_only_if_asked(manager):
    import_vocabulary(manager, "id,name\nD000001,Face\nD000003,Lids\nD000009,Dropped\nX:1,Other\n")
    result = import_vocabulary(manager, MESH, only_existing=True, retire_missing=True)["result"]
    labels = labels_of(manager)
    assert (result["added"], labels["Eyelids"]["parents"]) == (0, ["Face"])
    assert (labels["Dropped"]["retired"], labels["Other"]["retired"]) == (True, False)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,parents\nA,B\nB,A\n", "would form a cycle"),
        ("name,parents\nA,A\n", "“A” under “A”"),
        ("name,parents\nA,Nowhere\n", "at line 2: “Nowhere” is neither"),
        ("id,name\n1,A\n1,B\n", "at line 2 and again at line 3"),
        ("id,name,parents\n1,A,\n2,A,\n3,B,A\n", "may mean several terms: 1 and 2"),
        (
            "name,parents\nTop,\n"
            + "".join(f"T{n},{f'T{n % 2}' if n > 1 else 'Top'}\n" for n in range(5000)),
            "at most 5,000 labels in use, and this would make 5,008. "
            "Import one branch of the vocabulary, such as “T0” (2,500)",
        ),
    ],
    ids=range(6),
)
def test_a_vocabulary_that_cannot_be_used_changes_nothing(manager, content, message):
    before = scheme(manager)
    assert message in send_vocabulary(manager, content)["error"]
    assert scheme(manager) == before


def test_a_files_group_needs_consent_where_articles_break_it(manager):
    manager.imports([{"title": "Both", "labels": ["Treatment", "Diagnosis"]}])
    table = "name,group\nTreatment,Aim\nDiagnosis,aim\n"
    assert "would break the group “Aim”" in send_vocabulary(manager, table)["error"]
    preview = send_vocabulary(manager, table, PREVIEW)
    assert (preview["result"]["to_review"], manager.items()[0]["state"]) == (1, "decided")
    job = manager.finish(manager.post("labels/imports/", preview=preview["id"]))
    assert manager.items()[0]["state"] == "disputed"
    undo(manager, job)
    assert manager.items()[0]["labels"] == ["Treatment", "Diagnosis"]


def test_the_download_makes_a_collection_with_the_same_labels(admin):
    import_vocabulary(admin, FIRST)
    import_vocabulary(admin, SECOND)
    odd = {"description": 'Two\n"lines"', "synonyms": ["a; b", "=c|d", "(e"], "parents": ["Treatment", "X:2"]}
    assert admin.post("labels/", name="-1, or | so", **odd).status_code == 201
    admin.post("labels/groups/", name="Aim", labels=["Treatment", "Gripes"], required=True)
    content = scheme(admin)
    assert import_vocabulary(admin, content)["result"]["empty"]
    body = {"slug": "twin", "name": "Twin", "file": SimpleUploadedFile("labels.csv", content)}
    assert admin.client.post("/api/v1/collections/", body).status_code == 201
    admin.slug = "twin"
    assert scheme(admin) == content


def test_the_pages_preview_import_and_undo(client, manager):
    def finished(reply):
        run_job(Job.objects.latest("pk").pk)
        return reply.url, client.get(reply.url).text

    client.force_login(manager.user)
    body = {"file": SimpleUploadedFile("<b>.obo", FIRST.encode()), "branch": "Nowhere"}
    address, page = finished(client.post("/collections/covid/labels/imports/", body))
    assert "No term in the file" in page
    address, page = finished(client.post(address, {"branch": "Pain"}))
    assert ("New: 3" in page, "<b>" in page, len(labels_of(manager))) == (True, False, 7)
    address, page = finished(client.post(address, {"import": ""}))
    assert ("is imported" in page, len(labels_of(manager))) == (True, 10)
    assert "The 3 labels that it added are removed" in client.get(f"{address}undo/").text
    assert "3 are removed" in finished(client.post(f"{address}undo/"))[1]


def test_a_new_collections_file_is_sent_once_though_its_branch_was_wrong(client, admin):
    client.force_login(admin.user)
    body = {"name": "Eyes", "kind": "topics", "scheme": "file"}
    refused = client.post(
        "/new/", body | {"file": SimpleUploadedFile("desc.xml", MESH.encode()), "branch": "Ear"}
    )
    assert ("No term in the file" in refused.text, Collection.objects.count()) == (True, 1)
    client.post("/new/", body | {"upload": refused.context["form"]["upload"].value(), "branch": "Eye"})
    assert list(Collection.objects.get(slug="eyes").label_names().values()) == ["Eye", "Eyelids", "Retina"]
