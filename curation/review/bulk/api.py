"""The REST calls for batches and the grid."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.accounts.authentication import signed_in
from curation.library.access import collection_for
from curation.review.bulk import batches, grid, serializers
from curation.review.bulk.serializers import (
    BatchSerializer,
    GridAcceptedReply,
    GridPageReply,
    GridUndoneReply,
    cards,
)
from curation.review.search.filters import label_id
from curation.review.search.serializers import ItemSearchSerializer
from curation.web.api import replies, validated
from curation.web.errors import Refused
from curation.web.paging import each, listing, page


@extend_schema(
    summary="List the confirmed batches (reviewer)", **listing(BatchSerializer, "collections_batches")
)
@extend_schema(
    methods=["POST"],
    summary="Count what labelling all that a search finds would change (reviewer)",
    parameters=[ItemSearchSerializer],
    request=serializers.NewBatchSerializer,
    responses=replies(201, BatchSerializer),
)
@api_view(["GET", "POST"])
def batch_list(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug, batches.LEAST_ROLE)
    if request.method == "GET":
        confirmed = batches.batches_of(collection).exclude(job=None)
        return page(request, confirmed, each(BatchSerializer), newest_first=True)
    params = validated(serializers.NewBatchSerializer, request.data)
    for name in ("filters", "username", "job"):
        if name in request.data:  # A reply has it too, but to pass over a filter would label far too much.
            raise Refused("The filters of items/ go in the query string.", field=name)
    filters = validated(ItemSearchSerializer, request.query_params)
    return Response(
        BatchSerializer(batches.propose(collection, signed_in(request), filters, **params)).data, 201
    )


@extend_schema(summary="Show a batch (reviewer)", responses=replies(200, BatchSerializer))
@api_view(["GET"])
def batch_detail(request: Request, slug: str, batch_id: int) -> Response:
    return Response(BatchSerializer(batches.batch_for(request, slug, batch_id)).data)


@extend_schema(
    summary="Carry out your batch (reviewer)", request=None, responses=replies(202, BatchSerializer)
)
@api_view(["POST"])
def confirm(request: Request, slug: str, batch_id: int) -> Response:
    batches.confirm(batches.batch_for(request, slug, batch_id), signed_in(request))
    return Response(BatchSerializer(batches.batch_for(request, slug, batch_id)).data, 202)


@extend_schema(
    summary="Undo a whole batch (its author, or a manager)",
    request=None,
    responses=replies(202, BatchSerializer),
)
@api_view(["POST"])
def undo(request: Request, slug: str, batch_id: int) -> Response:
    batches.undo(batches.batch_for(request, slug, batch_id), signed_in(request))
    return Response(BatchSerializer(batches.batch_for(request, slug, batch_id)).data, 202)


@extend_schema(
    summary="Take a page of confident suggestions for one label",
    request=serializers.GridNextSerializer,
    responses=replies(200, GridPageReply),
)
@api_view(["POST"])
def grid_next(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    params = validated(serializers.GridNextSerializer, request.data)
    label = grid.grid_label(collection, params.pop("label"))
    leases, count = grid.take_page(collection, signed_in(request), label, **params)
    items = cards(collection, label, leases)
    return Response(GridPageReply(items=items, count=count, guideline=grid.guideline(collection, label)))


@extend_schema(
    summary="Decide one label for a page that you took",
    request=serializers.GridAcceptSerializer,
    responses=replies(201, GridAcceptedReply),
)
@api_view(["POST"])
def grid_accept(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    params = validated(serializers.GridAcceptSerializer, request.data)
    label = grid.grid_label(collection, params.pop("label"))
    made = grid.accept(collection, signed_in(request), label, **params)
    passed_over = {*params["ticked"], *params["unticked"]} - {decision.item_id for decision in made}
    return Response(
        GridAcceptedReply(decisions=[decision.pk for decision in made], passed_over=sorted(passed_over)), 201
    )


@extend_schema(
    summary="Take back a page that you accepted, and get it again",
    request=serializers.GridUndoSerializer,
    responses=replies(200, GridUndoneReply),
)
@api_view(["POST"])
def grid_undo(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    params = validated(serializers.GridUndoSerializer, request.data)
    label = label_id(collection, params["label"], "label")  # It may have been retired or merged since.
    leases, unticked = grid.undo(collection, signed_in(request), label, params["decisions"])
    items = cards(collection, label, leases)
    return Response(
        GridUndoneReply(items=items, unticked=unticked, guideline=grid.guideline(collection, label))
    )
