import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.library.services import create_collection
from tests.articles import articles, unlabelled

AWKWARD = {"id": "x-1", "title": '=HYPERLINK("a"), é', "abstract": "-5% of cases.\nNext.", "keywords": "a;b"}


@pytest.fixture
def mixed(manager, curator, peer, catch_up):
    manager.imports(articles(2) + unlabelled(4, 3) + [AWKWARD])
    catch_up()
    curator.decide(curator.next(), "Treatment", "Mechanism")
    curator.decide(curator.next())
    peer.decide(peer.next(), "Diagnosis", judged=["Mechanism"])
    peer.next()


def exported(person, extension, slug="covid"):
    reply = person.client.get(f"/api/v1/collections/{slug}/export.{extension}", HTTP_ACCEPT="text/csv")
    return reply.getvalue()


def rows(person, slug="covid"):
    return [json.loads(line) for line in exported(person, "jsonl", slug).splitlines()]


def test_one_row_per_item_says_how_it_was_decided(mixed, curator):
    lines = rows(curator)
    table = list(csv.DictReader(io.StringIO(exported(curator, "csv").decode("utf-8-sig"))))
    assert [row["decided_by"] for row in table] == [row["decided_by"] or "" for row in lines]
    assert [row["labels"] for row in table] == [";".join(row["labels"]) for row in lines]
    assert sorted(row["decided_by"] for row in table) == [""] * 2 + ["assisted"] * 3 + ["imported"] * 2
    assert all(row["checked_by_person"] == (row["decided_by"] == "assisted") for row in lines)
    undecided = [row for row in lines if not row["decided_by"] and not row["audit"]]
    assert undecided and all(row["labels"] == [] and row["suggestion"]["scores"] for row in undecided)
    assert (table[-1]["title"][:2], table[-1]["abstract"][:2]) == ("'=", "'-")


@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_an_export_imports_as_the_same_records(mixed, admin, extension):
    create_collection(slug="copy", name="Copy", scheme="litcovid")
    content = exported(admin, extension)
    for slug in ("copy", "covid"):
        body = {"file": SimpleUploadedFile("export", content)}
        job = admin.finish(admin.client.post(f"/api/v1/collections/{slug}/imports/", body))
    assert job["result"]["unchanged"] == 7
    fields = (
        "local_id",
        "pmid",
        "title",
        "abstract",
        "keywords",
        "labels",
        "unjudged_labels",
        "state",
        "audit",
    )
    original, copy = (
        [[row[name] for name in fields] for row in rows(admin, slug)] for slug in ("covid", "copy")
    )
    assert [row[0] for row in original] == [None] * 6 + ["x-1"]
    assert copy == original
