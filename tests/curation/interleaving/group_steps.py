"""Putting the first two labels into a group, and under the third, while the other steps carry on."""

from tests.curation.interleaving.machine import Machine, names, pick, step
from tests.curation.interleaving.records import RECORDS


class GroupSteps(Machine):
    def pick_labels(self, data, choices, most=2):
        picked = super().pick_labels(data, choices, most)
        return [label for at, label in enumerate(picked) if set(label.siblings).isdisjoint(picked[:at])]

    def _start_with_a_group(self):
        first, second, third = self.reference.labels
        for label in (first, second):
            self._change(label, parents=[third.name])
        self._import({RECORDS[5]: [first, second]})
        self._set_group(True)
        self._refuse_both(self.reference.articles[0])

    def _change(self, label, **fields):
        self.site.call("manager", "patch", f"labels/{self.site.label_id(label)}/", **fields)

    def _set_group(self, is_on):
        first, second, _ = self.reference.labels
        breaking = [each for each in self.reference.articles if {first, second} <= {*each.outcome().labels}]
        self.meet("an article breaks a new group", is_on and breaking)
        for label, other in ((first, second), (second, first)):
            self._change(label, group="Design" if is_on else "", confirm=True)
            label.siblings = [other] if is_on else []

    @step(at_most=2)
    def make_or_dissolve_the_group(self, data):
        self._set_group(not self.reference.labels[0].siblings)

    @step(lambda self: self.reference.labels[0].siblings and self.reference.articles, at_most=1)
    def answer_with_two_of_the_group(self, data):
        self._refuse_both(pick(data, self.reference.articles))

    def _refuse_both(self, article):
        both = names(self.reference.labels[:2])
        reply = self.site.send("ana", "post", "decisions/", item=article.id, labels=both)
        assert "Only one label" in reply.json()["detail"]
        self.meet("two of a group are refused")

    @step(at_most=3)
    def search_for_the_parent(self, data):
        found = self.site.call("ana", "get", "items/", label=self.reference.labels[2].name)["results"]
        labelled = [article.id for article in self.reference.articles if article.outcome().labels]
        assert [item["id"] for item in found] == sorted(labelled)
