"""Which changes are reported, and in what words."""

import pytest
from django.db import transaction

from curation.jobs.models import Job
from curation.jobs.services import cancel, end
from curation.webhooks import outbox
from curation.webhooks.models import Delivery
from tests.articles import articles, unlabelled


@pytest.fixture
def heard(deliver):
    """Returns the type and the data of each message that a receiver has got since the last call."""

    def heard(receiver):
        deliver()
        messages = receiver.messages()
        receiver.requests.clear()
        return [(message["type"], message["data"]) for message in messages]

    return heard


def states(messages):
    return [(event, item["id"], item["state"]) for event, data in messages for item in data["items"]]


def test_an_item_is_reported_once_both_have_answered_and_again_after_an_undo(
    collection, manager, curator, peer, subscribe, heard
):
    manager.post("sampling/", overlap_share=1)
    manager.imports(unlabelled(1))
    receiver = subscribe("item.decided")
    item = curator.next()
    curator.decide(item, "Treatment", note="Private")
    assert not Delivery.objects.exists()
    second = peer.decide(peer.next(), "Treatment")
    said = {"id": item["id"], "pmid": "1", "doi": "", "local_id": ""}
    labelled = {"labels": ["Treatment"], "label_ids": [collection.labels.get(name="Treatment").pk]}
    decided = (
        said | labelled | {"state": "decided", "decided_by": manager.items()[0]["decided_by"], "reason": ""}
    )
    [(event, data)] = heard(receiver)
    assert (event, data) == ("item.decided", {"collection": "covid", "items": [decided]})

    peer.post(f"decisions/{second['id']}/undo/")
    reopened = {"collection": "covid", "items": [said | {"state": "awaiting"}]}
    assert heard(receiver) == [("item.reopened", reopened)]
    peer.decide(item, "Diagnosis")
    assert heard(receiver) == []  # A dispute concludes nothing.


def test_a_late_message_holds_no_answer_that_is_sealed_again_or_purged(admin, curator, subscribe, heard):
    admin.imports(unlabelled(3))
    receiver = subscribe("item.decided")
    undone, purged, kept = (curator.decide(curator.next(), "Treatment") for _ in range(3))
    curator.post(f"decisions/{undone['id']}/undo/")
    assert admin.post(f"items/{purged['item']}/purge/").status_code == 202
    (_, decided), (_, reopened) = heard(receiver)
    assert [item["id"] for item in decided["items"]] == [kept["item"]]
    assert {item["id"]: item["state"] for item in reopened["items"]} == {
        undone["item"]: "open",
        purged["item"]: "removed",
    }
    assert {"id": purged["item"], "state": "removed"} in reopened["items"]


@pytest.mark.slow
def test_an_import_and_its_undo_take_a_few_messages(admin, subscribe, heard, monkeypatch):
    monkeypatch.setattr(outbox, "MOST_ITEMS", 120)
    receiver = subscribe("item.decided")
    job = admin.imports(articles(250))
    ids = sorted(item["id"] for item in admin.items())
    messages = heard(receiver)
    assert len(messages) == 3 and sorted(states(messages)) == [("item.decided", pk, "decided") for pk in ids]
    admin.finish(admin.client.post(f"/api/v1/jobs/{job['id']}/undo/"))
    messages = heard(receiver)
    assert len(messages) == 3 and sorted(states(messages)) == [("item.reopened", pk, "removed") for pk in ids]


def test_an_item_is_reported_again_when_a_merge_or_an_import_gives_it_an_identifier(admin, subscribe, heard):
    labelled = {"labels": ["Treatment"]}
    admin.imports([{"title": "Zinc for colds", **labelled}, {"title": "A trial", "pmid": "7", **labelled}])
    kept, dropped = (item["id"] for item in admin.items())
    receiver = subscribe("item.decided")

    def identifiers():
        decided = (data for event, data in heard(receiver) if event == "item.decided")
        return [(item["id"], item["pmid"], item["doi"]) for data in decided for item in data["items"]]

    assert admin.post("merges/", keep=kept, drop=dropped).status_code == 200
    assert identifiers() == [(kept, "7", "")]
    admin.imports([{"title": "Zinc for colds", "pmid": "7", "doi": "10.1000/zinc"}])
    assert identifiers() == [(kept, "7", "10.1000/zinc")]


def test_a_change_that_is_rolled_back_is_not_reported(admin, curator, subscribe, heard):
    admin.imports(unlabelled(1))
    receiver = subscribe("item.decided")
    with transaction.atomic():
        curator.decide(curator.next(), "Treatment")
        assert Delivery.objects.exists()
        transaction.set_rollback(True)
    assert heard(receiver) == []


def test_only_the_jobs_that_people_know_are_reported(collection, copy, admin, subscribe, heard):
    receiver, of_items = subscribe("job.finished"), subscribe("item.decided")
    done = admin.imports(unlabelled(2))
    cancel(Job.objects.get(pk=admin.post("imports/", records=unlabelled(1, 3)).json()["id"]))
    for fields in (
        {"kind": "train", "queue": "gpu"},  # On a schedule.
        {"kind": "refit", "queue": "interactive"},
        {"kind": "predict", "queue": "instant", "created_by": admin.user},
    ):
        collection.jobs.create(**fields)
    copy.jobs.create(kind="import", queue="default", created_by=admin.user)
    end(Job.objects.filter(state="queued"), Job.State.FAILED, error="It quotes a text.")
    messages = heard(receiver)
    assert [(event, data["kind"], data["state"]) for event, data in messages] == [
        ("job.finished", "import", "done"),
        ("job.finished", "import", "cancelled"),
        ("job.finished", "train", "failed"),
    ]
    assert (messages[0][1]["id"], messages[0][1]["result"]["created"]) == (done["id"], 2)
    assert "quotes" not in str(messages) and heard(of_items) == []


def test_a_sign_off_is_reported_as_it_stands(copy, admin, subscribe, heard):
    admin.on(copy)
    receiver = subscribe("document.signed")
    document = admin.finish(admin.post("documents/", text="Ask your doctor."))["result"]["document"]
    [sentence] = admin.post(f"documents/{document}/open/").json()["sentences"]
    verdict = admin.decide(sentence, "compliant")
    for _ in range(2):  # The repeat is no new sign-off.
        admin.post(f"documents/{document}/sign-off/", name="A. Name", comment="Private")
    [(event, data)] = heard(receiver)
    signed = {"collection": "copy", "document": document, "version": 1, "superseded": False}
    signed |= {"sha256": copy.articles.get().upload.sha256, "outcome": "approved", "discipline": None}
    assert (event, data) == ("document.signed", signed | {"lapsed": False, "status": "approved"})

    admin.post(f"decisions/{verdict['id']}/undo/")
    again = f"{receiver.path}deliveries/{Delivery.objects.get().pk}/resend/"
    admin.post(again)
    assert heard(receiver) == [(event, signed | {"lapsed": True, "status": "lapsed"})]
    admin.post(f"documents/{document}/purge/")
    admin.post(again)
    assert heard(receiver) == [] and Delivery.objects.get().state == "outdated"
