"""The shapes of the calls for batches and for the grid."""

from typing import Annotated, Any, TypedDict

from rest_framework import serializers

from curation.jobs.serializers import JobSerializer
from curation.library.labels.adding import MAX_LABEL_NAME
from curation.library.labels.hierarchy import Hierarchy
from curation.library.models import MAX_REASON, Collection, Item
from curation.library.views.serializers import label_list
from curation.review.bulk.batches import count_replacements
from curation.review.bulk.exemptions import Exemption
from curation.review.bulk.grid import CONFIDENT, PAGE
from curation.review.models import Batch, Lease
from curation.review.search.snippets import Piece, excerpt
from curation.review.suggestions import evidence_for, is_calibrated
from curation.review.views.serializers import MAX_NOTE
from curation.web.api import MAX_ID

MAX_LEFT = 500


class NewBatchSerializer(serializers.Serializer):
    action = serializers.ChoiceField(
        Batch.Action.choices, help_text="`add` and `remove` judge one label, and `set` judges all."
    )
    labels = label_list()
    reason = serializers.CharField(
        default="", allow_blank=True, max_length=MAX_REASON, help_text="As for a single decision."
    )
    note = serializers.CharField(
        default="", allow_blank=True, max_length=MAX_NOTE, help_text="For each item."
    )


class BatchSerializer(serializers.ModelSerializer):
    username = serializers.CharField(source="created_by.username")
    filters = serializers.DictField()
    labels = label_list()
    count = serializers.IntegerField(help_text="The most items that it changes.")
    left_out = serializers.DictField(
        child=serializers.IntegerField(), help_text=f"By reason: {', '.join(Exemption.values)}."
    )
    replaces = serializers.SerializerMethodField(
        help_text="Until it is confirmed: how many items would lose each other label of the group."
    )
    job = JobSerializer(
        allow_null=True,
        help_text="Once confirmed. Its result counts those `labelled`, and labels `removed` or `replaced`.",
    )
    undo = JobSerializer(allow_null=True)

    class Meta:
        model = Batch
        fields = (
            *("id", "username", "created_at", "filters", "action", "labels", "reason", "note"),
            *("count", "left_out", "replaces", "job", "undo"),
        )

    def get_replaces(self, batch: Batch) -> dict[str, int]:
        return count_replacements(batch)


def _ids(most: int, **options: Any) -> serializers.ListField:
    one = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    return serializers.ListField(child=one, max_length=most, **options)


class GridLabelSerializer(serializers.Serializer):
    label = serializers.CharField(max_length=MAX_LABEL_NAME)  # type: ignore[assignment]


class GridNextSerializer(GridLabelSerializer):
    min_confidence = serializers.FloatField(default=CONFIDENT, min_value=0, max_value=1)
    without = _ids(MAX_LEFT, default=list, help_text="Items that you would rather leave.")


class GridAcceptSerializer(GridLabelSerializer):
    ticked = _ids(PAGE, help_text="The label applies to these.")
    unticked = _ids(PAGE, default=list, help_text="It does not apply to these.")
    key = serializers.CharField(max_length=100, help_text="Of your own making. A repeat changes nothing.")


class GridUndoSerializer(GridLabelSerializer):
    decisions = _ids(PAGE, allow_empty=False)


type PageIds = Annotated[list[int], _ids(PAGE)]


class GridAcceptedReply(TypedDict):
    decisions: PageIds
    passed_over: Annotated[PageIds, "Items that were changed, taken or answered meanwhile."]


class CardReply(TypedDict):
    id: int
    title: list[Piece]
    snippet: list[Piece]
    abstract: str
    retracted: bool
    confidence: float
    calibrated: Annotated[bool, "The confidence can be read as a probability."]
    replaces: Annotated[str | None, "The label of the same group that the item has, and loses if ticked."]


class GridPageReply(TypedDict):
    items: list[CardReply]
    count: Annotated[int, "On this and all later pages."]
    guideline: Annotated[str, "The label's description."]


class GridUndoneReply(TypedDict):
    items: list[CardReply]
    unticked: PageIds
    guideline: str


def cards(collection: Collection, label: int, leases: list[Lease]) -> list[CardReply]:
    hierarchy = Hierarchy(collection)
    calibrated = is_calibrated(collection)
    return [_card(lease.item, label, hierarchy, calibrated) for lease in leases]


def _card(item: Item, label: int, hierarchy: Hierarchy, calibrated: bool) -> CardReply:
    names = hierarchy.snapshot.names
    group = hierarchy.group_of.get(label)
    replaced = [names[other] for other in item.labels if group and other in group.labels]
    evidence = evidence_for(item, {label: names[label]}).get(names[label])
    phrases = evidence.phrases if evidence else []
    in_title, in_abstract = (
        [(span.start, span.end) for span in phrases if span.field == field] for field in ("title", "abstract")
    )
    return {
        "id": item.pk,
        "title": excerpt(item.article.title, in_title, whole=True),
        "snippet": excerpt(item.article.abstract, in_abstract),
        "abstract": item.article.abstract,
        "retracted": item.article.retracted,
        "confidence": item.suggestion.scores[str(label)],
        "calibrated": calibrated,
        "replaces": replaced[0] if replaced else None,
    }
