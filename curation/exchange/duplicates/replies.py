"""Likely duplicates and past merges, as the page and the API show them."""

from collections import defaultdict
from datetime import datetime
from typing import Annotated, TypedDict

from rest_framework.serializers import ChoiceField

from curation.exchange.models import Duplicate, Merge
from curation.library.models import Collection, How, Item
from curation.review.decisions.final_labels import conflict, standing_decisions
from curation.review.evidence.replies import evidence_fields
from curation.review.evidence.standing import evidence_of
from curation.review.views.replies import ItemReply, item_fields, with_details


class NoteReply(TypedDict):
    username: str | None
    note: str


class CopyReply(ItemReply):
    notes: Annotated[list[NoteReply], "Of its decisions, once it is finished."]


class DuplicateReply(TypedDict):
    id: int
    likeness: Annotated[str, ChoiceField(Duplicate.Similarity.choices)]
    conflict: Annotated[bool, "Their labels or states conflict, so a merge is disputed."]
    items: Annotated[list[CopyReply], "The two, the older first."]


class MergedReply(ItemReply):
    merge: Annotated[int, "The merge's id, by which it can be undone."]


class PastMergeReply(TypedDict):
    id: int
    keep: Annotated[int, "The item whose text stays."]
    kept_title: str
    drop: int
    dropped_title: str
    username: str
    created_at: datetime


def pair_fields(collection: Collection, pairs: list[Duplicate]) -> list[DuplicateReply]:
    articles = [pk for pair in pairs for pk in (pair.first_id, pair.second_id)]
    found = with_details(collection, Item.objects.filter(article__in=articles))
    items = {item.article_id: item for item in found}
    evidence = evidence_of(list(found))
    names = collection.label_names()
    notes = _notes_on([item for item in found if item.state not in Item.SEALED])
    return [
        {
            "id": pair.pk,
            "likeness": pair.likeness,
            "conflict": conflict(*both) and all(item.decided_by != How.AUTOMATIC for item in both),
            "items": [
                {
                    **item_fields(item, names),
                    "sentences": [],
                    "evidence": evidence_fields(evidence.get(item.pk, ()), names),
                    "notes": notes[item.pk],
                }
                for item in both
            ],
        }
        for pair in pairs
        if len(both := [items[pk] for pk in (pair.first_id, pair.second_id) if pk in items]) == 2
    ]


def _notes_on(items: list[Item]) -> dict[int, list[NoteReply]]:
    notes: dict[int, list[NoteReply]] = defaultdict(list)
    noted = standing_decisions().filter(item__in=items).exclude(note="")
    for item, username, note in noted.values_list("item", "user__username", "note"):
        notes[item].append({"username": username, "note": note})
    return notes


def merge_fields(merges: list[Merge]) -> list[PastMergeReply]:
    items = Item.objects.filter(article__in=[merge.alias.article_id for merge in merges])
    kept = {row["article"]: row for row in items.values("article", "pk", "article__title")}
    return [
        {
            "id": merge.pk,
            "keep": item["pk"],
            "kept_title": item["article__title"],
            "drop": merge.item["id"],
            "dropped_title": merge.alias.title,
            "username": merge.created_by.username,
            "created_at": merge.created_at,
        }
        for merge in merges
        if (item := kept.get(merge.alias.article_id))
    ]
