"""Labelling many articles at once: imports, batches, the grid and automation, and undoing each."""

from hypothesis import strategies as st

from tests.curation.interleaving.import_steps import SOME_RECORDS, ImportSteps
from tests.curation.interleaving.machine import pick, pick_some, step


class BulkSteps(ImportSteps):
    @step(records=SOME_RECORDS)
    def import_known_positives(self, data, records):
        self._import({record: [] for record in records}, for_all=pick(data, self.reference.offered))

    @step(action=st.sampled_from(["add", "remove", "set"]))
    def label_in_bulk(self, data, action):
        reference = self.reference
        label = pick(data, reference.labels if action == "remove" else reference.offered)
        state = pick(data, ["", "open", "decided"])
        changes = {}
        for article in reference.in_state(state) if state else reference.articles:
            outcome = article.outcome()
            if action == "set":
                verdicts = {each: each is label for each in [*reference.offered, *outcome.labels]}
                is_so_already = outcome.state == "decided" and outcome.labels == [label]
            else:
                verdicts = {label: action == "add"}
                is_so_already = verdicts.items() <= outcome.verdicts.items()
            judged = None if action == "set" else label
            if not (is_so_already or reference.is_spared_in_bulk(article, judged, adding=action == "add")):
                changes[article] = verdicts
        search = f"?state={state}" if state else ""
        batch = self.site.call("reviewer", "post", f"batches/{search}", action=action, labels=[label.name])
        assert batch["count"] == len(changes)
        if changes:
            self.site.call("reviewer", "post", f"batches/{batch['id']}/confirm/")
            write = reference.begin("batch", id=batch["id"], person="reviewer")
            for article, verdicts in changes.items():
                reference.record_answer(article, write, "bulk", verdicts, whole=action == "set")

    @step(lambda self: self.reference.undoable("batch"))
    def undo_batch(self, data):
        write = pick(data, self.reference.undoable("batch"))
        self.site.call("manager", "post", f"batches/{write.id}/undo/")
        write.undone = True

    @step(lambda self: self.reference.curators == 1 and self.reference.in_state("open"))
    def accept_grid_page(self, data):
        reference = self.reference
        label = pick(data, reference.offered)
        self.site.suggest_everywhere(label)
        page = self.site.call("ana", "post", "grid/next/", label=label.name)
        due = [
            article
            for article in reference.in_state("open")
            if label not in article.outcome().verdicts and not reference.is_spared_in_bulk(article, label)
        ]
        shown = [article for article in due if article.id in [card["id"] for card in page["items"]]]
        assert len(shown) == page["count"] and all(article.skipped for article in due if article not in shown)
        if not shown:
            return
        chosen = pick_some(data, shown, min_size=1, max_size=3)
        ticks = {article: data.draw(st.booleans()) for article in chosen}
        body = {
            "ticked": [article.id for article in chosen if ticks[article]],
            "unticked": [article.id for article in chosen if not ticks[article]],
        }
        reply = self.site.call("ana", "post", "grid/accept/", label=label.name, key=self.new_note(), **body)
        write = reference.begin("grid", id=(label.name, reply["decisions"]), person="ana")
        for article, applies in ticks.items():
            reference.record_answer(article, write, "bulk", {label: applies})
        reference.log |= dict.fromkeys(reply["decisions"], ("ana", ""))

    @step(lambda self: self.reference.undoable("grid"))
    def undo_grid_page(self, data):
        write = pick(data, self.reference.undoable("grid"))
        name, decisions = write.id
        self.site.call("ana", "post", "grid/undo/", label=name, decisions=decisions)
        write.undone = True

    @step(at_most=3)
    def automate(self, data):
        """The model is sure of one article that nobody has touched, and of all that it must leave alone."""
        reference = self.reference
        label = pick(data, reference.offered)
        for write in reference.undoable("automation"):
            write.undone = write.outdated
        untouched = [
            each for each in reference.in_state("open") if not (each.audit or each.outcome().verdicts)
        ]
        free = [
            each for each in untouched if not (each.skipped or (each.merged and each.merged.dropped.skipped))
        ]
        chosen = [pick(data, free)] if free else []
        self.site.automate(
            label, [each.id for each in reference.articles if each in chosen or each not in untouched]
        )
        for article in chosen:
            verdicts = {each: each is label for each in reference.offered}
            reference.record_answer(article, reference.begin("automation"), "automatic", verdicts, whole=True)

    @step(lambda self: self.reference.undoable("automation"))
    def withdraw_automatic_labels(self, data):
        self.site.call("manager", "post", "automation/withdraw/")
        for write in self.reference.undoable("automation"):
            write.undone = True
