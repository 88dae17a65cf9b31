"""Every route, as every kind of visitor. A new route fails here until it is given a rule."""

import re

import pytest
from django.db import transaction
from django.urls import get_resolver

from curation.jobs.models import Job
from curation.learning.models import ModelVersion
from tests.articles import unlabelled

VISITORS = ["anonymous", "outsider", "curator", "reviewer", "manager", "admin"]
PAGE, CALL = "collections/<slug:slug>/", "api/v1/collections/<slug:slug>/"
LEAST_ALLOWED = {
    "anonymous": "GET sign-in/  GET healthz  GET api/v1/schema/  GET api/v1/docs/",
    "outsider": "GET /  GET tokens/  POST tokens/<int:token_id>/revoke/  GET api/v1/collections/",
    "curator": f"""GET {PAGE}  GET {PAGE}review/  GET {PAGE}items/  GET {PAGE}items/<int:item_id>/
        GET {PAGE}models/  GET {PAGE}models/<int:number>/  GET {PAGE}labels/  GET jobs/<int:job_id>/
        GET {CALL}  GET {CALL}jobs/  GET {CALL}export.<str:extension>  GET {CALL}models/  GET {CALL}progress/
        GET {CALL}items/  POST {CALL}next/  POST {CALL}decisions/  POST {CALL}skips/
        POST {CALL}decisions/<int:decision_id>/undo/
        GET api/v1/jobs/<int:job_id>/  GET api/v1/jobs/<int:job_id>/rejected.csv""",
    "manager": f"""GET {PAGE}imports/  POST {PAGE}imports/  POST {PAGE}models/  POST {PAGE}labels/
        POST {PAGE}models/<int:number>/live/  GET {PAGE}team/  POST {PAGE}team/<int:member_id>/remove/
        POST jobs/<int:job_id>/cancel/  POST api/v1/jobs/<int:job_id>/cancel/
        POST {CALL}labels/  POST {CALL}members/  POST {CALL}imports/  POST {CALL}trainings/""",
    "admin": "GET new/  POST demo/  POST people/  POST api/v1/collections/",
}
RULES = [
    (method, route.lstrip("/"), least)
    for least, text in LEAST_ALLOWED.items()
    for method, route in re.findall(r"(GET|POST) (\S+)", text)
]


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        yield from routes(pattern.url_patterns, route) if hasattr(pattern, "url_patterns") else [route]


def test_every_route_has_a_rule():
    tested_elsewhere = {"sign-out/", "welcome/<str:secret>/"}
    assert set(routes(get_resolver().url_patterns)) == {route for _, route, _ in RULES} | tested_elsewhere


@pytest.mark.parametrize("visitor", VISITORS)
def test_who_may_do_what(visitor, request, client, collection, admin):
    admin.imports(unlabelled(3))
    ModelVersion.objects.create(
        collection=collection,
        number=1,
        kind="lwan",
        label_ids=[],
        examples=0,
        metrics={},
        details={},
        seconds=1,
    )
    values = {"slug": "covid", "extension": "csv", "job_id": Job.objects.get().pk}
    values["item_id"] = collection.items.first().pk
    if visitor != "anonymous":
        client.force_login(request.getfixturevalue(visitor).user)
    for method, route, least in RULES:
        path = "/" + re.sub(r"<\w+:(\w+)>", lambda match: str(values.get(match[1], 1)), route)
        with transaction.atomic():
            reply = client.generic(method, path)
            transaction.set_rollback(True)
        to_sign_in = reply.status_code == 302 and reply.url.startswith("/sign-in/")
        empty_fragment = "HX-Trigger" in reply and not reply.content
        refused = to_sign_in or empty_fragment or reply.status_code in (401, 403, 404)
        assert refused == (VISITORS.index(visitor) < VISITORS.index(least)), (method, path, reply.status_code)


def test_only_an_admin_names_an_encoder(manager):
    assert manager.post("trainings/", model="lwan", encoder="/some/folder").status_code == 403


def test_an_item_of_another_collection_cannot_be_reached(admin, curator):
    body = {"slug": "secret", "name": "Secret", "scheme": "litcovid"}
    admin.client.post("/api/v1/collections/", body, format="json")
    admin.finish(
        admin.client.post("/api/v1/collections/secret/imports/", {"records": unlabelled(1)}, format="json")
    )
    item = admin.client.get("/api/v1/collections/secret/items/").json()["results"][0]
    assert curator.post("next/", item=item["id"]).status_code == 400
    assert curator.post("decisions/", item=item["id"], labels=[]).status_code == 400
    assert curator.items(q="1") == []


def test_other_host_names_are_refused(client):
    assert client.get("/sign-in/", headers={"Host": "rebound.invalid"}).status_code == 400
