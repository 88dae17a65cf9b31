"""A new task needs its class, its registry entry and its scheme, and no branch in shared code."""

import pytest

from classifiers.kinds import load_model
from classifiers.tasks.binary import Binary
from classifiers.tasks.registry import TASKS
from curation.library.labels.schemes import SCHEMES, Scheme
from curation.library.services import create_collection
from tests.articles import articles, true_label, unlabelled


class Triage(Binary):
    name = "triage"
    fixed_labels = ("keep", "drop")
    positive = "keep"
    answer_rule = "Keep it or drop it."
    default_strategy = "random"


@pytest.fixture
def triage(monkeypatch):
    monkeypatch.setitem(TASKS, "triage", Triage())
    monkeypatch.setitem(SCHEMES, "triage", Scheme("Triage", {"keep": "", "drop": ""}))
    return create_collection(slug="triage", name="Triage", kind="triage")


def verdict(topic):
    return "keep" if topic == "Prevention" else "drop"


def test_a_binary_task_on_articles_goes_through_the_loop(admin, triage, catch_up):
    decided = [record | {"label": verdict(record["label"])} for record in articles(150)]
    admin.on(triage).imports(decided + unlabelled(30, 500))
    catch_up()
    suggested = [item for item in admin.items(state="open") if item["suggestion"]]
    right = [item["suggestion"]["labels"] == [verdict(true_label(item))] for item in suggested]
    assert sum(right) > 0.8 * len(suggested) > 10

    item = admin.next()
    refusal = admin.post("decisions/", item=item["id"], labels=["keep", "drop"])
    assert refusal.json()["detail"].endswith("Keep it or drop it.")
    assert admin.decide(item, "keep")["labels"] == ["keep"]
    assert admin.get("dashboard/").json()["quality"][0]["recall"] == 1
    triage.refresh_from_db()
    assert load_model(triage.model_folder(triage.quick_version)).task.name == "triage"
