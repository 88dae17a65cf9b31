"""What only a screening collection has: reasons, known papers, others' decisions, stopping and reports."""

import csv
import io
import re
from collections import Counter

from hypothesis import strategies as st
from hypothesis.stateful import invariant

from tests.curation.interleaving.bulk_steps import BulkSteps
from tests.curation.interleaving.import_steps import SOME_RECORDS, ImportSteps
from tests.curation.interleaving.machine import pick, pick_some, step
from tests.curation.interleaving.reference import WEAKEST_FIRST, Answer

UNDECIDED = {
    "open": "not screened",
    "awaiting": "awaiting a second screener",
    "disputed": "awaiting a reviewer",
}
SCORE = re.compile(rb'"(?:suggest\w*|scores?|confidence|rank)": ?(?!null|\[\]|\{\})[^ ]')


def decision_of(article):
    outcome = article.outcome()
    if outcome.state in UNDECIDED:
        return UNDECIDED[outcome.state]
    (label,) = outcome.labels
    return label.name


class ScreeningSteps(ImportSteps):
    stopped = False
    undo_batch = BulkSteps.undo_batch

    def first_labels(self):
        return ["include", "exclude"]

    def pick_labels(self, data, choices, most=1):
        return pick_some(data, choices, max_size=1)

    def pick_answer(self, data, choices, action):
        """There is no "out of scope" here, so that stands for an exclusion."""
        if action == "unsure":
            return action, [], ""
        include, exclude = self.reference.labels
        if action == "label" and data.draw(st.booleans()):
            return action, [include], ""
        return "label", [exclude], self._pick_reason(data)

    def _pick_reason(self, data):
        return pick(data, [*self.reasons, ""])

    def _unlike(self, label, action):
        if action == "unsure":
            return {"action": action}
        return (
            {"labels": ["exclude"], "reason": self.reasons[0]}
            if label.name == "include"
            else {"labels": ["include"]}
        )

    def _seen_in_this_kind(self, label):
        paths = ("screening/", "prisma/", "forwarding/", "export.ris")
        return {path: self.site.download("manager", path) for path in paths}

    def _verdicts(self, name):
        return {label: label.name == name for label in self.reference.labels}

    def _set_reasons(self, kept):
        self.reasons = [f"Reason{next(self.numbers)}x", *kept]
        self.site.call("manager", "post", "screening/criteria/", reasons=self.reasons)

    @step(at_most=2)
    def edit_reasons(self, data):
        """Earlier decisions keep their reasons, so the reference does not change."""
        self._set_reasons(pick_some(data, self.reasons, max_size=2))

    @step(records=SOME_RECORDS, wanted=st.sampled_from([True, True, False]))
    def import_from_another_program(self, data, records, wanted):
        says = {record: {"decision": pick(data, ["exclude", "include", "maybe", ""])} for record in records}
        for said in says.values():
            said["reason"] = self._pick_reason(data) if said["decision"] == "exclude" else ""
        write, taken = self._import({record: [] for record in records}, says=says, decisions=wanted)
        for record in taken if wanted else ():
            article, (decision, reason) = self.reference.copies[record], says[record].values()
            if decision == "maybe":
                article.answers.append(Answer(write, "imported", {}, article.abstract, action="unsure"))
            elif decision:
                verdicts = self._verdicts(decision)
                article.answers.append(
                    Answer(write, "imported", verdicts, article.abstract, True, reason=reason)
                )

    def _with_one_text(self):
        """A known paper is named without a text, so with two the reference cannot say which was meant."""
        return [
            each
            for each in self.reference.articles
            if {text for _, text in each.texts} == {each.record.abstract()}
        ]

    def _overwritable(self):
        known = [each for each in self.reference.articles if any(a.write.names_only for a in each.answers)]
        return [each for each in super()._overwritable() if each not in known]

    @step(lambda self: self._with_one_text(), at_most=3)
    def add_known_papers(self, data):
        articles = pick_some(data, self._with_one_text(), min_size=1, max_size=2)
        lines = [article.record.title.upper() for article in articles]
        job = self.site.run("known-papers/", papers=[*lines, "A paper that nobody wrote"])
        assert [each["position"] for each in job.result["rejections"]] == [f"line {len(lines) + 1}"]
        write = self.reference.begin("import", id=job.pk, names_only=True)
        for article in articles:
            article.answers.append(
                Answer(write, "imported", self._verdicts("include"), article.abstract, True)
            )

    @step(lambda self: self.reference.curators == 1 and self.reference.in_state("open"), at_most=1)
    def exclude_the_rest(self, data):
        articles, reason = self.reference.in_state("open"), self._pick_reason(data)
        body = {"action": "set", "labels": ["exclude"], "reason": reason}
        batch = self.site.call("reviewer", "post", "batches/?state=open", **body)
        assert batch["count"] == len(articles)
        self.site.call("reviewer", "post", f"batches/{batch['id']}/confirm/")
        write = self.reference.begin("batch", id=batch["id"], person="reviewer")
        for article in articles:
            self.reference.record_answer(
                article, write, "bulk", self._verdicts("exclude"), whole=True, reason=reason
            )

    @step(at_most=3)
    def stop_or_resume(self, data):
        if self.stopped:
            self.site.call("manager", "post", "screening/resume/")
        else:
            self.site.call("manager", "post", "screening/stop/", anyway=True)
        self.stopped = not self.stopped

    @step(lambda self: self.reference.articles, at_most=3, person=st.sampled_from(["ana", "ben"]))
    def ask_for_the_next(self, data, person):
        """No score comes with a record or about it, and no unread record comes once screening has stopped."""
        self.site.update_order()
        unread = self.reference.in_state("open")
        reply = self.site.send(person, "post", "next/")
        served = reply.json()["id"] if reply.content else None
        if self.stopped:
            assert served not in [article.id for article in unread]
        elif any(not (article.skipped or article.merged) for article in unread):
            assert served
        paths = ["items/", "export.jsonl", *(f"items/{article.id}/" for article in unread[:1])]
        replies = [reply.content, *(self.site.download(person, path) for path in paths)]
        assert not SCORE.findall(b"".join(replies))

    @step(lambda self: self.reference.articles, at_most=2)
    def export_decisions(self, data):
        table = csv.DictReader(io.StringIO(self.site.download("ana", "export.csv").decode("utf-8-sig")))
        decisions = {article.record.title: decision_of(article) for article in self.reference.articles}
        assert {row["title"]: row["decision"] for row in table} == decisions
        entries = self.site.download("ana", "export.ris").decode().split("ER  -")
        for title, decision in decisions.items():
            (entry,) = [each for each in entries if title in each]
            assert ("exclude" in entry.lower()) == (decision == "exclude"), entry

    def check_row(self, row, article):
        """No record has both labels, an unread one is not excluded, and a reason is one that was given."""
        assert row["decision"] == decision_of(article), article
        assert row["labels"] == ([] if row["decision"] in UNDECIDED.values() else [row["decision"]]), article
        reasons = {""}
        if row["decision"] == "exclude":
            how = max((answer.how for answer in article.standing()), key=WEAKEST_FIRST.index)
            hows = (how, "person") if how == "adjudicated" else (how,)  # A ruling may just agree.
            reasons = {
                each.reason
                for each in article.standing()
                if each.how in hows and each.verdicts == self._verdicts("exclude")
            }
            self.meet("a reason has left the list", row["reason"] and row["reason"] not in self.reasons)
        assert (row["reason"] or "") in reasons, article

    @invariant()
    def the_counts_add_up(self):
        decisions = Counter(map(decision_of, self.reference.articles))
        everything = decisions.total()
        status = self.site.call("ben", "get", "screening/")
        assert (status["found"], status["unread"]) == (decisions["include"], decisions["not screened"])
        assert (status["read"] + status["unread"], status["stopped"]) == (everything, self.stopped)

        flow = self.site.call("ben", "get", "prisma/")
        boxes = ("included", "excluded", "not_screened", "awaiting_screener", "awaiting_reviewer")
        assert [flow[box] for box in boxes] == [
            decisions[name] for name in ("include", "exclude", *UNDECIDED.values())
        ]
        assert (flow["screened"], flow["unreadable"], flow["purged"]) == (status["read"], 0, 0)
        assert flow["identified"] == sum(source["records"] for source in flow["sources"])
        assert flow["identified"] == flow["duplicates"] + everything
        assert flow["excluded"] == sum(reason["records"] for reason in flow["reasons"])
        # Each copy came once at least, and no oftener than the imports that stand have named it.
        arrivals = [
            max(sum(not write.undone for write, _ in copy.texts), 1)
            for copy in self.reference.copies.values()
        ]
        assert len(arrivals) <= flow["identified"] <= sum(arrivals)
