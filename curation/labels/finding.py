"""The REST call that finds labels, and says where each one is in the tree."""

from typing import Annotated, Any, TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.library.access import collection_for
from curation.library.labels.hierarchy import Hierarchy
from curation.library.labels.search import MAX_QUERY, Match, search_snapshot
from curation.library.models import Collection, Role
from curation.library.services import LabelIndex
from curation.library.views.found_labels import FoundLabelReply, found_label
from curation.web.api import replies, validated
from curation.web.paging import MAX_PAGE


class LabelSearchSerializer(serializers.Serializer):
    q = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=MAX_QUERY,
        help_text="Part of a name, synonym or identifier. By default, the top of the tree is listed.",
    )
    broader = serializers.CharField(required=False, help_text="List this label's parents.")
    narrower = serializers.CharField(required=False, help_text="List this label's children.")
    retired = serializers.BooleanField(default=False, help_text="List retired labels too.")
    limit = serializers.IntegerField(default=20, min_value=1, max_value=MAX_PAGE)

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if sum(bool(data.get(name)) for name in ("q", "broader", "narrower")) > 1:
            raise serializers.ValidationError("Give only one of q, broader and narrower.")
        return data


class FoundLabelsReply(TypedDict):
    count: Annotated[int, "Before the limit."]
    results: list[FoundLabelReply]


@extend_schema(
    summary="Find labels by name, synonym or identifier, or a label's broader or narrower ones",
    parameters=[LabelSearchSerializer],
    responses=replies(200, FoundLabelsReply),
)
@api_view(["GET"])
def search(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug, Role.READER)
    params = validated(LabelSearchSerializer, request.query_params)
    limit = params.pop("limit")
    tree = Hierarchy(collection)
    matches = _matches(collection, tree, **params)
    results = [found_label(match.label, tree, match.synonym) for match in matches[:limit]]
    return Response(FoundLabelsReply(count=len(matches), results=results))


def _matches(
    collection: Collection,
    tree: Hierarchy,
    *,
    retired: bool,
    q: str = "",
    broader: str = "",
    narrower: str = "",
) -> list[Match]:
    if q:
        return search_snapshot(tree.snapshot, q, retired=retired)
    if broader:
        (label,) = LabelIndex(collection).ids([broader], field="broader")
        found = tree.parents.get(label, []) if retired else tree.broader(label)
    elif narrower:
        (label,) = LabelIndex(collection).ids([narrower], field="narrower")
        found = tree.children.get(label, []) if retired else tree.narrower(label)
    else:
        found = [pk for pk in tree.snapshot.names if pk not in tree.parents] if retired else tree.top()
    labels = [tree.snapshot.labels[pk] for pk in found]
    return [Match(label) for label in sorted(labels, key=lambda label: label.name.casefold())]
