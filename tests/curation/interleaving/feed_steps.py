"""Following a label with a feed key."""

from functools import cache

import feedparser
from django.test import Client
from hypothesis.stateful import invariant

from curation.browsing.keys import issue_key, revoke_key
from tests.curation.interleaving.machine import Machine, pick, step


@cache
def _feed_reader():
    """One client for all, since a new one loads the middleware again."""
    return Client()


class FeedSteps(Machine):
    followed = None  # A label, and the key to its feed.

    @step(at_most=2)
    def follow_a_label(self, data):
        collection, user = self.site.collection, self.site.people["ben"].user
        if self.followed:
            revoke_key(collection, user, collection.feed_keys.get().pk)
            assert self._fetch().status_code == 401
        label = pick(data, self.reference.labels)
        self.followed = label, issue_key(collection, user, {"label": label.name})

    def _fetch(self):
        return _feed_reader().get(f"{self.site.path}feed.atom", {"key": self.followed[1]})

    @invariant()
    def the_feed_holds_the_concluded_articles_with_its_label(self):
        if self.followed:
            label = self.followed[0].successor
            decided = self.reference.in_state("decided")
            expected = [article.record.title for article in decided if label in article.outcome().labels]
            reply = self._fetch()
            assert reply.status_code == 200, reply.content
            assert sorted(entry.title for entry in feedparser.parse(reply.content).entries) == sorted(
                expected
            )
