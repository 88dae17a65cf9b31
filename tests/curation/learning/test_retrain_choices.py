"""What Retrain offers on the machine that trains, and what it refuses before it starts."""

import threading
from dataclasses import asdict, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from classifiers.hardware.machine import Machine
from curation.cli import database
from curation.home import noted_embedder
from curation.jobs.models import Job
from curation.jobs.presence import Heartbeat
from curation.learning.models import ModelVersion
from curation.learning.training.outlook import timing
from tests.articles import articles

LAPTOP = Machine(gpu="", cores=2, bfloat16=False, encoders=["minilm"])
SERVER = replace(LAPTOP, gpu="NVIDIA H100")
PAGE = "/collections/covid/models/"


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    """A hub of our own, which has the models that are put into this list."""
    models = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if any(name in self.path for name in models) else 404)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield models
        server.shutdown()


def start_worker(machine):
    Heartbeat("gpu", machine=lambda: asdict(machine)).beat()


def choices(manager):
    return {choice["preset"]: choice for choice in manager.get("trainings/").json()["choices"]}


def test_the_choices_follow_the_workers_hardware(manager):
    manager.imports(articles(200))
    assert choices(manager) == {}
    start_worker(LAPTOP)
    fast, best = choices(manager).values()
    assert (fast["encoder"], fast["at_hand"], fast["default"]) == ("minilm", True, True)
    assert (best["encoder"], best["at_hand"], best["default"]) == ("bioformer", False, False)
    assert best["seconds"] > 2 * fast["seconds"]
    start_worker(SERVER)
    on_gpu = choices(manager)["best"]
    assert (on_gpu["encoder"], on_gpu["default"]) == ("pubmedbert", True)
    assert on_gpu["seconds"] < fast["seconds"]


def test_an_estimate_learns_from_the_last_training_on_the_same_machine(manager, collection):
    manager.imports(articles(200))
    start_worker(LAPTOP)
    before = choices(manager)["fast"]["seconds"]
    manager.post("trainings/")
    recipe = Job.objects.get(kind="train").params
    expected = timing(collection, recipe, LAPTOP, labelled=200, unlabelled=0)
    ModelVersion.objects.create(
        collection=collection,
        **{"number": 9, "kind": "lwan", "label_ids": [], "examples": 200, "metrics": {}},
        details={"timing": expected},
        seconds=3 * expected["expected_seconds"],
    )
    assert choices(manager)["fast"]["seconds"] == pytest.approx(3 * before, abs=2)
    start_worker(replace(LAPTOP, cores=4))
    assert choices(manager)["fast"]["seconds"] < before


def test_an_encoder_that_cannot_be_fetched_is_said_first_and_others_are_offered(manager, client):
    manager.imports(articles(40))
    start_worker(SERVER)
    refused = manager.post("trainings/")
    assert refused.status_code == 400 and "at hand: minilm" in refused.json()["detail"]
    assert manager.post("trainings/", encoder="specter").status_code == 403
    client.force_login(manager.user)
    page = client.post(PAGE, {"preset": "best"}).text
    assert "pubmedbert, cannot be downloaded" in page and "Train with minilm: about" in page
    assert not Job.objects.filter(kind="train").exists()
    assert client.post(PAGE, {"preset": "best", "encoder": "minilm"}).status_code == 302
    recipe = Job.objects.get(kind="train").params
    assert (recipe["preset"], recipe["encoder"]) == ("best", "minilm")


def test_an_encoder_that_the_hub_has_needs_no_choice(manager, hub):
    manager.imports(articles(40))
    start_worker(LAPTOP)
    hub.append("bioformer")
    assert manager.post("trainings/", preset="best").status_code == 202


def test_the_quick_model_ignores_the_pages_preset(manager, client):
    manager.imports(articles(40))
    client.force_login(manager.user)
    assert client.post(PAGE, {"preset": "best", "model": "quick"}).status_code == 302


@pytest.mark.parametrize(
    ("machine", "on_hub", "noted"), [(SERVER, ["mpnet"], "mpnet"), (SERVER, [], ""), (LAPTOP, ["mpnet"], "")]
)
def test_a_new_installation_gets_the_embedder_that_it_affords(
    machine, on_hub, noted, hub, settings, monkeypatch
):
    hub += on_hub
    settings.EMBEDDER = "minilm"
    monkeypatch.delenv("LITCURATE_EMBEDDER", raising=False)
    monkeypatch.setattr(Machine, "here", lambda: machine)
    database._choose_embedder()
    assert noted_embedder(settings.HOME) == noted
