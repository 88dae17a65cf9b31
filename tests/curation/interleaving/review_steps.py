"""Answering, skipping, adjudicating and undoing, under an overlap that changes."""

import json
import re
from collections import Counter

from hypothesis import strategies as st

from tests.curation.interleaving.machine import (
    ANSWERING,
    ONE_PERSONS,
    Machine,
    names,
    pick,
    rolled_back,
    step,
)

ACTIONS = ["label", "label", "label", "unsure", "out-of-scope"]
ANSWER_WORDS = re.compile(
    r"(?:Topic|Remark|Reason)\d+x|include|exclude|unsure|maybe|out.of.scope", re.IGNORECASE
)


class ReviewSteps(Machine):
    open_page = None  # Cleo's: its article, its text, and its labels with the names that they had.

    @step(
        lambda self: self.reference.articles,
        at_most=12,
        person=st.sampled_from(ANSWERING),
        action=st.sampled_from(ACTIONS),
    )
    def answer(self, data, person, action):
        self._answer(data, person, pick(data, self.reference.articles), action)

    @step(lambda self: self.reference.in_state("awaiting"), at_most=6, action=st.sampled_from(ACTIONS))
    def answer_second(self, data, action):
        article = pick(data, self.reference.in_state("awaiting"))
        self._answer(data, pick(data, sorted({*ANSWERING} - article.people())), article, action)

    @step(lambda self: self.reference.in_state("disputed"), action=st.sampled_from(["label", "out-of-scope"]))
    def adjudicate(self, data, action):
        assert self._answer(data, "reviewer", pick(data, self.reference.in_state("disputed")), action)

    def _answer(self, data, person, article, action):
        """Answers as the review page does. Returns whether that was a ruling."""
        reference = self.reference
        served = self.site.call(person, "post", "next/", item=article.id)
        is_ruling = served["adjudicating"]
        assert person == "reviewer" or not is_ruling
        action = "label" if is_ruling and action == "unsure" else action
        had = article.labels_shown_to(person)
        choices = [label for label in reference.labels if not label.retired or label in had]
        action, ticked, reason = self.pick_answer(data, choices, action)
        note = self.new_note()
        body = {"item": article.id, "action": action, "labels": names(ticked), "note": note}
        evidence = self.pick_evidence(article, ticked)
        body["evidence"] = {
            label.name: [{"text": text} for text in texts] for label, texts in evidence.items()
        }
        reply = self.site.call(person, "post", "decisions/", **body, judged=names(choices), reason=reason)
        how = "adjudicated" if is_ruling else "person"
        assert ONE_PERSONS.get(reply["how"], reply["how"]) == how
        verdicts = {label: label in ticked for label in choices} if action == "label" else {}
        write = reference.begin("answer", id=reply["id"], person=person)
        fields = (
            {"whole": True, "reason": reason} if action == "label" else {"action": action, "leaning": ticked}
        )
        reference.record_answer(article, write, how, verdicts, evidence=evidence, **fields)
        reference.log[reply["id"]] = (person, note)
        return is_ruling

    @step(
        lambda self: self.reference.in_state("open", "awaiting"), at_most=2, person=st.sampled_from(ANSWERING)
    )
    def skip(self, data, person):
        article = pick(data, self.reference.in_state("open", "awaiting"))
        self.site.call(person, "post", "next/", item=article.id)
        self.site.call(person, "post", "skips/", item=article.id)
        article.skipped = True

    @step(lambda self: not self.open_page and self.reference.in_state("open"))
    def leave_page_open(self, data):
        article = pick(data, self.reference.in_state("open"))
        self.site.call("cleo", "post", "next/", item=article.id)
        self.open_page = (article, article.abstract, {label: label.name for label in self.reference.offered})

    @step(lambda self: self.open_page)
    def save_open_page(self, data):
        """Whatever has happened since, it answers for the text and the labels that it shows."""
        reference = self.reference
        (article, abstract, shown), self.open_page = self.open_page, None
        in_use = [label for label in shown if not label.successor.retired]
        if article not in reference.articles or abstract != article.abstract or not in_use:
            return
        _, ticked, reason = self.pick_answer(data, list(shown), "label")
        note = self.new_note()
        body = {"labels": [shown[label] for label in ticked], "judged": list(shown.values()), "note": note}
        reply = self.site.call("cleo", "post", "decisions/", item=article.id, reason=reason, **body)
        applying = {label.successor for label in ticked}
        verdicts = {label.successor: label.successor in applying for label in shown}
        for label in applying:
            if label.retired and label not in article.labels_shown_to("cleo"):
                self.meet("an open page ticks a retired label")
                del verdicts[label]
        write = reference.begin("answer", id=reply["id"], person="cleo")
        reference.record_answer(article, write, "person", verdicts, whole=True, reason=reason)
        reference.log[reply["id"]] = ("cleo", note)
        self.meet("an open page has other labels", list(shown) != reference.offered)

    @step(lambda self: self.reference.undoable("answer"))
    def undo_answer(self, data):
        write = pick(data, self.reference.undoable("answer"))
        self.site.call(write.person, "post", f"decisions/{write.id}/undo/")
        write.undone = True
        (article,) = self.reference.answered_in(write)
        self.reference.stop_waiting(article)

    @step(at_most=3)
    def switch_overlap(self, data):
        self._set_overlap(self.reference.curators == 1)

    def _set_overlap(self, is_on):
        self.site.call("manager", "post", "sampling/", overlap_share=int(is_on))
        awaiting = self.reference.in_state("awaiting")
        self.reference.curators = 2 if is_on else 1
        for article in awaiting:
            self.reference.stop_waiting(article)

    @step(
        lambda self: self.reference.curators > 1 and self.reference.in_state("open"),
        at_most=1,
        other=st.sampled_from(["label", "unsure", "out-of-scope"]),
    )
    def compare_sealed_answers(self, data, other):
        """Whichever of two answers Ana gives, everyone and everything else must see the same."""
        audits_first = sorted(self.reference.in_state("open"), key=lambda article: not article.audit)
        article, label = pick(data, audits_first[:2]), pick(data, self.reference.offered)
        seen = []
        for answer in ({"labels": [label.name]}, self._unlike(label, other)):
            with rolled_back():
                self.site.call("ana", "post", "next/", item=article.id)
                self.site.call("ana", "post", "decisions/", item=article.id, note=self.new_note(), **answer)
                seen.append(self._seen_by_others(article, label) | self._seen_in_this_kind(label))
        for name in seen[0]:
            assert seen[0][name] == seen[1][name], name
        self.meet("a sealed audit is compared", article.audit)

    def _unlike(self, label, action):
        """An answer other than just this label."""
        return {"action": action, "labels": []}

    def _seen_in_this_kind(self, label):
        return {"automation": self.site.automate(label, confident=())["fresh"]}

    def _seen_by_others(self, article, label):
        """Replies in full. Pages and logs hold times, so there the words of an answer are counted."""
        site = self.site
        calls = ["progress/", "agreement/", "export.csv", f"items/{article.id}/"]
        seen = {path: site.download("manager", path) for path in calls}
        # Its fractions are times and rates.
        seen["dashboard"] = json.loads(site.download("manager", "dashboard/"), parse_float=lambda _: None)
        for search in ({"label": label.name}, {"username": "ana"}, {"decided_by": "blind"}):
            seen[repr(search)] = site.download("manager", "items/", **search)
        texts = {path: site.page("manager", path) for path in ("", "items/", f"items/{article.id}/")}
        texts["log"] = site.download("manager", "decisions.csv").decode()
        texts["unsure"] = site.download("manager", "decisions/", action="unsure").decode()
        texts["served"] = site.send("ben", "post", "next/", item=article.id).text
        return seen | {name: Counter(ANSWER_WORDS.findall(text)) for name, text in texts.items()}
