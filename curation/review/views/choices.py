"""What the review page is told of the labels: all of a small scheme, and of a large one what it shows."""

from collections import Counter
from typing import Annotated, TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.library.access import collection_for
from curation.library.labels.hierarchy import Hierarchy
from curation.library.models import Collection, Item
from curation.library.selectors import items_of
from curation.library.services import LabelIndex
from curation.library.views.found_labels import FoundLabelReply, found_label
from curation.library.views.serializers import LabelNames, label_list
from curation.review.likeliest import SMALL_SCHEME
from curation.review.views.replies import labels_version
from curation.web.api import replies, validated

COMMON_LABELS = 25
ITEMS_COUNTED = 300


class ChoiceReply(FoundLabelReply):
    synonyms: list[str]


class SchemeReply(TypedDict):
    version: Annotated[str, "The `labels_version` of a served item."]
    count: Annotated[int, "Of the labels on offer."]
    whole: Annotated[bool, "`labels` has them all."]
    nested: Annotated[bool, "Some label has a parent."]
    required_groups: list[str]
    common: Annotated[LabelNames, "Of over 50 labels, some that the decided items often have."]
    labels: Annotated[list[ChoiceReply], "Of over 50: the common ones, those with keys, and required groups."]


class NamesSerializer(serializers.Serializer):
    names = label_list()


class NamedLabelsReply(TypedDict):
    labels: Annotated[dict[str, FoundLabelReply], "By the name that was sent. Unknown names are left out."]


def scheme_fields(collection: Collection) -> SchemeReply:
    tree = Hierarchy(collection)
    labels, offered = tree.snapshot.labels, tree.snapshot.offered
    required = [group for group in tree.groups.values() if group.required]
    whole = len(offered) <= SMALL_SCHEME
    common = [] if whole else _common_labels(collection, offered)
    listed = {pk for pk in offered if whole or labels[pk].key}
    listed.update(common, *(group.offered[:SMALL_SCHEME] for group in required))
    return {
        "version": labels_version(collection, tree.snapshot),
        "count": len(offered),
        "whole": whole,
        "nested": bool(tree.parents),
        "required_groups": [group.name for group in required],
        "common": sorted((labels[pk].name for pk in common), key=str.casefold),
        "labels": [
            {**found_label(labels[pk], tree), "synonyms": labels[pk].synonyms} for pk in sorted(listed)
        ],
    }


def _common_labels(collection: Collection, offered: frozenset[int]) -> list[int]:
    """Return the labels to list where there is no suggestion. They are the same for every item."""
    decided = items_of(collection, audit=False).filter(state=Item.State.DECIDED).order_by("draw")
    sample = decided.values_list("labels", flat=True)[:ITEMS_COUNTED]
    counts = Counter(label for labels in sample for label in labels if label in offered)
    return [label for label, _ in counts.most_common(COMMON_LABELS)]


@extend_schema(
    methods=["GET"],
    summary="Show the labels that the review page starts with",
    responses=replies(200, SchemeReply),
)
@extend_schema(
    methods=["POST"],
    summary="Look up labels by name, former name, identifier or synonym",
    request=NamesSerializer,
    responses=replies(200, NamedLabelsReply),
)
@api_view(["GET", "POST"])
def choices(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    if request.method == "GET":
        return Response(scheme_fields(collection))
    names = validated(NamesSerializer, request.data)["names"]
    index, tree = LabelIndex(collection), Hierarchy(collection)
    found = {name: index.snapshot.labels[index.ids([name])[0]] for name in names if name in index}
    labels = {name: found_label(label, tree) for name, label in found.items()}
    return Response(NamedLabelsReply(labels=labels))
