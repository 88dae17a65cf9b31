"""Every route, as every kind of visitor. A new route fails here until it is given a rule."""

import pytest
from django.db import transaction
from django.urls import get_resolver

from curation.learning.models import ModelVersion
from tests.articles import articles, unlabelled
from tests.curation.routing import RULES, addresses

VISITORS = ["anonymous", "outsider", "reader", "curator", "reviewer", "manager", "admin"]


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        yield from routes(pattern.url_patterns, route) if hasattr(pattern, "url_patterns") else [route]


def test_every_route_has_a_rule():
    tested_elsewhere = {"sign-out/", "welcome/<str:secret>/"}
    # Signing on needs a provider, so its routes have tests of their own.
    found = {route for route in routes(get_resolver().url_patterns) if not route.startswith("sign-on/")}
    assert found == {route for _, route, *_ in RULES} | tested_elsewhere


@pytest.mark.parametrize("visitor", VISITORS)
def test_who_may_do_what(visitor, request, client, collection, admin, peer, copy):
    admin.imports(articles(1) + unlabelled(2, 2))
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
    user = admin.user
    if visitor != "anonymous":
        user = request.getfixturevalue(visitor).user
        if member := user.memberships.first():
            copy.members.create(user=user, role=member.role)
        client.force_login(user)
    for method, least, _, path in addresses(collection, copy, admin, peer, user):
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
