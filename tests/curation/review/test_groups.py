"""Every write honours a group of labels, and a label's filters and counts take in the narrower ones."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.library.locking import writing
from curation.library.models import Item
from curation.library.services import create_collection
from curation.review.decisions.regrouping import BreaksGroups, follow_groups
from curation.review.models import Suggestion
from tests.curation.interleaving.site import Site

PLACES = {
    "Trial": {"group": "Design", "identifier": "X:1", "synonyms": ["RCT", "Study"]},
    "Cohort": {"group": "Design", "identifier": "X:2", "synonyms": ["Study"]},
    "Infection": {},
    "Lung": {},
    "Pneumonia": {"parents": ["Infection", "Lung"]},
    "Influenza": {"parents": ["Pneumonia"], "synonyms": ["Flu"]},
}


@pytest.fixture
def collection():
    collection = create_collection(slug="covid", name="Tree", labels=[(name, "") for name in PLACES])
    ids = dict(collection.labels.values_list("name", "pk"))
    for name, fields in PLACES.items():
        parents = [ids[parent] for parent in fields.get("parents", ())]
        collection.labels.filter(name=name).update(**fields | {"parents": parents})
    collection.audit_share = 0
    collection.save()
    return collection


def require(collection, *, confirmed=False):
    with writing(collection):
        collection.required_groups = ["Design"]
        collection.save()
        return follow_groups(collection, confirmed=confirmed)


def imported(person, *label_lists, **options):
    """Import an article for each list of labels, and return all the items."""
    records = [{"pmid": at, "title": f"Paper {at}", "labels": each} for at, each in enumerate(label_lists, 1)]
    job = person.imports(records, **options)
    assert job["state"] == "done", job["error"]
    return person.items()


def outcomes(person):
    return [(item["state"], item["labels"]) for item in person.items()]


def suggest(collection, name, score=0.9):
    label = collection.labels.get(name=name).pk
    said = {"as_of": 1, "quick_version": 1, "confidence": score, "scores": {label: score}, "labels": [label]}
    for item in collection.items.all():
        Suggestion.objects.create(item=item, revision=item.revision, **said)


def test_a_decision_has_one_label_of_a_required_group(collection, manager):
    require(collection)
    (item,) = imported(manager, None)

    def problem(**answer):
        return manager.post("decisions/", item=item["id"], **answer).json()["problems"]["labels"]

    assert (
        problem(labels=["RCT", "X:2"])
        == "Only one label of the group “Design” can apply: “Trial” or “Cohort”."
    )
    assert problem(labels=["Lung"]) == "The group “Design” needs one label: “Trial” or “Cohort”."
    manager.decide(item, "Lung", judged=["Lung"])
    manager.decide(item, "Trial", judged=["Trial"])
    assert "needs one label" in problem(labels=[], judged=["Trial"])
    replacing = manager.decide(item, "Cohort", judged=["Cohort"])
    assert outcomes(manager) == [("open", ["Cohort", "Lung"])]
    manager.post(f"decisions/{replacing['id']}/undo/")
    assert outcomes(manager) == [("open", ["Trial", "Lung"])]
    assert manager.post("decisions/", item=item["id"], action="out-of-scope").status_code == 201


def test_an_import_rejects_the_records_that_break_a_group(collection, manager):
    require(collection)
    given = [["X:1", "flu"], ["Trial", "Cohort"], ["Lung"], ["Study"]]
    job = manager.imports([{"title": f"Paper {at}", "labels": each} for at, each in enumerate(given)])
    two, none, ambiguous = (each["reason"] for each in job["result"]["rejections"])
    assert (
        two.startswith("Only one") and "needs one" in none and "synonym of “Trial” and “Cohort”" in ambiguous
    )
    assert outcomes(manager) == [("decided", ["Trial", "Influenza"])]


@pytest.mark.parametrize("added_later", [False, True])
def test_a_file_without_the_required_group_leaves_it_to_the_curators(collection, manager, added_later):
    collection.labels.filter(group="Design").update(added_later=added_later)
    require(collection)
    file = SimpleUploadedFile("old.csv", b"title,label\nA paper,Lung\n")
    preview = manager.client.post("/api/v1/collections/covid/imports/preview/", {"file": file}).json()
    job = manager.finish(manager.post("imports/", upload=preview["upload"]))
    assert preview["rejected"] == 0 and "required group “Design”" in preview["left_out"][0]
    assert job["result"]["left_out"] == preview["left_out"]
    assert outcomes(manager) == [("open", ["Lung"])]


def test_a_column_may_be_named_by_identifier_or_synonym(manager):
    file = SimpleUploadedFile("wide.csv", b"title,X:2,Flu,Lung\nA paper,1,1,0\nAnother,0,0,1\n")
    manager.finish(manager.client.post("/api/v1/collections/covid/imports/", {"file": file}))
    assert [labels for _, labels in outcomes(manager)] == [["Cohort", "Influenza"], ["Lung"]]


def test_a_batch_says_what_it_replaces_and_leaves_no_required_group_empty(collection, manager, client):
    imported(manager, ["Trial"], ["Trial", "Lung"], ["Cohort"])
    require(collection)
    assert manager.post("batches/", action="set", labels=["Lung"]).status_code == 400
    removal = manager.post("batches/", action="remove", labels=["Trial"]).json()
    assert (removal["count"], removal["left_out"]) == (0, {"unchanged": 1, "required_group": 2})
    batch = manager.post("batches/", action="add", labels=["Cohort"]).json()
    assert batch["replaces"] == {"Trial": 2}
    client.force_login(manager.user)
    assert "it replaces “Trial” on 2." in client.get(f"/collections/covid/batches/{batch['id']}/").text
    assert manager.post(f"batches/{batch['id']}/confirm/").json()["job"]["result"]["replaced"] == 2
    assert [labels for _, labels in outcomes(manager)] == [["Cohort"], ["Cohort", "Lung"], ["Cohort"]]
    manager.post(f"batches/{batch['id']}/undo/")
    assert [labels for _, labels in outcomes(manager)] == [["Trial"], ["Trial", "Lung"], ["Cohort"]]


def test_the_grid_says_what_a_tick_replaces(collection, manager, client):
    collection.labels.update(group="")
    (item,) = imported(manager, None, label="Trial")
    collection.labels.filter(name__in=["Trial", "Cohort"]).update(group="Design")
    suggest(collection, "Cohort")
    assert manager.post("grid/next/", label="X:2").json()["items"][0]["replaces"] == "Trial"
    made = manager.post("grid/accept/", label="Cohort", ticked=[item["id"]], key="k").json()
    assert outcomes(manager) == [("open", ["Cohort"])]
    client.force_login(manager.user)
    assert client.get("/collections/covid/grid/").context["accepted"][0]["label"] == "Cohort"
    assert manager.post("grid/undo/", label="Cohort", decisions=made["decisions"]).status_code == 200
    assert outcomes(manager) == [("open", ["Trial"])]


def test_a_new_rule_asks_before_it_sends_articles_to_a_reviewer(collection, manager, reviewer):
    lacking, _ = imported(manager, ["Lung"], ["Trial"])
    with pytest.raises(BreaksGroups, match="1 labelled article would break the group “Design”"):
        require(collection)
    assert require(collection, confirmed=True) == 1
    assert outcomes(manager) == [("disputed", []), ("decided", ["Trial"])]
    ruling = reviewer.decide(reviewer.next(item=lacking["id"]), "Lung", "Cohort")
    assert (ruling["how"], outcomes(manager)[0]) == ("adjudicated", ("decided", ["Cohort", "Lung"]))
    reviewer.post(f"decisions/{ruling['id']}/undo/")
    assert outcomes(manager)[0] == ("disputed", [])


def test_copies_with_different_labels_of_a_group_go_to_a_reviewer(manager):
    first, second = imported(manager, None, None)
    manager.decide(first, "Trial", judged=["Trial"])
    manager.decide(second, "Cohort", judged=["Cohort"])
    merge = manager.post("merges/", keep=first["id"], drop=second["id"]).json()
    assert merge["state"] == "disputed"
    manager.post(f"merges/{merge['merge']}/undo/")
    assert outcomes(manager) == [("open", ["Trial"]), ("open", ["Cohort"])]


def test_automation_passes_over_an_answer_that_breaks_a_group(manager):
    site = Site({"manager": manager}, "auto", ["Trial", "Cohort", "Lung"])
    site.collection.labels.exclude(name="Lung").update(group="Design")
    manager.on(site.collection).post("sampling/", audit_share=0)
    site.collection.refresh_from_db()
    require(site.collection)
    (item,) = imported(manager, None)
    lung, trial = (site.collection.labels.get(name=name) for name in ("Lung", "Trial"))
    site.automate(lung, [item["id"]])
    assert outcomes(manager) == [("open", [])]
    site.automate(trial, [item["id"]])
    assert outcomes(manager) == [("decided", ["Trial"])]


def test_a_filter_or_a_count_takes_in_narrower_labels_once(collection, manager, client):
    imported(manager, ["Influenza", "Pneumonia"], ["Infection"], ["Lung"], ["Trial"])

    def found(**filters):
        return [item["pmid"] for item in manager.items(**filters)]

    assert (found(label="Infection"), found(label="Lung"), found(label="Flu")) == (
        ["1", "2"],
        ["1", "3"],
        ["1"],
    )
    assert found(label="Infection", narrower="exclude") == ["2"]
    assert manager.get("export.jsonl", label="Lung").getvalue().count(b"\n") == 2
    assert outcomes(manager)[0] == ("decided", ["Pneumonia", "Influenza"])
    expected = {"Infection": 2, "Lung": 2, "Pneumonia": 1, "Influenza": 1, "Trial": 1, "Cohort": 0}
    shares = manager.get("dashboard/").json()["frequencies"]["labels"]
    assert {each["label"]: 4 * each["share"]["value"] for each in shares} == expected
    client.force_login(manager.user)
    rows = client.get("/collections/covid/").context["label_rows"]
    assert {row["label"].name: row["total"] for row in rows} == expected
    rows = client.get("/collections/covid/", {"within": "Lung"}).context["label_rows"]
    assert [row["label"].name for row in rows] == ["Lung", "Pneumonia", "Influenza"]


def test_a_suggestion_is_found_under_a_broader_label(collection, manager):
    imported(manager, None)
    suggest(collection, "Influenza", 0.8)
    assert len(manager.items(suggested="Lung", min_confidence=0.7)) == 1
    assert manager.items(suggested="Lung", min_confidence=0.9) == manager.items(suggested="Trial") == []
    assert manager.post("queues/search/next/?suggested=Lung").json()["id"] == Item.objects.get().pk
    assert manager.post("grid/next/", label="Lung").json()["items"] == []  # It decides that label alone.
