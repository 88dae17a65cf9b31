"""Purging an article: its rows go at once, in one transaction, and `scrubbing` then cleans the files."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.http import Http404

from curation.accounts.models import User
from curation.exchange.models import ImportEvent, ImportKey, RejectedRecord
from curation.exchange.purge import upgrade_backups
from curation.exchange.purge.keys import remember_purged, traces
from curation.jobs.models import Job, Queue
from curation.jobs.services import end, enqueue
from curation.learning.registry.purging import drop_versions
from curation.learning.schedule import AUTOMATIC
from curation.library.access import visible_collections
from curation.library.conclusions import reporting_conclusions
from curation.library.documents import group_of_text
from curation.library.locking import note_change, writing
from curation.library.models import Article, Collection, Item, Upload
from curation.review.evidence.marks import marks_in
from curation.review.models import HAS_EVIDENCE, Decision
from curation.web.errors import Conflict

PURGED_TITLES = {"import": "Import (name purged)", "undo": "Undo an import (name purged)"}
NO_REASON = "The reason was purged."
KEPT_PARAMS = ("source", "source_name", "origin", "fills_gaps")  # For the flow diagram.
SEARCHED = ("q", "note")  # The filters that hold words.
LEARNING = (*AUTOMATIC, "train", "predict")


@dataclass(frozen=True)
class PurgeForecast:
    """What a purge would remove, and where copies would stay."""

    versions: int
    items: int
    decisions: int
    copies_in: list[Collection]  # Those that the user can see.
    backed_up_until: datetime | None


def find_article(
    collection: Collection, *, item_id: int | None = None, document_id: int | None = None
) -> Article:
    wanted = {"items": item_id} if document_id is None else {"pk": document_id}
    article = collection.articles.filter(**wanted).first()
    if article is None or not (document_id is None or collection.by_sentence):
        raise Http404("This collection has no such article or document.")
    return article


def forecast(article: Article, user: User) -> PurgeForecast:
    ids = _all_versions(article)
    others = Article.objects.filter(collection__in=visible_collections(user)).exclude(pk__in=ids)
    files = Upload.objects.filter(article__in=ids).values("sha256")
    same_text = others.filter(text_key__in=Article.objects.filter(pk__in=ids).values("text_key"))
    same_file = others.filter(pk__in=Upload.objects.filter(sha256__in=files).values("article"))
    places = {pk for copies in (same_text, same_file) for pk in copies.values_list("collection", flat=True)}
    return PurgeForecast(
        versions=len(ids),
        items=Item.objects.filter(article__in=ids).count(),
        decisions=Decision.objects.filter(item__article__in=ids).count(),
        copies_in=list(visible_collections(user).filter(pk__in=places)),
        backed_up_until=upgrade_backups.kept_until(),
    )


def purge(article: Article, user: User, *, deep_models: bool = False) -> Job:
    with writing(article.collection) as collection:
        if busy := collection.jobs.filter(kind__in=PURGED_TITLES, state__in=Job.ACTIVE).first():
            raise Conflict(f"Job {busy.pk} is importing, or undoing an import. Cancel it, or wait for it.")
        ids = _all_versions(article)
        if collection.task.has_criteria:
            _count_as_purged(collection, ids)
        _forget_import_history(collection, ids)
        _forget_searches(collection)
        _forget_quotes(collection, article)
        remember_purged(collection, ids)
        gone = traces(ids)  # With these, restoring an older backup purges them again.
        with reporting_conclusions(article__in=ids):
            Article.objects.filter(pk__in=ids).only("pk").delete()
        # They have read the text, and without their claims they can publish nothing.
        end(collection.jobs.filter(kind__in=LEARNING, state=Job.State.RUNNING), Job.State.CANCELLED)
        versions = drop_versions(collection, deep_too=deep_models)
        note_change(collection, texts=True)
        return enqueue(
            Job(
                collection=collection,
                created_by=user,
                kind="purge",
                queue=Queue.DEFAULT,
                title=f"Purge {'a document' if collection.by_sentence else 'an article'}, for {user}",
                params={"versions": versions, "articles": gone, "deep_models": deep_models},
            )
        )


def _all_versions(article: Article) -> list[int]:
    """Return the ids of an article's versions, and of any document that began with the words of one."""
    if not article.collection.by_sentence:
        return [article.pk]
    found = {article.pk}
    articles = article.collection.articles
    while True:
        known = articles.filter(pk__in=found)
        earlier = list(known.exclude(previous=None).values_list("previous", flat=True))
        related = Q(previous__in=found) | Q(pk__in=earlier)
        texts = known.filter(upload__isnull=False).exclude(abstract="").values_list("abstract", flat=True)
        if groups := [*map(group_of_text, texts)]:
            related |= Q(group__in=groups)
        more = set(articles.filter(related).values_list("pk", flat=True)) - found
        if not more:
            return sorted(found)
        found |= more


def _count_as_purged(collection: Collection, article_ids: list[int]) -> None:
    """Note on each import which of its records go, so that the flow diagram still accounts for them."""
    events = list(ImportEvent.objects.filter(article__in=article_ids))
    for job in collection.jobs.filter(pk__in={event.job_id for event in events}):
        gone = [event.copy_id or event.article_id for event in events if event.job_id == job.pk]
        job.result.setdefault("purged", []).extend(gone)
        job.save(update_fields=["result"])


def _forget_import_history(collection: Collection, article_ids: list[int]) -> None:
    """Blank what may name the text: the imports that brought it, failed or were undone, and rejections."""
    imports = collection.jobs.filter(kind="import")
    brought_it = Q(pk__in=ImportEvent.objects.filter(article__in=article_ids).values("job"))
    suspects = imports.filter(brought_it | ~Exists(ImportEvent.objects.filter(job=OuterRef("pk"))))
    undoings = collection.jobs.filter(undoes__in=suspects)
    ImportKey.objects.filter(job__in=suspects).delete()
    for job in [*suspects, *undoings]:
        job.title = PURGED_TITLES[job.kind]
        job.error = job.error and NO_REASON
        job.params = {name: value for name, value in job.params.items() if name in KEPT_PARAMS}
        if job.result.get("document") in article_ids:
            del job.result["document"]
        job.save(update_fields=["title", "error", "params", "result"])
    _forget_rejections(imports)


def _forget_rejections(imports: QuerySet[Job]) -> None:
    RejectedRecord.objects.filter(job__in=imports).update(position="a record", reason=NO_REASON)
    for job in imports.filter(result__rejected__gt=0):
        job.result["rejections"] = []
        job.error = job.error and NO_REASON
        job.save(update_fields=["result", "error"])


def _forget_searches(collection: Collection) -> None:
    """Blank the words that bulk actions searched for, and their notes, which they keep only to show them."""
    collection.batches.filter(job__isnull=False).exclude(job__state__in=Job.ACTIVE).update(note="")
    for batch in collection.batches.filter(filters__has_any_keys=SEARCHED).only("collection", "filters"):
        if blanked := {name: "purged" for name in SEARCHED if batch.filters.get(name)}:
            collection.batches.filter(pk=batch.pk).update(filters=batch.filters | blanked)


def _forget_quotes(collection: Collection, article: Article) -> None:
    """Remove the article's words from the evidence on others, which had them for a while, as in a merge."""
    on_changed_text = collection.decisions.filter(HAS_EVIDENCE, revision__lt=F("item__revision"))
    for decision in on_changed_text.select_related("item__article"):
        marks = marks_in(decision.evidence)
        kept = [mark for mark in marks if mark.placed(decision.item.article) or not mark.placed(article)]
        if kept != marks:
            decision.evidence = kept
            decision.save(update_fields=["evidence"])
