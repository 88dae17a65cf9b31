"""A REST request with a field that its call does not take is refused, and the field is named."""

import json

from django.db import transaction

from curation.learning.models import ModelVersion
from tests.articles import unlabelled
from tests.curation.routing import addresses


def test_every_call_refuses_an_unknown_field_or_parameter(collection, copy, admin, peer):
    admin.imports(unlabelled(3))
    ModelVersion.objects.create(
        collection=collection, number=1, label_ids=[], examples=0, metrics={}, details={}, seconds=1
    )
    for method, least, route, path in addresses(collection, copy, admin, peer, admin.user):
        if not route.startswith("api/") or route in ("api/v1/schema/", "api/v1/docs/"):
            continue
        with transaction.atomic():
            replies = [admin.client.generic(method, f"{path}?zzz=1")]
            if method != "GET":
                replies.append(admin.client.generic(method, path, '{"zzz": 1}', "application/json"))
            transaction.set_rollback(True)
        for reply in replies:
            assert (reply.status_code, list(reply.json()["problems"])) == (400, ["zzz"]), (
                method,
                route,
                least,
            )


def test_a_nested_field_is_named_by_its_path(admin):
    body = {"slug": "new", "name": "New", "labels": [{"name": "A"}, {"name": "B", "descripton": "x"}]}
    reply = admin.client.post("/api/v1/collections/", body, format="json")
    assert reply.json()["problems"] == {
        "labels.1.descripton": "This field is unknown. Did you mean “description”?"
    }
    reply = admin.post("predict/", records=[{"title": "Masks", "pmid": "1", "abstrcat": "They work."}])
    assert list(reply.json()["problems"]) == ["records.0.abstrcat"]


def test_a_repeated_parameter_is_refused_unless_it_takes_several_values(admin):
    reply = admin.get("items/", label=["Treatment", "Prevention"])
    assert (reply.status_code, list(reply.json()["problems"])) == (400, ["label"])
    assert admin.get("items/", label=["Treatment", "Treatment"]).status_code == 200
    assert admin.get("feed.atom", label=["Treatment", "Prevention"]).status_code == 200
    assert admin.get("agreement/", curator=["ana", "ben"]).status_code == 200


def test_a_form_is_checked_too(manager):
    reply = manager.client.post("/api/v1/collections/covid/labels/", {"name": "A", "parent": "Prevention"})
    assert (reply.status_code, list(reply.json()["problems"])) == (400, ["parent"])


def test_a_reply_can_be_sent_back(admin):
    label = admin.get("labels/").json()["results"][0] | {"name": "Renamed"}
    reply = admin.client.patch(f"/api/v1/collections/covid/labels/{label['id']}/", label, format="json")
    assert reply.json()["name"] == "Renamed"
    for path in ("sampling/", "policy/"):
        assert admin.post(path, **admin.get(path).json()).status_code == 200
    again = admin.get("").json() | {"slug": "again"}
    assert admin.client.post("/api/v1/collections/", again, format="json").status_code == 201


def test_a_copy_of_a_collection_keeps_its_labels_colours_keys_and_retirements(admin):
    first, second, third, *_ = admin.get("labels/").json()["results"]
    changes = [
        (first, {"retired": True}),
        (second, {"key": third["key"], "colour": "red", "synonyms": ["x"]}),
    ]
    for label, change in changes:
        admin.client.patch(f"/api/v1/collections/covid/labels/{label['id']}/", change, format="json")
    original = admin.get("").json()
    copy = admin.client.post("/api/v1/collections/", original | {"slug": "again"}, format="json").json()
    assert copy["labels"][0]["retired"]
    assert [each | {"id": 0} for each in copy["labels"]] == [each | {"id": 0} for each in original["labels"]]

    for fields in ({"key": "q"}, {"retired": True}):
        body = {"slug": "new", "name": "New", "labels": [{"name": name} | fields for name in "AB"]}
        reply = admin.client.post("/api/v1/collections/", body, format="json")
        assert (reply.status_code, list(reply.json()["problems"])) == (400, ["labels"])


def test_a_field_of_the_reply_is_not_passed_over_where_that_would_mislead(admin):
    for stray in ({"job": 1}, {"username": "ana"}):  # These are filters too.
        reply = admin.post("batches/", action="add", labels=["Treatment"], **stray)
        assert (reply.status_code, list(reply.json()["problems"])) == (400, list(stray))
    body = {"slug": "new", "name": "New", "scheme": "litcovid", "evidence_required": True, "audit_share": 0}
    made = admin.client.post("/api/v1/collections/", body, format="json").json()
    assert (made["evidence_required"], made["audit_share"]) == (True, 0)


def test_a_row_of_an_export_can_be_sent_for_scoring(admin):
    admin.imports(unlabelled(1))
    row = json.loads(admin.get("export.jsonl").getvalue())
    reply = admin.post("predict/", records=[row | {"zzz": 1}])
    assert list(reply.json()["problems"]) == ["records.0.zzz"]
