"""Every route, as every kind of visitor. A new route fails here until it is given a rule."""

import re
import uuid
from pathlib import Path

import pytest
from django.db import transaction
from django.urls import get_resolver

from curation.exchange.queries.services import save_query
from curation.jobs.models import Job
from curation.learning.models import ModelVersion
from curation.review.bulk.batches import propose
from tests.articles import unlabelled

VISITORS = ["anonymous", "outsider", "curator", "reviewer", "manager", "admin"]
PREFIXES = {"page": "collections/<slug:slug>/", "call": "api/v1/collections/<slug:slug>/"}
# Each line of a file in routes/ names the least visitor who is allowed, a method and a route.
RULES = [
    (method, route.format(**PREFIXES).lstrip("/"), least, file.stem)
    for file in sorted(Path(__file__).with_name("routes").glob("*.txt"))
    for least, method, route in map(str.split, file.read_text().splitlines())
]


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        yield from routes(pattern.url_patterns, route) if hasattr(pattern, "url_patterns") else [route]


def test_every_route_has_a_rule():
    tested_elsewhere = {"sign-out/", "welcome/<str:secret>/"}
    assert set(routes(get_resolver().url_patterns)) == {route for _, route, *_ in RULES} | tested_elsewhere


@pytest.mark.parametrize("visitor", VISITORS)
def test_who_may_do_what(visitor, request, client, collection, admin, copy):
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
    values = {"slug": "covid", "extension": "csv", "job_id": Job.objects.earliest("pk").pk}
    values["item_id"] = collection.items.first().pk
    job = admin.finish(admin.on(copy).post("documents/", text="It cures gout."))
    sentence = copy.items.get()
    in_copy = {
        "slug": "copy",
        "job_id": job["id"],
        "document_id": sentence.article_id,
        "item_id": sentence.pk,
    }
    first, second, _ = collection.articles.all()
    values |= {
        "username": request.getfixturevalue("peer").user.username,
        "person_id": admin.user.pk,
        "label_id": collection.labels.first().pk,
        "upload": uuid.uuid4(),
        "pair_id": collection.duplicates.create(first=first, second=second).pk,
        "query_id": save_query(collection, admin.user, query="masks", paused=True).pk,
    }
    if visitor != "anonymous":
        user = request.getfixturevalue(visitor).on(copy).user
        values["batch_id"] = propose(collection, user, {}, action="set", labels=[]).pk
        values["token_id"] = user.tokens.get().pk
        client.force_login(user)
    for method, route, least, area in RULES:
        ids = in_copy if area == "compliance" else values
        path = "/" + re.sub(r"<\w+:(\w+)>", lambda match, ids=ids: str(ids.get(match[1], 1)), route)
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
