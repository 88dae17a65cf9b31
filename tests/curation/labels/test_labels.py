"""Adding, editing and retiring labels, and what follows a rename."""

import io
import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from classifiers.kinds import KINDS
from classifiers.quick.model import QuickModel
from curation.exchange.pubmed.queries.services import save_query
from curation.learning.datasets import TrainingSet
from curation.learning.models import Scoreboard
from curation.learning.training import requested
from curation.library.labels.schemes import SCHEMES
from curation.library.models import Hue, Label
from curation.library.services import create_collection
from tests.articles import articles, true_label, unlabelled
from tests.curation.labelling import a_day_passes, adopt, change, download, label_id, merge, swap

SWAPPED = {"Treatment": "Diagnosis", "Diagnosis": "Treatment", "Prevention": "Prevention"}


@pytest.fixture(autouse=True)
def words_alone(settings, tmp_path):
    settings.EMBEDDER = str(tmp_path / "absent")


def test_the_built_in_schemes_are_described_and_the_partial_one_says_so():
    sizes = {name: len(scheme.labels) for name, scheme in SCHEMES.items()}
    assert sizes == {"litcovid": 7, "ohsumed": 23, "who-covid": 9, "compliance": 2, "screening": 2}
    assert all(all(scheme.labels.values()) for name, scheme in SCHEMES.items() if name != "screening")
    assert "partial" in SCHEMES["who-covid"].title


def test_new_labels_get_distinct_colours_and_keys_that_review_leaves_free():
    labels = create_collection(slug="a", name="A", labels=[(f"L{n}", "") for n in range(40)]).labels.all()
    assert {label.hue for label in labels[:12]} == set(Hue.values)
    keys = [label.key for label in labels if label.key]
    assert len(keys) == len(set(keys) - set("suex/?")) == 32


def test_the_style_sheet_has_the_whole_palette():
    sheet = (Path(__file__).parents[3] / "static/css/labels.css").read_text()
    found = re.findall(r"\.hue-(\w+) { --hue: (\d+); }", sheet)
    assert found == [(hue.name.lower(), str(hue.value)) for hue in Hue]


def test_a_key_that_is_taken_is_swapped(manager):
    assert change(manager, "Treatment", key="2", colour="teal").json()["colour"] == "teal"
    assert manager.post("labels/", name="New", key="3").json()["key"] == "3"
    keys = [label["key"] for label in manager.get("labels/").json()["results"]]
    assert keys == ["2", "1", "8", "4", "5", "6", "7", "3"]


@pytest.mark.parametrize(
    "body",
    [{"name": " diagnosis"}, {"name": "A;B"}, {"name": ""}, {"key": "x"}, {"key": "12"}, {"colour": "beige"}],
)
def test_a_bad_change_is_refused_whole(manager, body):
    before = manager.get("labels/").json()
    reply = change(manager, "Treatment", description="Changed", **body)
    assert (reply.status_code, list(reply.json()["problems"])) == (400, list(body))
    assert manager.get("labels/").json() == before


def test_a_compliance_collections_labels_can_only_be_described(manager, copy):
    manager.on(copy)
    assert change(manager, "compliant", name="compliant", description="Fine").status_code == 200
    for reply in (
        change(manager, "compliant", name="fine"),
        change(manager, "compliant", retired=True),
        manager.post(f"labels/{label_id(manager, 'compliant')}/merge/", into="non-compliant"),
    ):
        assert "cannot be renamed, merged or retired" in reply.json()["detail"]


def test_a_topics_collection_keeps_a_label_and_never_passes_for_compliance(manager):
    labels = [(name, "") for name in ("compliant", "non-compliant", "other")]
    manager.on(create_collection(slug="a", name="A", labels=labels))
    assert change(manager, "other", retired=True).status_code == 400
    replies = [change(manager, name, retired=True).status_code for name, _ in labels]
    assert replies == [200, 200, 400]


def test_a_former_name_finds_its_label_until_another_takes_it(manager, curator, collection):
    manager.imports(unlabelled(1))
    saved = save_query(collection, manager.user, query="drugs", label="treatment", paused=True)
    served = curator.next()
    change(manager, "Treatment", name="Therapy")
    assert curator.decide(served, "Treatment")["labels"] == ["Therapy"]
    manager.imports(articles(1, 3))
    a_day_passes()
    manager.post("labels/", name="Treatment")
    manager.imports(articles(1, 6))
    assert [item["labels"] for item in manager.items()] == [["Therapy"], ["Therapy"], ["Treatment"]]
    saved.refresh_from_db()
    assert saved.label == "Therapy"


def test_no_label_takes_a_name_that_an_open_page_knows_for_another(manager, curator):
    manager.imports(unlabelled(1))
    change(manager, "Mechanism", name="Biology")
    assert change(manager, "Transmission", name="Mechanism").status_code == 200  # Nobody has begun.
    served = curator.next()
    change(manager, "Treatment", name="Therapy")
    merge(manager, "Case Report", "Prevention")
    for name in ("treatment", "Case Report"):
        for reply in (change(manager, "Diagnosis", name=name), manager.post("labels/", name=name)):
            assert (reply.status_code, "still open" in reply.json()["detail"]) == (409, True)
    assert curator.decide(served, "Treatment", "Case Report")["labels"] == ["Therapy", "Prevention"]
    assert change(manager, "Prevention", name="Case Report").status_code == 200  # Its own to take.


def test_suggestions_evidence_and_figures_follow_a_swap_before_any_refit(
    manager, curator, catch_up, instant_worker
):
    manager.imports([*articles(90), *unlabelled(9, 100)])
    catch_up()
    item = next(
        item for item in manager.items(state="open") if item["suggestion"] and true_label(item) == "Treatment"
    )

    def seen():
        predicted = manager.post("predict/", records=[{"abstract": item["abstract"]}]).json()
        return [
            curator.next(item=item["id"])["suggestion"]["evidence"],
            predicted["results"][0]["scores"],
            predicted["results"][0]["evidence"],
            predicted["thresholds"],
            manager.get("models/").json()["results"][0]["metrics"]["imported"]["per_label"],
            Scoreboard.objects.get().metrics["imported"]["per_label"],
        ]

    before = seen()
    swap(manager, "Treatment", "Diagnosis")
    assert seen() == [{SWAPPED.get(name, name): value for name, value in each.items()} for each in before]


@pytest.mark.slow
def test_a_deep_model_follows_a_rename_and_leaves_a_merged_label_alone(admin, catch_up, instant_worker):
    admin.imports(articles(90))
    catch_up()
    # With no decisions here, only the adopted model can know these labels.
    content, other = (
        download(admin),
        create_collection(slug="other", name="Other", labels=[("Treatment", "")]),
    )
    change(admin.on(other), "Treatment", name="Therapy")
    assert adopt(admin, content).json()["live"]
    assert other.labels.count() == 7
    swap(admin, "Therapy", "Diagnosis")
    admin.imports(unlabelled(12, 500))
    catch_up()
    now = {"Treatment": "Diagnosis", "Diagnosis": "Therapy", "Prevention": "Prevention"}
    items = [item for item in admin.items() if not item["audit"]]
    assert [item["suggestion"]["labels"] for item in items] == [[now[true_label(item)]] for item in items]
    results = admin.post("predict/", records=[{"abstract": item["abstract"]} for item in items]).json()[
        "results"
    ]
    assert [result["labels"] for result in results] == [[now[true_label(item)]] for item in items]

    merge(admin, "Mechanism", "Prevention")
    catch_up()
    scores = {item["id"]: item["suggestion"]["scores"] for item in admin.items() if not item["audit"]}
    for item in items:
        assert (scores[item["id"]][now[true_label(item)]] > 0.5) == (true_label(item) != "Prevention")

    other.refresh_from_db()
    content = download(admin, other.deep_version)
    names = json.loads(zipfile.ZipFile(io.BytesIO(content)).read("model.json"))["labels"]
    assert names[:4] == ["Diagnosis", "Therapy", "Prevention (before a merge)", "Mechanism (before a merge)"]
    assert adopt(admin, content).json()["live"]
    assert other.labels.count() == 6


def test_a_training_under_way_survives_a_rename_and_a_merge(manager, collection, catch_up, monkeypatch):
    manager.imports(articles(90))
    catch_up()
    monkeypatch.setitem(KINDS, "quick", replace(KINDS["quick"], blendable=True))  # It trains in no time.

    def train_during_changes(kind, *arguments):
        change(manager, "Treatment", name="Therapy")
        merge(manager, "Prevention", "Diagnosis")
        return QuickModel.fit(*arguments)

    monkeypatch.setattr(requested.kinds, "train", train_during_changes)
    result = manager.finish(manager.post("trainings/", model="tfidf"))["result"]
    figures = result["metrics"]["imported"]["per_label"]
    assert (figures["Therapy"]["f1"], "Diagnosis" in figures, "problem" in result["comparison"]) == (
        1,
        False,
        False,
    )


def test_a_resumed_training_has_the_labels_that_it_began_with(manager, collection, tmp_path):
    manager.imports(articles(30))
    before = TrainingSet.pinned(collection, tmp_path / "pinned.json")
    change(manager, "Treatment", name="Therapy", description="")
    merge(manager, "Prevention", "Diagnosis")
    after = TrainingSet.pinned(collection, tmp_path / "pinned.json")
    assert (after.examples.labels, after.read_at) == (before.examples.labels, before.read_at)
    assert (after.examples.targets == before.examples.targets).all()


@pytest.mark.slow
def test_a_retired_label_stays_on_items_but_leaves_the_models(manager, curator, catch_up, instant_worker):
    manager.imports([*articles(60), *unlabelled(9, 100)])
    catch_up()
    assert change(manager, "Treatment", retired=True).json()["key"] == ""
    (result,) = manager.post("predict/", records=[{"abstract": "Antiviral drug therapy"}]).json()["results"]
    assert "Treatment" not in result["scores"]
    catch_up()
    assert len(manager.items(label="Treatment")) == 20
    assert not any(
        "Treatment" in item["suggestion"]["scores"]
        for item in manager.items(state="open")
        if not item["audit"]
    )
    assert "Treatment" not in Scoreboard.objects.get().metrics["imported"]["per_label"]

    item = next(
        item for item in manager.items(state="open") if not item["audit"] and true_label(item) == "Treatment"
    )
    curator.decide(curator.next(item=item["id"]))
    catch_up()
    assert curator.post("queues/recheck/next/").status_code == 204
    assert change(manager, "Treatment", retired=False).json()["key"] == "1"
    catch_up()
    assert curator.post("queues/recheck/next/").json()["id"] == item["id"]


@pytest.mark.parametrize(
    ("act", "state"),
    [
        (lambda manager: swap(manager, "Treatment", "Diagnosis"), "waiting"),
        (lambda manager: change(manager, "Treatment", retired=True), "paused"),
        (lambda manager: merge(manager, "Treatment", "Diagnosis"), "paused"),
    ],
)
@pytest.mark.slow
def test_only_a_rename_leaves_a_promise_standing(manager, catch_up, act, state):
    manager.imports([*articles(90), *unlabelled(30, 100)])
    catch_up()
    manager.post("automation/", promise=0.8)
    act(manager)
    catch_up()
    assert manager.get("automation/").json()["latest"]["state"] == state


def test_the_pages_edit_retire_and_bring_back(client, manager, curator):
    manager.imports(articles(6))
    client.force_login(manager.user)
    page = f"/collections/covid/labels/{label_id(manager, 'Treatment')}/"
    form = {"name": "Diagnosis", "description": "One\r\nTwo", "colour": "red", "key": "q"}
    assert "already a label called" in client.post(page, form).text
    listed = client.post(page, form | {"name": "<b>Therapy"}, follow=True).text
    assert ("&lt;b&gt;Therapy" in listed, "<b>" in listed, "formerly Treatment" in listed) == (
        True,
        False,
        True,
    )
    assert Label.objects.values_list("description", "hue", "key").first() == ("One\nTwo", Hue.RED, "q")
    assert "stays on the 2 articles" in client.get(f"{page}retire/").text
    assert "1 retired" in client.post(f"{page}retire/", follow=True).text
    assert "7 in use" in client.post(f"{page}bring-back/", follow=True).text
    client.force_login(curator.user)
    found = client.get("/collections/covid/labels/", {"q": "treatment two"}).text
    assert ("1 of 7" in found, "Edit" in found) == (True, False)
