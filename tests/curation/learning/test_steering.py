"""What is served, what goes live, and when training starts."""

import io
import zipfile
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from classifiers import blend
from classifiers.kinds import KINDS
from curation.jobs.models import Job
from curation.learning.models import Policy, Scoreboard
from curation.learning.training.scheduled import start_due_trainings
from curation.library.models import UNRANKED, Collection, Item
from curation.library.services import create_collection
from tests.articles import articles, true_label, unlabelled
from tests.promotions import sentences


@pytest.fixture(autouse=True)
def words_alone(settings, tmp_path):
    settings.EMBEDDER = str(tmp_path / "absent")


def ranked():
    return list(Item.objects.filter(rank__lt=UNRANKED).order_by("rank").select_related("article"))


@pytest.mark.slow
def test_strategies_order_the_queue(manager, catch_up):
    manager.imports(articles(60) + unlabelled(30, 100))
    assert manager.post("policy/", strategy="most-likely").status_code == 400
    manager.post("policy/", strategy="most-likely", label="diagnosis")
    catch_up()
    assert {true_label({"pmid": item.article.pmid}) for item in ranked()[:5]} == {"Diagnosis"}
    manager.post("policy/", strategy="newest")
    catch_up()
    assert ranked() == list(Item.objects.filter(state="open", audit=False).order_by("-pk"))


@pytest.mark.slow
def test_a_wrong_label_comes_up_for_a_second_look_once(manager, curator, catch_up, client):
    manager.imports(articles(120))
    item = next(item for item in manager.items() if not item["audit"] and item["labels"] == ["Treatment"])
    manager.imports([{"pmid": item["pmid"], "title": item["title"], "label": "Diagnosis"}])
    catch_up()
    client.force_login(curator.user)
    assert item["title"] in client.get("/collections/covid/second-look/").text
    served = curator.post("queues/second-look/next/").json()
    assert (served["id"], served["labels"], served["hint"]) == (item["id"], ["Diagnosis"], ["Treatment"])
    assert curator.decide(served, "Diagnosis")["how"] == "assisted"
    assert curator.post("queues/second-look/next/").status_code == 204
    catch_up()
    assert curator.post("queues/second-look/next/").status_code == 204


@pytest.mark.slow
def test_a_label_too_rare_to_learn_is_not_doubted(manager, curator, catch_up):
    manager.post("labels/", name="Anosmia")
    rows = articles(120)
    for row in rows[:3]:
        row["label"] += ";Anosmia"
    manager.imports(rows)
    catch_up()
    assert curator.post("queues/second-look/next/").status_code == 204


def test_likely_items_are_offered_for_a_label_added_later(manager, curator, catch_up):
    special = {
        "title": "Anosmia and loss of smell",
        "abstract": "Anosmia, or loss of smell.",
        "label": "Diagnosis",
    }
    manager.imports([*articles(60), *({**special, "pmid": pmid} for pmid in (901, 902))])
    manager.post("labels/", name="Anosmia", description="Loss of smell")
    catch_up()
    served = curator.post("queues/recheck/next/").json()
    assert (served["title"], served["hint"]) == (special["title"], ["Anosmia"])
    assert "Anosmia" not in served["judged"]


@pytest.mark.slow
def test_a_refit_that_collapses_stays_out_until_a_manager_asks(manager, catch_up):
    records = articles(150)
    manager.imports(records)
    catch_up()
    live = manager.get("").json()["quick_version"]
    names = [label["name"] for label in manager.get("").json()["labels"]]
    random = np.random.default_rng(0)
    manager.imports([record | {"label": str(random.choice(names))} for record in records])
    catch_up()
    assert manager.get("").json()["quick_version"] == live
    assert "far worse" in Scoreboard.objects.get().notice
    assert manager.finish(manager.post("trainings/", model="quick"))["result"]["version"] > live


@pytest.mark.parametrize("harmful", [False, True])
@pytest.mark.slow
def test_with_enough_audits_a_version_goes_live_only_if_it_is_no_worse(
    manager, copy, catch_up, monkeypatch, client, harmful
):
    # The gate does not care what kind of model it judges, and this one trains in no time.
    monkeypatch.setitem(KINDS, "naive-bayes", replace(KINDS["naive-bayes"], blendable=True))
    if harmful:
        monkeypatch.setattr(blend.Mixer, "mix", lambda self, quick, deep: deep[::-1])
    Collection.objects.update(audit_share=0.5)
    manager.on(copy).imports(
        [{"text": f"{word} {row['text']}", "label": row["label"]} for word in "ABCD" for row in sentences()]
    )
    catch_up()
    result = manager.finish(manager.post("trainings/", model="naive-bayes"))["result"]
    assert (result["comparison"]["source"], result["live"]) == ("imported", not harmful)
    client.force_login(manager.user)
    for path in ("", f"{result['version']}/"):
        page = client.get(f"/collections/copy/models/{path}").text
        assert ("may be worse" in page, "How often a label applied" in page) == (harmful, True)


def test_training_starts_after_enough_decisions_or_hours(manager, curator):
    manager.imports(unlabelled(10, 100))
    manager.post("policy/", after_decisions=32)
    manager.imports(articles(30))
    trainings = Job.objects.filter(kind="train")
    for expected in (0, 0, 1):
        start_due_trainings()
        assert trainings.count() == expected
        curator.decide(curator.next(), "Treatment")
    trainings.update(state="done")
    manager.post("policy/", every_hours=24)
    start_due_trainings()
    assert trainings.count() == 1
    Policy.objects.update(trained_at=F("trained_at") - timedelta(hours=25))
    start_due_trainings()
    assert trainings.count() == 2


def adopt(admin, content):
    path = f"/api/v1/collections/{admin.slug}/models/imports/"
    return admin.client.post(path, {"file": SimpleUploadedFile("model.zip", content)})


@pytest.mark.slow
def test_a_downloaded_version_starts_another_collection(admin, catch_up, client, instant_worker):
    swapped = {"Treatment": "Mechanism", "Diagnosis": "Transmission", "Prevention": "Case Report"}
    admin.imports([record | {"label": swapped[record["label"]]} for record in articles(90)])
    catch_up()
    number = admin.get("").json()["quick_version"]
    content = b"".join(admin.get(f"models/{number}/download/").streaming_content)
    client.force_login(admin.user)
    client.post(f"/collections/covid/models/{number}/", {"name": "Twin"})
    other = create_collection(slug="other", name="Other", labels=[("Mechanism", "")])
    assert adopt(admin.on(other), content).json()["live"]
    for collection in (other, Collection.objects.get(slug="twin")):
        admin.on(collection).imports(unlabelled(12, 500))
        catch_up()
        items = [item for item in admin.items() if not item["audit"]]
        assert [item["suggestion"]["labels"] for item in items] == [
            [swapped[true_label(item)]] for item in items
        ]
        (result,) = admin.post("predict/", records=[{"abstract": items[0]["abstract"]}]).json()["results"]
        assert result["labels"] == items[0]["suggestion"]["labels"]


@pytest.mark.parametrize("name", ["weights.pkl", "notes.txt", "../../model.json"])
def test_an_archive_that_is_no_model_is_refused_and_leaves_nothing(admin, settings, name):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as packed:
        packed.writestr(name, "{}")
    assert [adopt(admin, content).status_code for content in (file.getvalue(), b"PK broken")] == [400, 400]
    assert not list(settings.HOME.rglob("*.*"))
