"""A manager asks, an admin confirms, and then anyone may read, until it is withdrawn."""

import re

import pytest
from django.test import Client

from curation.backup import revocations
from curation.web import throttling
from tests.articles import unlabelled
from tests.curation.publications import publish

PAGE = "/collections/covid/publishing/"
RECORD = {"pmid": "9", "title": "Masks in schools", "abstract": "Quokkas wore them.", "label": "Prevention"}


@pytest.fixture
def addresses(collection, manager):
    """The three that publishing opens, for a collection with one decided article."""
    manager.imports([RECORD, *unlabelled(1)])
    item = collection.items.get(article__pmid="9")
    return [f"/public/covid/{path}" for path in ("", f"{item.pk}/", "feed.atom")]


def shown(addresses):
    """Say what a visitor finds, which is the same at each address."""
    replies = [Client().get(address) for address in addresses]
    if all(reply.status_code == 404 for reply in replies):
        return "nothing"
    assert all("Masks in schools" in reply.text and "no-store" in reply["Cache-Control"] for reply in replies)
    found = [Client().get(addresses[0], {"q": q}).text for q in ("quokkas", "quokkas[tiab]", "quokkas[ab]")]
    (has_abstract,) = {"Quokkas wore" in reply.text for reply in replies} | {
        "Masks in" in each for each in found
    }
    return "abstracts" if has_abstract else "titles"


def ask(manager, **scope):
    code = manager.get("publication/preview/", **scope).json()["preview"]
    return manager.post("publication/", preview=code, **scope).json()


def withdraw(manager, path=""):
    assert manager.client.delete(f"/api/v1/collections/covid/publication/{path}").status_code == 204


def test_only_what_was_both_asked_and_confirmed_is_public(addresses, manager, admin):
    assert admin.post("publication/confirm/").status_code == 409
    assert shown(addresses) == "nothing"
    assert ask(manager)["waiting"] and shown(addresses) == "nothing"
    assert admin.post("publication/confirm/", abstracts=True).status_code == 409
    assert admin.post("publication/confirm/").json()["url"] == "http://testserver/public/covid/"
    assert shown(addresses) == "titles"

    ask(manager, abstracts=True)
    (waiting,) = admin.client.get("/api/v1/publications/").json()["results"]
    assert (waiting["waiting"], waiting["asked_by"], shown(addresses)) == (True, "manager", "titles")
    assert admin.post("publication/confirm/").status_code == 409  # From a page that was already open.
    admin.post("publication/confirm/", abstracts=True)
    assert shown(addresses) == "abstracts"

    withdraw(manager, "abstracts/")
    assert shown(addresses) == "titles"
    withdraw(manager)
    assert ask(manager)["waiting"] and shown(addresses) == "nothing"


def test_asking_for_less_needs_no_confirmation(addresses, collection, manager, admin):
    publish(collection, admin, abstracts=True)
    assert not ask(manager)["waiting"] and shown(addresses) == "titles"


def test_the_page_says_that_asking_for_less_took_effect(collection, manager, admin, client):
    publish(collection, admin, abstracts=True)
    client.force_login(manager.user)
    form = {"action": "ask", "preview": client.get(f"{PAGE}titles/").context["preview"]}
    assert "It is public without abstracts." in client.post(PAGE, form, follow=True).text


def test_a_request_needs_its_own_preview(addresses, manager):
    preview = manager.get("publication/preview/").json()
    (article,) = preview["sample"]
    assert (preview["count"], article["abstract"], article["labels"]) == (1, "", {"imported": ["Prevention"]})
    for body in ({}, {"preview": "guess"}, {"preview": preview["preview"], "abstracts": True}):
        assert manager.post("publication/", **body).json()["problems"].keys() == {"preview"}
    assert not manager.get("publication/").json()["waiting"]


def test_the_pages_publish_what_they_preview(addresses, manager, admin, client):
    def main_part(page):
        return page.partition("<main")[2].replace(f"{PAGE}abstracts/", "/public/covid/")

    client.force_login(manager.user)
    preview = client.get(f"{PAGE}abstracts/").text
    form = {"preview": re.search(r'name="preview" value="(\w+)"', preview)[1], "abstracts": "on"}
    client.post(PAGE, form | {"action": "ask"})
    assert client.post(PAGE, form | {"action": "confirm"}).status_code == 403
    client.force_login(admin.user)
    assert f'href="{PAGE}"' in client.get("/").text
    client.post(PAGE, form | {"action": "confirm"})
    assert main_part(Client().get(addresses[0]).text) == main_part(preview)
    client.post(PAGE, {"action": "withdraw"})
    assert shown(addresses) == "nothing"


def test_documents_under_review_cannot_be_published(copy, admin):
    admin.on(copy)
    assert admin.get("publication/preview/").status_code == admin.post("publication/").status_code == 404


def test_a_restore_publishes_nothing(addresses, collection, admin):
    publish(collection, admin)  # As the backup has it.
    assert sum(revocations.reapply(revocations.Snapshot()).values()) == 1
    assert shown(addresses) == "nothing"
    assert admin.post("publication/confirm/").status_code == 409


def test_each_address_has_an_allowance(addresses, collection, admin, client, settings, monkeypatch):
    def visit(path, forwarded):
        return client.get(path, headers={"X-Forwarded-For": forwarded})

    publish(collection, admin)
    settings.SECRET_KEY = "Fixed, so that the two addresses never share a counter."
    settings.PUBLIC_URL = "https://litcurate.example.org"
    settings.PUBLIC_PAGES_PER_MINUTE = 2
    monkeypatch.setattr(throttling, "WINDOW_SECONDS", 10**10)  # So that none ends during the test.
    # Only the last address is the proxy's word.
    replies = [visit(path, f"10.0.0.{number}, 192.0.2.1") for number, path in enumerate(addresses)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert int(replies[2]["Retry-After"]) > 0
    assert visit(addresses[0], "192.0.2.2").status_code == 200
