"""With many labels, forms find a label by typing, and pages and replies list only the commonest."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.library.services import create_collection

NAMES = [f"Topic {number:03}" for number in range(150)]


@pytest.fixture
def collection():
    collection = create_collection(slug="covid", name="Many", labels=[(name, "") for name in NAMES])
    collection.audit_share = 0
    collection.save()
    return collection


@pytest.fixture
def pages(client, manager):
    manager.imports([{"title": "One", "labels": NAMES[-2:]}, {"title": "Two", "labels": NAMES[-1:]}])
    client.force_login(manager.user)
    return client


def test_no_page_lists_every_label(pages):
    for page in ("", "items/", "batches/new/", "grid/"):
        text = pages.get(f"/collections/covid/{page}").text
        assert "data-label-search" in text and NAMES[100] not in text, page
    assert "the 100 commonest of 150 labels" in pages.get("/collections/covid/statistics/").text


def test_a_reply_lists_as_many_labels_as_are_asked_for(pages, manager):
    frequencies = manager.get("dashboard/", labels=2).json()["frequencies"]
    assert [each["label"] for each in frequencies["labels"]] == [NAMES[-1], NAMES[-2]]
    assert frequencies["label_count"] == len(manager.get("agreement/").json()["blind"]["labels"]) == 150


def test_a_batch_takes_typed_labels(pages, collection):
    reply = pages.post(
        "/collections/covid/batches/new/", {"action": "set", "labels": "topic 001; Topic 002; "}
    )
    assert (reply.status_code, collection.batches.get().labels) == (302, NAMES[1:3])
    reply = pages.post("/collections/covid/batches/new/", {"action": "add", "label": "Topic"})
    assert "“Topic” is not a label" in reply.text


def test_a_preview_gives_a_column_to_a_typed_label(pages, manager):
    table = f"title,{','.join(NAMES[:60])},Topik 149\nThree,{'0,' * 59}1,1\n"
    file = SimpleUploadedFile("wide.csv", table.encode())
    preview = pages.post("/collections/covid/imports/", {"file": file}).url
    assert "10 more columns are named after a label" in pages.get(preview).text
    chosen = {"column-61": "", "offered-61": "", "label-61": NAMES[-1]}
    assert pages.post(preview, chosen).context["preview"]["records"][0]["labels"] == [NAMES[59], NAMES[-1]]
