"""Making a curator a reader for a moment, and publishing and withdrawing the collection."""

from django.test import Client

from tests.curation.conftest import Person
from tests.curation.interleaving.machine import Machine, names, step
from tests.curation.publications import publish


class ReaderSteps(Machine):
    @step(at_most=1)
    def read_and_publish(self, data):
        """A reader and a visitor get the decided articles alone, whatever has been merged or undone."""
        site = self.site
        decided = {each.id: names(each.outcome().labels) for each in self.reference.in_state("decided")}
        site.call("manager", "post", "members/", username="ana", role="reader")
        rows = site.lines("ana", "export.jsonl")
        assert {row["id"]: sorted(row["labels"]) for row in rows} == decided
        assert not any(row["note"] or row["suggestion"] for row in rows)
        site.call("manager", "post", "members/", username="ana", role="curator")

        def public():
            pages = {each.id: f"/public/mixed/{each.id}/" for each in self.reference.articles}
            return {pk for pk, page in pages.items() if Client().get(page).status_code == 200}

        publish(site.collection, Person("admin", admin=True))
        assert public() == decided.keys()
        site.call("manager", "delete", "publication/")
        assert not public()
