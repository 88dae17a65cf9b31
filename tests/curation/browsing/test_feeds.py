"""Atom feeds, as feedparser reads them, and their keys."""

import feedparser
import pytest
from django.test import Client

from curation.accounts import services as accounts
from curation.backup.revocations import reapply, take_snapshot
from curation.browsing import atom, keys
from curation.browsing.models import FeedKey
from curation.library.services import remove_member, set_member
from curation.logs import redact

FEED = "/api/v1/collections/covid/feed.atom"
FEEDS = "/collections/covid/browse/feeds/"


def parsed(reply):
    assert (reply.status_code, reply["Content-Type"]) == (200, "application/atom+xml; charset=utf-8")
    feed = feedparser.parse(reply.content)
    assert feed.version == "atom10" and not feed.bozo, feed.get("bozo_exception")
    return feed


def titles(reply):
    return [entry.title for entry in parsed(reply).entries]


def fetch(secret, **query):
    return Client().get(FEED, {"key": secret, **query})


def test_the_newest_labelled_comes_first(client, visitor, manager, papers, monkeypatch):
    before = parsed(visitor.get("feed.atom", label="Prevention"))
    assert [entry.title for entry in before.entries] == ["Remdesivir trial", "Masks in schools"]
    assert [tag.term for tag in before.entries[0].tags] == ["Treatment", "Prevention"]
    manager.decide(papers[5], "Prevention")
    manager.decide(papers[1], "Prevention")
    after = parsed(client.get(FEED, {"label": "Prevention"}, headers={"Accept": "application/atom+xml"}))
    assert [entry.title[:8] for entry in after.entries] == ["Masks in", "Masks no", "Remdesiv"]
    assert (after.feed.id, after.entries[0].id) == (before.feed.id, before.entries[1].id)
    assert titles(visitor.get("feed.atom", q="remdesivir")) == ["Remdesivir trial"]
    assert visitor.get("feed.atom", label="Nothing").status_code == 400
    monkeypatch.setattr(atom, "MOST_ENTRIES", 1)
    assert titles(visitor.get("feed.atom")) == ["Masks in schools"]


@pytest.mark.parametrize("label", ["Prevention", "Mechanism"])
def test_an_unchanged_feed_is_not_sent_again(client, visitor, collection, papers, label):
    headers = {"If-None-Match": client.head(FEED, {"label": label})["ETag"]}
    assert client.get(FEED, {"label": label}, headers=headers).status_code == 304
    collection.articles.filter(pmid="1").update(retracted=True)
    reply = client.get(FEED, {"label": label}, headers=headers)
    assert (
        reply.status_code == 304 if label == "Mechanism" else "Retracted: Masks in schools" in titles(reply)
    )


def test_any_characters_leave_the_feed_well_formed(visitor, collection, papers):
    odd = "p < 0.05 \x0b\x1b\ufffe ]]> &amp; <script>alert(1)</script> 🦠"
    collection.articles.filter(pmid="3").update(title=odd, abstract=odd, journal=odd, authors=[odd], doi=odd)
    (entry,) = parsed(visitor.get("feed.atom", label="Diagnosis")).entries
    assert entry.title_detail.type == "text/plain" and entry.title.startswith("p < 0.05")
    assert "&lt;script&gt;alert(1)&lt;/script&gt; 🦠" in entry.summary


def test_a_key_opens_its_feed_and_nothing_else(client, visitor, review, papers):
    page = client.post(f"{FEEDS}?label=Diagnosis", follow=True)
    secret = page.context["secret"]
    assert f"{FEED}?key={secret}" in page.text and secret not in client.get(FEEDS).text
    reply = fetch(secret)
    assert titles(reply) == ["Swabs & <b>saliva</b>"] and secret not in reply.text
    assert secret not in str(FeedKey.objects.values().get()) + redact(f"GET {FEED}?key={secret}")
    assert fetch(secret, label="Treatment").status_code == 400
    visitor.on(review)
    for address in ("/api/v1/collections/review/feed.atom", "/api/v1/collections/covid/items/"):
        assert Client().get(address, {"key": secret}).status_code == 401
    assert Client(headers={"Authorization": f"Token {secret}"}).get(FEED).status_code == 401
    client.post(f"{FEEDS}{FeedKey.objects.get().pk}/revoke/")
    assert fetch(secret).status_code == 401


def test_a_key_follows_its_label_through_a_rename_and_a_merge(visitor, manager, collection, papers):
    secret = keys.issue_key(collection, visitor.user, {"label": "Diagnosis"})
    (entry,) = parsed(fetch(secret)).entries
    ids = {name: pk for pk, name in collection.label_names().items()}
    labels = "/api/v1/collections/covid/labels"
    assert manager.client.patch(f"{labels}/{ids['Diagnosis']}/", {"name": "Tests"}).status_code == 200
    assert parsed(fetch(secret)).feed.title == "COVID: Tests"
    manager.finish(manager.post(f"labels/{ids['Diagnosis']}/merge/", into="Treatment"))
    assert FeedKey.objects.get().filters == {"label": "Treatment"}
    merged = parsed(fetch(secret)).entries
    assert len(merged) == 3 and entry.id in [each.id for each in merged]
    assert len(titles(visitor.get("feed.atom", label="Diagnosis"))) == 3


def leave_and_return(collection, user):
    remove_member(collection, user.memberships.get().pk)
    set_member(collection, username=user.username, role="reader")


def deactivate_and_reactivate(collection, user):
    accounts.shut_out(user)
    accounts.reactivate(user)


def reset_password(collection, user):
    accounts.reset_password(user)


def restore_after_revoking(collection, user):
    key = FeedKey.objects.get()
    keys.revoke_key(collection, user, key.pk)
    snapshot = take_snapshot()
    key.save()
    reapply(snapshot)


@pytest.mark.parametrize(
    "end", [leave_and_return, deactivate_and_reactivate, reset_password, restore_after_revoking]
)
def test_a_key_ends_for_good_with_its_owners_access(visitor, collection, end):
    secret = keys.issue_key(collection, visitor.user, {})
    assert fetch(secret).status_code == 200
    end(collection, visitor.user)
    assert fetch(secret).status_code == 401


def test_a_key_ends_for_good_with_an_admins_rights(admin, collection):
    secret = keys.issue_key(collection, admin.user, {})
    for is_admin in (False, True):
        accounts.set_admin(admin.user, is_admin)
    assert fetch(secret).status_code == 401
