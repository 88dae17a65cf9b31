"""The sentences that people mark with their answers, the rule that requires them, and the search of notes."""

import random

from hypothesis.stateful import invariant

from curation.review.evidence.standing import marked_sentences
from tests.curation.interleaving.machine import Machine, pick, rolled_back, step
from tests.curation.interleaving.reference import WEAKEST_FIRST


class EvidenceSteps(Machine):
    def pick_evidence(self, article, ticked):
        dice = random.Random(len(self.reference.log))
        words = article.abstract.split()
        quotes = [article.record.title, *(" ".join(words[first : first + 5]) for first in (0, 10, 20))]
        return {label: dice.sample(quotes, dice.randint(0, 2)) for label in ticked}

    def check_row(self, row, article):
        """Each person's last word on a label stands, and nothing that was undone or is on other words."""
        assert row["evidence"].keys() <= set(row["labels"])
        for label in article.outcome().labels:
            marks = row["evidence"].get(label.name, [])
            assert all(row[mark["field"]][mark["start"] : mark["end"]] == mark["text"] for mark in marks)
            found = {mark["text"] for mark in marks}
            last = _quotes(_last_words(article, label), label, article)
            if any(each.merged_into for answer in article.standing() for each in answer.evidence):
                assert last <= found <= _quotes(article.standing(), label, article), article
                self.meet("evidence outlives its label", found)
            else:
                assert found == last, article
            self.meet("evidence stands", found)

    @invariant()
    def models_learn_only_exported_evidence(self):
        rows = [row for row in self.site.rows() if row["evidence"] and not row["audit"]]
        learnt = {pk: sum(map(len, spans.values())) for pk, spans in marked_sentences(self.site.collection)}
        assert learnt == {row["id"]: sum(map(len, row["evidence"].values())) for row in rows}

    @invariant()
    def search_finds_the_notes_that_are_not_sealed(self):
        found = self.site.call("manager", "get", "items/", q="Remark*[note]")["results"]
        noted = self.reference.undoable("answer")
        articles = {article for write in noted for article in self.reference.answered_in(write)}
        unsealed = articles.difference(self.reference.in_state("open", "awaiting"))
        assert sorted(item["title"] for item in found) == sorted(each.record.title for each in unsealed)

    @step(lambda self: self.reference.in_state("decided"), at_most=1)
    def require_evidence(self, data):
        """It changes nothing that stands, and takes a label only with a sentence."""
        article, label = pick(data, self.reference.in_state("decided")), pick(data, self.reference.offered)
        before = self.site.rows()
        with rolled_back():
            self.site.call("manager", "post", "evidence/", required=True)
            assert self.site.rows() == before
            answer = {"item": article.id, "labels": [label.name]}
            cleared = self.site.send("manager", "post", "decisions/", **answer, evidence={label.name: []})
            if not _quotes(article.standing(), label, article):
                assert cleared.status_code == 400
            title = [{"text": article.record.title}]
            self.site.call("manager", "post", "decisions/", **answer, evidence={label.name: title})


def _last_words(article, label):
    """Each person's strongest and newest answer on the label. Before a merge, each copy had its own."""
    heard = set()
    by_people = [answer for answer in article.standing() if answer.how in ("person", "adjudicated")]
    for answer in sorted(
        by_people, key=lambda each: (WEAKEST_FIRST.index(each.how), each.time), reverse=True
    ):
        is_before = article.merged and answer.time < article.merged.time
        copy = ("kept" if answer in article.answers else "dropped") if is_before else "both"
        speaks = label in answer.verdicts or label in [each.successor for each in answer.leaning]
        if speaks and heard.isdisjoint({(answer.write.person, copy), (answer.write.person, "both")}):
            heard.add((answer.write.person, copy))
            yield answer


def _quotes(answers, label, article):
    """Those that the answers give for the label, and that the article's text has."""
    given = (
        texts for answer in answers for each, texts in answer.evidence.items() if each.successor is label
    )
    return {text for texts in given for text in texts if text in f"{article.record.title} {article.abstract}"}
