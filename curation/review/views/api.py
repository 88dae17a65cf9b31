"""The REST calls of the review loop."""

from functools import partial
from typing import Annotated, TypedDict

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, Serializer

from curation.accounts.authentication import signed_in
from curation.library.access import collection_and_role, collection_for
from curation.library.models import Role
from curation.library.selectors import state_counts
from curation.library.views.serializers import SpanReply, span_fields
from curation.review.blindness import note_lookup
from curation.review.decisions import log, recording
from curation.review.queue import serving
from curation.review.queue.explaining import explain_label
from curation.review.queue.sampling import set_sampling
from curation.review.search.concluded import concluded_items
from curation.review.views import serializers
from curation.review.views.replies import (
    DecisionReply,
    ItemReply,
    ProgressReply,
    ServedReply,
    UndoneReply,
    decision_fields,
    for_reader,
    item_with_sentences,
    served_fields,
    with_details,
)
from curation.web.api import replies, validated
from curation.web.paging import listing, page


@extend_schema(
    summary="Take the next item; 204 when there is none for you",
    request=serializers.NextSerializer,
    responses=replies(200, ServedReply) | {204: None},
)
@api_view(["POST"])
def next_item(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    user = signed_in(request)
    params = validated(serializers.NextSerializer, request.data)
    if "item" in params:
        return Response(served_fields(serving.take_item(collection, user, params["item"])))
    lease = serving.take_next(collection, user, skipped=params["skipped"], after=params.get("after"))
    return Response(served_fields(lease)) if lease else Response(status=204)


@extend_schema(
    summary="Read the decision log",
    **listing(log.LogEntryReply, "collections_decisions", log.LogSerializer),
)
@extend_schema(
    methods=["POST"],
    summary="Decide an item",
    request=serializers.NewDecisionSerializer,
    responses=replies(201, DecisionReply),
)
@api_view(["GET", "POST"])
def decide(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    if request.method == "GET":
        filters = validated(log.LogSerializer, request.query_params)
        entries = partial(log.log_entries, collection, signed_in(request), brief=filters.pop("brief"))
        return page(request, log.find_decisions(collection, signed_in(request), **filters), entries)
    data = validated(serializers.NewDecisionSerializer, request.data)
    return Response(decision_fields(recording.decide(collection, signed_in(request), **data)), 201)


@extend_schema(
    summary="Skip an item",
    request=serializers.SkipSerializer,
    responses=replies(201, DecisionReply),
)
@api_view(["POST"])
def skip(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    data = validated(serializers.SkipSerializer, request.data)
    return Response(decision_fields(recording.skip(collection, signed_in(request), **data)), 201)


@extend_schema(
    summary="Take back your decision or skip, and get its item again",
    request=None,
    responses=replies(200, UndoneReply),
)
@api_view(["POST"])
def undo(request: Request, slug: str, decision_id: int) -> Response:
    lease, undone = recording.undo(collection_for(request, slug), signed_in(request), decision_id)
    return Response(UndoneReply(**served_fields(lease), undone=decision_fields(undone)))


@extend_schema(summary="Count the items by state", responses=replies(200, ProgressReply))
@api_view(["GET"])
def progress(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    counts = state_counts(collection) | serving.waiting_counts(collection, signed_in(request))
    return Response(counts | {"queue_closed": collection.queue_closed})


@extend_schema(summary="Show an item, without holding it", responses=replies(200, ItemReply))
@api_view(["GET"])
def item_detail(request: Request, slug: str, item_id: int) -> Response:
    collection, role = collection_and_role(request, slug)
    items = concluded_items(collection) if role == Role.READER else collection.items.all()
    item = get_object_or_404(with_details(collection, items), pk=item_id)
    note_lookup(item, signed_in(request))
    reply = item_with_sentences(item, collection.label_names())
    return Response(for_reader(reply) if role == Role.READER else reply)


class LabelNameSerializer(Serializer):
    label = CharField()  # type: ignore[assignment]


class LabelEvidenceReply(TypedDict):
    evidence: Annotated[list[SpanReply], "Phrases, then the sentence. None if blind."]


@extend_schema(
    summary="Get the model's evidence for one more label, on an item that you were served",
    request=LabelNameSerializer,
    responses=replies(200, LabelEvidenceReply),
)
@api_view(["POST"])
def label_evidence(request: Request, slug: str, item_id: int) -> Response:
    collection = collection_for(request, slug)
    name = validated(LabelNameSerializer, request.data)["label"]
    item = get_object_or_404(collection.items.only("collection"), pk=item_id)
    spans = explain_label(collection, signed_in(request), item.pk, name)
    return Response(LabelEvidenceReply(evidence=span_fields(spans)))


@extend_schema(
    methods=["GET"],
    summary="Show the audit share and the overlap",
    responses=replies(200, serializers.SamplingSerializer),
)
@extend_schema(
    methods=["POST"],
    summary="Change the audit share or the overlap (manager)",
    request=serializers.SamplingSerializer,
    responses=replies(200, serializers.SamplingSerializer),
)
@api_view(["GET", "POST"])
def sampling(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug, Role.MANAGER if request.method == "POST" else Role.CURATOR)
    if request.method == "POST":
        collection = set_sampling(collection, **validated(serializers.SamplingSerializer, request.data))
    return Response(serializers.SamplingSerializer(collection).data)
