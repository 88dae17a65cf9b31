"""Review calls that need the models' work: the side queues, and similar decided items."""

from typing import Annotated, TypedDict

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.accounts.authentication import signed_in
from curation.learning import side_queues
from curation.learning.access import suggesting_collection
from curation.learning.inference.instant_jobs import ask
from curation.learning.inference.similar import similar_decided
from curation.library.access import collection_for
from curation.library.models import Role
from curation.library.selectors import as_document
from curation.library.views.serializers import LabelNames
from curation.review.blindness import is_blind
from curation.review.search.filters import find_items
from curation.review.search.serializers import ItemSearchSerializer
from curation.review.views.replies import ItemReply, ServedReply, items_with_sentences, served_fields
from curation.web.api import MAX_ID, ErrorSerializer, replies, validated
from curation.web.errors import Conflict, Refused
from curation.web.replies import serializer_for

SCORED_FIELDS = ("title", "abstract", "text", "keywords", "publication_types")


class RoundSerializer(serializers.Serializer):
    since = serializers.IntegerField(
        default=0,
        min_value=0,
        max_value=MAX_ID,
        help_text="A decision's id. What you did up to it does not keep an item out of the queue.",
    )


class HintedReply(ServedReply):
    hint: Annotated[LabelNames | None, "The labels that the model would choose."]


class ScoresReply(TypedDict):
    scores: dict[str, float]
    thresholds: dict[str, float]
    quick_version: int
    deep_version: int | None


class SimilarItemReply(ItemReply):
    likeness: float


@extend_schema(
    summary="Take the next item of a side queue; 204 when there is none for you",
    description="`disputes` is for reviewers. `search` takes the filters of `items/`.",
    parameters=[
        OpenApiParameter("queue", str, "path", enum=side_queues.QUEUES),
        RoundSerializer,
        ItemSearchSerializer,
    ],
    request=None,
    responses=replies(200, HintedReply) | {204: None},
)
@api_view(["POST"])
def next_in_queue(request: Request, slug: str, queue: str) -> Response:
    collection = collection_for(
        request, slug, Role.REVIEWER if queue == side_queues.DISPUTES else Role.CURATOR
    )
    user = signed_in(request)
    hint: list[int] | None = None
    since = validated(RoundSerializer, request.query_params)["since"]
    if queue == side_queues.AUDITS:
        lease = side_queues.take_audit(collection, user)
    elif queue == side_queues.DISPUTES:
        lease = side_queues.take_dispute(collection, user, since)
    elif queue == side_queues.SEARCH:
        found = find_items(collection, **validated(ItemSearchSerializer, request.query_params))
        lease = side_queues.take_found(collection, user, found, since)
    elif queue in side_queues.QUEUES:
        lease, hint = side_queues.take_doubted(collection, user, queue)
    else:
        raise Refused(f"The queues are {', '.join(side_queues.QUEUES)}.")
    if lease is None:
        return Response(status=204)
    names = lease.snapshot.names
    named = None if hint is None else [names[label] for label in hint if label in names]
    return Response(HintedReply(**served_fields(lease, hint=hint or ()), hint=named))


@extend_schema(
    summary="The decided items that are most like this one",
    responses=replies(200, serializer_for(SimilarItemReply)(many=True)),
)
@api_view(["GET"])
def similar(request: Request, slug: str, item_id: int) -> Response:
    collection = collection_for(request, slug)
    found = similar_decided(get_object_or_404(collection.items, pk=item_id), signed_in(request))
    items = items_with_sentences([item for item, _ in found], collection.label_names())
    scored = zip(items, found, strict=True)
    return Response([SimilarItemReply(**item, likeness=round(score, 3)) for item, (_, score) in scored])


@extend_schema(
    summary="Score an item for every label, with the live models",
    request=None,
    responses=replies(200, ScoresReply) | {503: ErrorSerializer},
)
@api_view(["POST"])
def all_scores(request: Request, slug: str, item_id: int) -> Response:
    collection = suggesting_collection(request, slug)
    item = get_object_or_404(collection.items, pk=item_id)
    if is_blind(item, signed_in(request)):
        raise Conflict("This item is to be answered without suggestions, so its scores are hidden.")
    document = as_document(item)
    record = {name: getattr(document, name) for name in SCORED_FIELDS}
    answer = ask(collection, signed_in(request), [record], all_scores=True)
    reply: ScoresReply = {
        "scores": answer["results"][0]["scores"],
        "thresholds": answer["thresholds"],
        "quick_version": answer["quick_version"],
        "deep_version": answer["deep_version"],
    }
    return Response(reply)
