"""Importing, merging articles, undoing both, and exporting."""

from hypothesis import strategies as st

from tests.curation.interleaving.machine import Machine, names, pick, pick_some, rolled_back, step
from tests.curation.interleaving.records import RECORDS
from tests.curation.interleaving.reference import Answer, Article, Merge, Write

FORMATS = ["csv", "xlsx", "jsonl", "ris", "bioc.xml", "bioc.json"]
SOME_RECORDS = st.lists(st.sampled_from(RECORDS), min_size=1, max_size=4, unique=True)


class ImportSteps(Machine):
    @step(at_most=6, records=SOME_RECORDS)
    def import_file(self, data, records):
        self._import({record: self.pick_labels(data, self.reference.offered) for record in records})

    @step(lambda self: self._overwritable())
    def import_wrong_abstracts(self, data):
        articles = pick_some(data, self._overwritable(), min_size=1)
        self.meet("an answered text is overwritten", any(article.people() for article in articles))
        given = {article.record: self.pick_labels(data, self.reference.offered, 1) for article in articles}
        self._import(given, wrong=True)

    def _overwritable(self):
        return [each for each in self.reference.articles if each.record.correctable and not each.merged]

    def _import(self, given, for_all=None, wrong=False, says=None, **options):
        """`given` has each record's labels. One with none is unlabelled.

        `says` has what each record holds in place of `labels`. Returns the write, and the records it took.
        """
        reference = self.reference
        given = self._without_contradictions(given)
        merged = {copy.record for merge in reference.merges for copy in (merge.kept, merge.dropped)}
        self.meet("a merged copy comes again", merged & given.keys())
        write = reference.begin("import")
        used = {label for labels in given.values() for label in labels}
        judged = [label for label in reference.offered if not label.late or label in used]
        rows = []
        for record, labels in given.items():
            article = reference.copies.setdefault(record, Article(record))
            abstract = article.abstract if record in merged else record.abstract(wrong)
            row = {"title": record.title, "abstract": abstract, "pmid": record.pmid, "doi": record.doi}
            rows.append(row | (says[record] if says else {"labels": names(labels)}))
            article.texts.append((write, abstract))
            article.note_text()
            if labels or for_all:
                verdicts = {for_all: True} if for_all else {label: label in labels for label in judged}
                whole = not for_all or reference.offered == [for_all]
                article.answers.append(Answer(write, "imported", verdicts, abstract, whole))
        job = self.site.run(
            "imports/", records=rows, **options, **({"label": for_all.name} if for_all else {})
        )
        assert job.result["rejected"] == 0, job.result
        write.id = job.pk
        return write, list(given)

    def _without_contradictions(self, given):
        """A file that gives one article, or one PMID, two sets of labels would have a record rejected."""
        pairs = [(merge.kept.record, merge.dropped.record) for merge in self.reference.merges]
        taken, kept = set(), {}
        for record, labels in given.items():
            copies = next((pair for pair in pairs if record in pair), [record])
            if taken.isdisjoint(keys := {copy.pmid or copy.title for copy in copies}):
                taken |= keys
                kept[record] = labels
        return kept

    @step(lambda self: self.reference.undoable("import"))
    def undo_import(self, data):
        reference = self.reference
        write = pick(data, reversed(reference.undoable("import")))
        self.site.run(f"/api/v1/jobs/{write.id}/undo/")
        abstracts = {article: article.abstract for article in reference.copies.values()}
        write.undone = True
        for article, before in abstracts.items():
            if not article.abstract and any(answer.write.person for answer in article.answers):
                self.meet("an answered article outlives its import")
                article.texts.append((Write("kept"), before))
            if not article.abstract:  # A list of known papers holds on to it, though it brought no text.
                article.texts += [
                    (answer.write, before) for answer in article.answers if answer.write.names_only
                ]
            self.meet("an import's undo restores text", article.abstract not in (None, before))
            for answer in article.own_answers(before):
                if answer.how == "bulk" and answer.time > write.time:  # Nobody read the text for it.
                    answer.abstract = article.abstract
            article.note_text()
        for merge in reference.merges:
            sources = [source for copy in (merge.kept, merge.dropped) for source, _ in copy.texts]
            if write in sources or merge.kept in reference.answered_in(write):
                reference.part(merge)
                if merge.kept.abstract and merge.dropped.abstract:
                    reference.join(merge)
                self.meet("an import's undo parts a merge", not merge.kept.merged)
        reference.copies = {record: copy for record, copy in reference.copies.items() if copy.abstract}

    def _unmerged(self):
        return [article for article in self.reference.articles if not article.merged]

    @step(lambda self: len(self._unmerged()) > 1)
    def merge_articles(self, data):
        answered_first = sorted(self._unmerged(), key=lambda article: not article.standing())
        kept, dropped = pick_some(data, answered_first[:4], min_size=2, max_size=2)
        reply = self.site.call("manager", "post", "merges/", keep=kept.id, drop=dropped.id)
        self.reference.join(Merge(kept, dropped, reply["merge"]))
        dropped.answers = [answer for answer in dropped.answers if answer.how != "automatic"]
        self.meet("merged copies conflict", kept.merged.is_in_conflict())

    @step(lambda self: self.reference.merges)
    def undo_merge(self, data):
        merge = pick(data, self.reference.merges)
        self.site.call("manager", "post", f"merges/{merge.id}/undo/")
        self.meet("a merge with answers is undone", merge.dropped.own_answers())
        self.reference.part(merge)

    @step(lambda self: self.reference.articles, at_most=2, extension=st.sampled_from(FORMATS))
    def export_and_import_afresh(self, data, extension):
        content, rows = self.site.download("ana", f"export.{extension}"), self.site.rows()
        with rolled_back():
            offered = names(self.reference.offered)
            fresh = self.new_site("fresh", offered, self.site.people)
            fresh.upload(content)
            assert _summary(fresh.rows(), offered) == _summary(rows, offered)
        self.meet("a retired label is exported", any(row["retired_labels"] for row in rows))
        self.meet("a dispute is exported", any(row["state"] == "disputed" for row in rows))


def _summary(rows, offered):
    """Of one that awaits an answer, or that only had retired labels ruled out, an export tells nothing."""
    summary = {}
    for row in rows:
        judged = set(offered).difference(row["unjudged_labels"]) if row["decided_by"] else set()
        is_told = judged or row["labels"] or row["state"] in ("disputed", "out-of-scope")
        labels = (set(row["labels"]), set(row["retired_labels"]))
        summary[row["title"]] = (
            row["state"] if is_told else "open",
            *labels,
            judged,
            row["abstract"],
            row.get("reason"),
            row.get("evidence"),
            row["note"] if is_told and "evidence" in row else "",
        )
    return summary
