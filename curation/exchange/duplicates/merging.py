"""Making one article of two, and two of it again."""

from collections.abc import Iterable, Sequence

from django.db.models import F, Max, Q, TextField, Value
from django.db.models.functions import Concat, Substr
from django.utils import timezone

from curation.accounts.models import User
from curation.exchange.duplicates.minhash import similarity
from curation.exchange.duplicates.services import merges_in, refuse_for_documents
from curation.exchange.imports.replaying import replay_labels
from curation.exchange.models import Duplicate, ImportEvent, Merge
from curation.library.bulk import insert, upsert
from curation.library.conclusions import reporting_conclusions
from curation.library.identity.matching import KEYS, article_of, set_keys
from curation.library.locking import note_change, requires_writing, writing
from curation.library.models import Alias, Article, Collection, How, Item
from curation.library.storing import TEXT, blank, gaps, overwrite, text_of
from curation.library.views.serializers import article_fields
from curation.review.decisions.final_labels import (
    BY_A_CURATOR,
    DROPPED,
    KEPT,
    answers_not_undone,
    decisions_by_item,
    last_decision_id,
    settle,
    standing_decisions,
)
from curation.review.decisions.imported import ImportedAnswer, take_back
from curation.review.decisions.replaced_text import follow_text
from curation.review.evidence.marks import placed_marks
from curation.review.queue.leases import free_for_reviewers, is_held_by_another
from curation.review.queue.overlap import stop_waiting
from curation.review.queue.serving import find_item
from curation.web.errors import Conflict, Refused

ITEM_FIELDS = ("id", "draw", "audit", "revision", "curators")


def merge_articles(collection: Collection, user: User, *, keep: int, drop: int) -> tuple[Item, Merge]:
    """Merge two items. The kept one takes the other's decisions, and is found under both identities."""
    refuse_for_documents(collection)
    if keep == drop:
        raise Refused("An article cannot be merged with itself.", field="drop")
    with writing(collection) as collection:
        kept = find_item(collection, keep)
        dropped = find_item(collection, drop)
        if is_held_by_another(dropped, user):
            raise Conflict("Someone is reviewing the article that would go. Try again in a few minutes.")
        # The model's promise was about the text that goes, and no model's answer may reach an audit item.
        automatic = answers_not_undone().filter(item=dropped, how=How.AUTOMATIC)
        take_back(list(automatic if kept.audit else automatic.filter(job=None)), {dropped.pk: dropped})
        merge = Merge(
            created_by=user,
            created_at=timezone.now(),
            last_decision_id=last_decision_id(collection),
            last_event_id=ImportEvent.objects.aggregate(last=Max("pk"))["last"] or 0,
        )
        _join(merge, kept, dropped)
        free_for_reviewers([kept])
        note_change(collection, texts=True)
        return kept, merge


def unmerge(collection: Collection, merge_id: int) -> Item:
    """Bring back the item that went, with its own decisions. Those made since stay on the kept one."""
    with writing(collection) as collection:
        merge = merges_in(collection).filter(pk=merge_id).first()
        if merge is None:
            raise Refused("There is no such merge. It may have been undone already.")
        repeat_merges(split_merges([merge.alias.article_id]), except_for=merge)
        restored = find_item(collection, merge.item["id"])
        first, second = sorted([merge.alias.article, restored.article], key=lambda article: article.pk)
        if how := similarity(first, second):  # They may want the other one kept.
            Duplicate.objects.create(collection=collection, first=first, second=second, likeness=how)
        note_change(collection, texts=True)
        return restored


@requires_writing
def split_merges(article_ids: Iterable[int]) -> list[Merge]:
    """Undo all merges into these articles, and return them, oldest first, for `repeat_merges`."""
    merges = list(Merge.objects.filter(alias__article__in=article_ids).select_related("alias").order_by("pk"))
    for merge in reversed(merges):
        _split(merge, _copies_in(merge, merges))
    return merges


@requires_writing
def repeat_merges(merges: Sequence[Merge], *, except_for: Merge | None = None) -> None:
    """Repeat each of the merges that were split, if both its articles remain."""
    if not merges:
        return
    pairs = {merge: (merge.kept_id, merge.alias.copy_id) for merge in merges}
    remaining = Item.objects.filter(article__in={pk for pair in pairs.values() for pk in pair})
    items = {item.article_id: item for item in remaining}
    # Even if they stay merged: the labels that a file only repeated may just have gone.
    _give_each_its_labels(list(items.values()), min(merge.last_event_id for merge in merges))
    for merge, pair in pairs.items():
        if merge != except_for and items.keys() >= set(pair):
            _join(merge, *(Item.objects.get(article=pk) for pk in pair))


def _join(merge: Merge, kept: Item, dropped: Item) -> None:
    """Move all that `dropped` has to `kept`, delete it, and store in `merge` how to undo that."""
    article = kept.article
    other = dropped.article
    merge.kept_id = article.pk
    merge.kept_curators = kept.curators
    merge.kept_text_changed = article.text_changed
    merge.item = {name: getattr(dropped, name) for name in ITEM_FIELDS}
    merge.text_changed = other.text_changed
    _move_decisions(dropped, kept, merge)
    for rows in (other.aliases, other.import_events):
        rows.filter(copy_id=None).update(copy_id=other.pk)
        rows.update(article=article)
    merge.alias = _add_alias(other, article, record=article_fields(other), copy_id=other.pk)
    with reporting_conclusions(pk=dropped.pk):
        other.delete()
    if filled := gaps(article, other):
        _add_alias(article, article)
        article.text_changed |= "abstract" in filled
        overwrite(kept, filled)
    merge.filled = list(filled)
    (upsert if merge.pk else insert)([merge])


def _move_decisions(dropped: Item, kept: Item, merge: Merge) -> None:
    for item, side in ((kept, KEPT), (dropped, DROPPED)):
        # An undo may since have logged the labels of an import from before the merge.
        earlier_imports = item.article.import_events.filter(pk__lte=merge.last_event_id).values("job")
        item.decisions.filter(Q(pk__lte=merge.last_decision_id) | Q(job__in=earlier_imports)).update(
            side=Concat(Value(side), "side", output_field=TextField())
        )
    dropped.decisions.update(item=kept)
    # Whoever saw a suggestion for one can no longer decide the other blind.
    for seen in ("helped", "saw_peers"):
        users = dropped.leases.filter(**{seen: True}).values("user")
        kept.leases.filter(user__in=users).update(**{seen: True})
    if Item.State.AWAITING in (kept.state, dropped.state):
        kept.curators = max(kept.curators, dropped.curators)
    dropped.leases.exclude(user__in=kept.leases.values("user")).update(item=kept, skipped_at=None)
    settle([kept], decisions_by_item([kept]))


def _add_alias(known_as: Article, article: Article, **more: object) -> Alias:
    keys = {name: getattr(known_as, name) for name in (*KEYS, "local_id", "title")}
    return Alias.objects.create(collection_id=article.collection_id, article=article, **keys, **more)


def _copies_in(merge: Merge, merges: Sequence[Merge]) -> set[int | None]:
    """Return the ids of the article that went, and of those that had been merged into it."""
    copies = {merge.alias.copy_id}
    for earlier in reversed(merges):
        if earlier.kept_id in copies:
            copies.add(earlier.alias.copy_id)
    return copies


def _split(merge: Merge, copies: set[int | None]) -> None:
    """Undo the newest merge into an article."""
    kept = Item.objects.select_related("article").get(article=merge.kept_id)
    article = kept.article
    other = article_of(merge.alias)
    other.pk = merge.alias.copy_id
    other.text_changed = merge.text_changed
    later = list(article.import_events.filter(pk__gt=merge.last_event_id).order_by("pk"))
    theirs = [event for event in later if event.copy_id in copies]
    ours = [event for event in later if event.copy_id not in copies]
    _return_fields(merge, kept, other, ours, theirs)
    set_keys(other)
    other.save(force_insert=True)
    restored = Item.objects.create(collection_id=kept.collection_id, article=other, **merge.item)
    article.aliases.filter(Q(pk=merge.alias_id) | Q(pk__gt=merge.alias_id, copy_id=None)).delete()
    for rows in (Alias.objects, ImportEvent.objects):
        rows.filter(article=article, copy_id__in=copies).update(article=other)
        rows.filter(article=other, copy_id=other.pk).update(copy_id=None)
    jobs = {each.job_id for each in theirs if each.verdict} - {each.job_id for each in ours if each.verdict}
    _return_decisions(merge, kept, restored, jobs)


def _return_fields(
    merge: Merge, kept: Item, other: Article, ours: Sequence[ImportEvent], theirs: Sequence[ImportEvent]
) -> None:
    """Empty the fields that came from the other copy. `ours` and `theirs` are the imports since."""
    article = kept.article
    emptied = {}
    # An event also inherits earlier values from an undone import. Those are the other copy's own.
    changed = {field for event in theirs if not event.is_new for field in event.before}
    for field in {*merge.filled, *(field for field in changed if not getattr(other, field))}:
        setattr(other, field, getattr(other, field) or getattr(article, field))
        successor = next((event for event in ours if event.copy_id is None and field in event.gave), None)
        if successor and field != "pmid":
            successor.before[field] = blank(field)
            successor.save(update_fields=["before"])
        else:
            emptied[field] = blank(field)
    changed_since = any(field in event.before for event in ours for field in TEXT)
    article.text_changed = merge.kept_text_changed or changed_since
    overwrite(kept, emptied)


def _return_decisions(merge: Merge, kept: Item, restored: Item, jobs: set[int]) -> None:
    """Give the restored item its decisions, and those of `jobs`, which labelled only its record since."""
    _note_what_was_seen(kept, restored)
    kept.decisions.filter(Q(side__startswith=DROPPED) | Q(job__in=jobs)).update(item=restored)
    kept.decisions.filter(undoes__item=restored).update(item=restored)
    for item in (kept, restored):
        item.decisions.exclude(side="").update(side=Substr(F("side"), 2))
    answers_since = standing_decisions().filter(
        item=kept, pk__gt=merge.last_decision_id, how__in=BY_A_CURATOR
    )
    if not answers_since.exists():
        kept.curators = merge.kept_curators
    standing = decisions_by_item([kept, restored])
    for item in (kept, restored):  # The overlap may have been lowered since the merge.
        stop_waiting(item, standing[item.pk])
    settle([kept, restored], standing)
    follow_text([(restored, text_of(restored.article))])  # The kept one's text may have been replaced.


def _give_each_its_labels(items: Sequence[Item], last_event_id: int) -> None:
    """Leave each copy with what the files since the merge said of its own record."""
    histories = [
        (item, list(item.article.import_events.filter(pk__gt=last_event_id).order_by("pk"))) for item in items
    ]
    for item, events in histories:
        given = {each.job_id: ImportedAnswer.from_stored(each.verdict) for each in events if each.verdict}
        logged = answers_not_undone().filter(item=item, job__in=given)
        if anothers := [each for each in logged if each.job_id and each.labels != given[each.job_id].labels]:
            take_back(anothers, {item.pk: item})
            settle([item], decisions_by_item([item]))
    replay_labels(histories)


def _note_what_was_seen(kept: Item, restored: Item) -> None:
    """Note on both items who has seen others' answers. Either may be sealed again, but that stays seen."""
    people = standing_decisions().filter(item=kept, how__in=BY_A_CURATOR).order_by().values("user").distinct()
    if kept.state not in Item.SEALED and people.count() > 1:
        kept.leases.update(helped=True, saw_peers=True)
    leases = list(kept.leases.filter(helped=True))
    for lease in leases:
        lease.item = restored
        lease.revision = restored.revision
        lease.shown = lease.skipped_at = None
        lease.adjudicating = False
    insert(leases)
    for item in (kept, restored):  # Neither keeps the other's words, which a purge would then miss.
        for lease in item.leases.exclude(proposed=[]):
            lease.proposed = placed_marks(lease.proposed, item.article)
            lease.save(update_fields=["proposed"])
