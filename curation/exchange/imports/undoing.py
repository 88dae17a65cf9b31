"""The job that undoes an import. What people and other imports have said since stays."""

from collections import defaultdict
from itertools import batched
from typing import Annotated, Any, Literal, NamedTuple, TypedDict, get_args

from django.db.models import Exists, OuterRef, Q, QuerySet

from curation.exchange.duplicates.merging import repeat_merges, split_merges
from curation.exchange.imports.replaying import replay_labels
from curation.exchange.models import ImportEvent, Merge
from curation.jobs.models import Job
from curation.jobs.running import Run
from curation.library.bulk import upsert
from curation.library.conclusions import reporting_conclusions
from curation.library.documents import withdraw_version
from curation.library.identity.comparing import is_other_text
from curation.library.identity.matching import first_items
from curation.library.locking import note_change, writing
from curation.library.models import BY_A_PERSON, Alias, Article, Collection, How, Item
from curation.library.storing import FIELDS, TEXT, blank, overwrite, text_of
from curation.review.decisions.final_labels import (
    answers_not_undone,
    decisions_by_item,
    settle,
    standing_decisions,
)
from curation.review.decisions.imported import take_back
from curation.review.decisions.replaced_text import follow_text
from curation.review.models import Decision
from curation.review.pacing import giving_way
from curation.web.errors import Refused

BATCH = 100
FORECAST_BATCH = 2000

# Where the copies in one merged article fare differently, the later of these is counted.
Outcome = Literal["removed", "restored", "shared", "kept"]
OUTCOMES = get_args(Outcome)


def run_undo(run: Run) -> dict[Outcome, int]:
    """Undo an import. Each batch deletes its events as it commits, so a later attempt carries on."""
    imported = run.job.undoes
    assert imported
    result: dict[Outcome, int] = run.job.result or dict.fromkeys(OUTCOMES, 0)
    total = imported.import_events.count()
    done = 0
    while True:
        with giving_way(), writing(run.job.collection) as collection:
            # Newest first, so that a document's versions come off in order.
            ids = list(
                imported.import_events.order_by("-article_id").values_list("article", flat=True)[:BATCH]
            )
            if not ids:
                return result
            for outcome in undo_articles(collection, run.job, imported, list(dict.fromkeys(ids))):
                result[outcome] += 1
            note_change(collection, texts=True)
            run.record(result=result)
        done += len(ids)
        run.report(done / total, f"Undone {done:,} of {total:,} records")


class UndoForecastReply(TypedDict):
    removed: int
    restored: int
    shared: Annotated[int, "Another import brought the same."]
    kept: Annotated[int, "Someone has answered or revised them, so they stay."]
    reopened: Annotated[int, "Of `restored`, those decided on the import's other text."]
    merged: Annotated[int, "Merged with a duplicate, and in none of the other counts."]


def forecast(imported: Job) -> UndoForecastReply:
    """Count what undoing the import would do now. Merged articles' copies may each fare differently."""
    if imported.kind == "import-labels":
        raise Refused(f"GET labels/imports/{imported.pk}/undo/ says what undoing a vocabulary would do.")
    if imported.kind != "import":
        raise Refused("Only an import can be undone.")
    counts = UndoForecastReply(removed=0, restored=0, shared=0, kept=0, reopened=0, merged=0)
    article = OuterRef("article")
    touched = imported.import_events.filter(Q(is_new=True) | Q(verdict__isnull=False) | ~Q(before={}))
    merged = Q(article__in=Merge.objects.values("alias__article"))
    counts["merged"] = touched.filter(merged).values("article").distinct().count()
    touched = touched.exclude(merged)
    if not imported.collection.by_sentence:  # Most of a large import needs no closer look.
        others = ImportEvent.objects.filter(article=article).exclude(pk=OuterRef("pk"))
        plain = Q(~Exists(others), ~Exists(peoples_answers().filter(item__article=article)), is_new=True)
        counts["removed"] = touched.filter(plain).count()
        touched = touched.exclude(plain)
    ids = sorted(set(touched.values_list("article", flat=True)), reverse=True)
    for batch in batched(ids, FORECAST_BATCH, strict=False):
        steps = _UndoPlan(imported, list(batch)).steps
        for step in steps.values():
            counts[step.outcome] += 1
        counts["reopened"] += _count_reopened(imported, steps)
    return counts


class _UndoStep(NamedTuple):
    """What is to become of one article."""

    outcome: Outcome
    remove: bool = False
    unlabel: bool = False
    values: dict[str, Any] | None = None  # Of the fields to restore.


class _UndoPlan:
    """Works out the steps for some of an import's articles, and writes nothing."""

    def __init__(self, imported: Job, ids: list[int]) -> None:
        self.imported = imported
        self.own: dict[int, list[ImportEvent]] = defaultdict(list)
        self.others: dict[int, list[ImportEvent]] = defaultdict(list)
        for event in ImportEvent.objects.filter(article__in=ids).order_by("pk"):
            (self.own if event.job_id == imported.pk else self.others)[event.article_id].append(event)
        labels = answers_not_undone().filter(user=None, item__article__in=ids)
        self.labelled = set(labels.values_list("item__article", "job"))
        answers = peoples_answers().filter(item__article__in=ids)
        self.answered = set(answers.values_list("item__article", flat=True))
        if imported.collection.by_sentence:
            reviewed = Q(sign_offs__isnull=False) | Q(confirmations__isnull=False)
            self.answered.update(Article.objects.filter(reviewed, pk__in=ids).values_list("pk", flat=True))
        versions = Article.objects.filter(pk__in=ids).values_list("pk", "previous", "superseded")
        self.previous = {pk: previous for pk, previous, _ in versions}
        self.superseded = {pk for pk, _, superseded in versions if superseded}
        self.successors: dict[int, ImportEvent] = {}  # Other imports' events, changed to take over from ours.
        self.steps = {pk: step for pk in ids if (step := self._step(pk))}

    def _step(self, pk: int) -> _UndoStep | None:
        own = self.own[pk]
        others = self.others[pk]
        is_new = any(event.is_new for event in own)
        labelled = (pk, self.imported.pk) in self.labelled
        if not (is_new or labelled or any(event.before for event in own)):
            return None
        if pk in self.superseded:
            return _UndoStep("kept")
        if not is_new:
            values = self._earlier_values(pk)
            return _UndoStep("restored" if values or labelled else "shared", unlabel=labelled, values=values)
        if others:  # It now goes when the other import does.
            # One that only names the article has no text of its own to leave it with.
            heir = next((other for other in others if set(TEXT) & {*other.gave}), others[0])
            heir.is_new = True
            self.successors[heir.pk] = heir
        if pk in self.answered:
            return _UndoStep("kept", unlabel=labelled)
        if not others:
            self.superseded.discard(self.previous[pk])
            return _UndoStep("restored" if self.previous[pk] else "removed", remove=True)
        if self.imported.collection.by_sentence or not any(set(TEXT) & {*other.gave} for other in others):
            return _UndoStep("shared", unlabel=labelled)
        own[0].before = {field: blank(field) for field in FIELDS}
        return _UndoStep("shared", unlabel=labelled, values=self._earlier_values(pk))

    def _earlier_values(self, pk: int) -> dict[str, Any]:
        """Return the values to restore. One that a later import replaced or repeated is left for its undo."""
        values = {}
        for event in reversed(self.own[pk]):
            later = [other for other in self.others[pk] if other.pk > event.pk and other.copy_id is None]
            for field, value in event.before.items():
                if successor := next((other for other in later if field in other.gave), None):
                    successor.before[field] = value
                    self.successors[successor.pk] = successor
                else:
                    values[field] = value
        return values


def peoples_answers() -> QuerySet[Decision]:
    """Return people's answers, those taken back too: removing their article would take them off the log."""
    return Decision.objects.filter(user__isnull=False).exclude(
        action__in=(Decision.Action.SKIP, Decision.Action.UNDO)
    )


def _count_reopened(imported: Job, steps: dict[int, _UndoStep]) -> int:
    restored = {pk: step.values for pk, step in steps.items() if set(TEXT) & {*(step.values or ())}}
    since = standing_decisions().filter(how__in=BY_A_PERSON, created_at__gte=imported.created_at)
    decided = since.filter(item__article__in=restored).values("item__article")
    return sum(
        is_other_text(text_of(article), text_of(article, restored[article.pk]))
        for article in Article.objects.filter(pk__in=decided)
    )


def undo_articles(collection: Collection, job: Job, imported: Job, ids: list[int]) -> list[Outcome]:
    """Undo the import for these articles, and return the outcomes. Copies that stay merged share one."""
    merges = split_merges(ids)
    copies = [merge.alias.copy_id for merge in merges if merge.alias.copy_id]
    plan = _UndoPlan(imported, ids + copies)
    _carry_out(plan, collection, job)
    imported.import_events.filter(article__in=ids + copies).delete()
    repeat_merges(merges)
    merged = Alias.objects.filter(article__in=ids + copies, copy_id__in=copies)
    merged_into = dict(merged.values_list("copy_id", "article"))
    steps = sorted(plan.steps.items(), key=lambda step: OUTCOMES.index(step[1].outcome))
    return list({merged_into.get(pk, pk): step.outcome for pk, step in steps}.values())


def _carry_out(plan: _UndoPlan, collection: Collection, job: Job) -> None:
    upsert(list(plan.successors.values()))
    removed = [pk for pk, step in plan.steps.items() if step.remove]
    for pk in removed:
        if plan.previous[pk]:
            _withdraw_version(pk, plan.own[pk][0])
    with reporting_conclusions(article__in=removed):
        Article.objects.filter(pk__in=removed).only("pk").delete()
    items = first_items(collection, [pk for pk, step in plan.steps.items() if step.values or step.unlabel])
    changes = []
    for pk, item in items.items():
        if values := plan.steps[pk].values:
            if not values.keys().isdisjoint(TEXT):
                changes.append((item, text_of(item.article)))
                item.article.text_changed = any(
                    field in other.before and not other.is_new for other in plan.others[pk] for field in TEXT
                )
            overwrite(item, values)

    def is_later_label(decision: Decision) -> bool:
        """Tell whether it came since, in bulk or from a file, and so not from reading the import's text."""
        return decision.how in (How.BULK, How.IMPORTED) and decision.created_at >= plan.imported.created_at

    follow_text(changes, stays=is_later_label)
    _withdraw_labels(plan, [item for pk, item in items.items() if plan.steps[pk].unlabel], job)


def _withdraw_version(pk: int, event: ImportEvent) -> None:
    article = Article.objects.get(pk=pk)
    sentences = list(withdraw_version(article, event.before.get("pmid", article.pmid)).items.all())
    settle(sentences, decisions_by_item(sentences))  # Some may have been disputed.


def _withdraw_labels(plan: _UndoPlan, labelled: list[Item], job: Job) -> None:
    items = {item.pk: item for item in labelled}
    own = [row for row in answers_not_undone().filter(item__in=items) if row.job_id == plan.imported.pk]
    take_back(own, items, job)
    settle(labelled, decisions_by_item(labelled))
    replay_labels([(item, plan.others[item.article_id]) for item in labelled])
