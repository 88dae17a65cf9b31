"""Sending an outside source's scores, and removing the source."""

from hypothesis.stateful import invariant

from curation.learning.models import OutsideScore
from tests.curation.interleaving.machine import Machine, pick, step


class OutsideSteps(Machine):
    @step(lambda self: self.reference.articles, at_most=2)
    def send_scores(self, data):
        """They change no answer, and none is taken for an article whose answer stands."""
        label = pick(data, self.reference.offered)
        articles = self.reference.articles
        records = [{"item": article.id, "scores": {label.name: 0.9}} for article in articles]
        reply = self.site.call("manager", "post", "suggestions/", source="Ours", records=records)
        answered = [
            article for article in articles if any(each.how != "automatic" for each in article.standing())
        ]
        assert reply["stored"] + reply["late"] == len(articles) and reply["late"] >= len(answered)

    @step(lambda self: self.site.collection.outside_sources.exists(), at_most=1)
    def remove_source(self, data):
        self.site.call("manager", "delete", f"sources/{self.site.collection.outside_sources.get().pk}/")
        assert not OutsideScore.objects.exists()

    @invariant()
    def outside_scores_name_only_labels_that_exist(self):
        named = {
            int(label) for scores in OutsideScore.objects.values_list("scores", flat=True) for label in scores
        }
        assert named <= set(self.site.collection.labels.values_list("pk", flat=True))
