"""A reader gets concluded labels, and nothing of how they were reached."""

import io
import json
import re
import zipfile
from itertools import product

import pytest
from django.test import Client

from curation.exchange.formats.writers.registry import WRITERS
from curation.jobs.models import Job
from curation.library.services import set_member
from tests.articles import articles, unlabelled
from tests.curation.conftest import Person
from tests.curation.documents import add, find, opened
from tests.curation.publications import publish
from tests.curation.routing import RULES
from tests.curation.suggesting import ordinary_items, suggest

MARKS = {"zqname", "zqnote", "zqsealed", "zqdraft", "zqsigner"}


def exported(person, **query):
    return [json.loads(line) for line in person.get("export.jsonl", **query).getvalue().splitlines()]


def sign_off(person, document, **body):
    opened(person, document)
    assert person.post(f"documents/{document}/clear/", flagged=True).status_code == 200
    reply = person.post(f"documents/{document}/sign-off/", **{"name": "R"} | body)
    assert reply.status_code == 201, reply.content


def test_a_reader_finds_only_decided_items_without_notes_or_suggestions(collection, manager, reader):
    items = ordinary_items(manager, collection, unlabelled(4))
    suggest(collection, "Treatment", dict.fromkeys(items, 0.9))
    decision = manager.decide(items["1"], "Diagnosis", note="Ask the authors.")
    manager.decide(items["2"], "Diagnosis", action="unsure")
    manager.decide(items["3"], action="out-of-scope")
    assert reader.get("items/").json()["count"] == 1
    for (item,) in (reader.items(), exported(reader), [reader.get(f"items/{items['1']['id']}/").json()]):
        assert (item["labels"], item["note"], item["suggestion"]) == (["Diagnosis"], "", None)
    assert [item["pmid"] for item in reader.items(q="1 OR 2 OR 3 OR 4", label="Diagnosis")] == ["1"]
    assert [reader.get(f"items/{items[pmid]['id']}/").status_code for pmid in "234"] == [404] * 3
    manager.post(f"decisions/{decision['id']}/undo/")
    assert reader.items() == exported(reader) == []


def test_no_filter_tells_a_reader_more(reader):
    closed = [
        *({"state": "open"}, {"suggested": "Treatment"}, {"min_confidence": 0}, {"max_confidence": 1}),
        *({"username": "nobody"}, {"job": 1}, {"note": "a"}, {"q": "masks OR (a NOT b[note])"}),
    ]
    for path, query in product(("items/", "export.csv"), closed):
        reply = reader.get(path, **query)
        assert (reply.status_code, reply.json()["problems"].keys()) == (400, query.keys())


def test_a_reader_sees_a_document_only_while_it_is_approved(copy, manager, reader, client):
    def shown():
        (texts,) = {tuple(row["text"] for row in rows) for rows in (reader.items(), exported(reader))}
        assert ("It is a rinse." in client.get("/collections/copy/approved/?q=rinse").text) == bool(texts)
        return texts

    for person in (manager, reader):
        person.on(copy)
    client.force_login(reader.user)
    manager.post("required-sign-offs/", disciplines=["medical", "legal"])
    document = add(manager, "It is a rinse.")
    sign_off(manager, document, discipline="medical")
    assert shown() == ()
    sign_off(Person("lawyer", admin=True).on(copy), document, discipline="legal")
    assert "It is a rinse." in shown()
    manager.decide(opened(manager, document)["sentences"][-1], "non-compliant", reason="misleading")
    assert shown() == ()
    sign_off(manager, document, discipline="medical")  # This one rejects it.
    assert shown() == ()


def test_an_approved_version_is_marked_once_a_later_one_is_approved(copy, manager, reader, client):
    def marked():
        cards = client.get("/collections/copy/approved/").text.split("<article")[1:]
        return ["A later version is approved" in card for card in cards]

    for person in (manager, reader):
        person.on(copy)
    client.force_login(reader.user)
    first = add(manager, "It is a rinse.")
    sign_off(manager, first)
    last = add(manager, "It is a mint rinse.", revises=add(manager, "It is a mild rinse.", revises=first))
    assert marked() == [False]
    sign_off(manager, last)
    assert marked() == [False, True]


def test_a_curator_made_a_reader_gives_back_what_they_hold(collection, manager, curator, peer):
    manager.imports(unlabelled(1))
    item = curator.next()
    assert peer.next() is None
    manager.post("members/", username="curator", role="reader")
    assert curator.post("decisions/", item=item["id"], labels=[]).status_code == 403
    assert peer.next()["id"] == item["id"]
    assert collection.curating_members().count() == 2


def test_a_reader_made_a_curator_has_seen_nothing_of_an_unfinished_item(manager, curator, reader):
    manager.post("sampling/", audit_share=1, overlap_share=1)
    manager.imports(unlabelled(1))
    item = curator.next()
    curator.decide(item, "Treatment")
    assert reader.items() == [] and reader.get(f"items/{item['id']}/").status_code == 404
    manager.post("members/", username="reader", role="curator")
    assert reader.decide(reader.next(), "Treatment")["how"] == "blind"


def test_a_reader_is_offered_only_pages_that_they_may_open(collection, copy, manager, reader, client):
    manager.imports(articles(3))
    reader.on(copy)
    client.force_login(reader.user)
    assert client.get("/collections/covid/").url == "/collections/covid/browse/"
    assert client.get("/collections/copy/").url == "/collections/copy/approved/"
    pages = ("/", "/collections/covid/browse/", "/collections/covid/team/", "/collections/copy/approved/")
    links = {
        link for page in pages for link in re.findall(r'<a [^>]*href="(/[^"?#]*)', client.get(page).text)
    }
    assert len(links) > 10
    assert [link for link in links if client.get(link, follow=True).status_code != 200] == []


def plant_marks(collection, review, copy, admin):
    """Put a marked word in each thing that is private, beside things that are not."""
    person = Person("zqname")
    for each, label in ((collection, "Treatment"), (review, "include")):
        set_member(each, username="zqname", role="manager")
        person.slug = each.slug
        items = ordinary_items(person, each, unlabelled(2))
        person.decide(items["1"], label, note="zqnote")
        each.items.update(curators=2)
        person.decide(items["2"], label, note="zqsealed")
        publish(each, admin, abstracts=True)
    person.on(copy)
    approved = add(person, "It is a rinse.")
    person.decide(find(opened(person, approved), "rinse"), "compliant", note="zqnote")
    sign_off(person, approved, name="zqsigner", comment="zqnote")
    draft = add(person, "It cures zqdraft.", title="Zqdraft")
    person.decide(find(opened(person, draft), "cures"), "non-compliant", reason="misleading")


def marks_fetched(client, collections):
    """Fetch every route for each item, document, job and format, and return the marks that were seen."""
    seen = set()
    for each, (method, route, *_) in product(collections, RULES):
        values = {
            "slug": [each.slug],
            "item_id": each.items.values_list("pk", flat=True),
            "document_id": each.articles.values_list("pk", flat=True),
            "job_id": Job.objects.filter(collection=each).values_list("pk", flat=True),
            "extension": WRITERS,
            "scope": ["abstracts"],
            "upload": ["00000000-0000-0000-0000-000000000000"],
        }
        if method != "GET" or route in ("healthz", "api/v1/schema/"):
            continue
        for chosen in product(*(values.get(name, [1]) for name in re.findall(r"<\w+:(\w+)>", route))):
            content = client.get("/" + re.sub(r"<[^>]+>", "{}", route).format(*chosen)).getvalue()
            if content.startswith(b"PK"):
                archive = zipfile.ZipFile(io.BytesIO(content))
                content = b"".join(map(archive.read, archive.namelist()))
            seen |= {(mark, route) for mark in MARKS if mark.encode() in content.lower()}
    return seen


@pytest.mark.slow
def test_nothing_private_reaches_a_reader_or_a_visitor(collection, review, copy, admin, reader, client):
    collections = (collection, review, copy)
    plant_marks(*collections, admin)
    for each in collections:
        reader.on(each)
    client.force_login(reader.user)
    assert marks_fetched(client, collections) == marks_fetched(Client(), collections) == set()
    author = Person("zqname")
    places = product(collections, ("decisions.jsonl", "documents/"))
    theirs = b"".join(author.on(each).get(path).getvalue() for each, path in places)
    theirs += author.on(copy).get(f"documents/{copy.articles.earliest('pk').pk}/report.csv").getvalue()
    assert {mark for mark in MARKS if mark.encode() in theirs.lower()} == MARKS
