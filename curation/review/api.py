from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.accounts.authentication import signed_in
from curation.library.access import collection_for
from curation.library.search import find_items
from curation.library.selectors import state_counts
from curation.library.serializers import ItemSearchSerializer
from curation.review import decisions, queue, serializers
from curation.web.api import replies, validated


@extend_schema(
    summary="Take the next item; 204 when there is none for you",
    request=serializers.NextSerializer,
    responses=replies(200, serializers.ServedSerializer) | {204: None},
)
@api_view(["POST"])
def next_item(request: Request, slug: str) -> Response:
    collection, user = collection_for(request, slug), signed_in(request)
    wish = validated(serializers.NextSerializer, request.data)
    if "item" in wish:
        return Response(serializers.served_fields(queue.take_item(collection, user, wish["item"])))
    lease = queue.take_next(collection, user, skipped=wish["skipped"])
    return Response(serializers.served_fields(lease)) if lease else Response(status=204)


@extend_schema(
    summary="Decide an item",
    request=serializers.NewDecisionSerializer,
    responses=replies(201, serializers.DecisionSerializer),
)
@api_view(["POST"])
def decide(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    data = validated(serializers.NewDecisionSerializer, request.data)
    return Response(
        serializers.decision_fields(decisions.decide(collection, signed_in(request), **data)), 201
    )


@extend_schema(
    summary="Skip an item",
    request=serializers.SkipSerializer,
    responses=replies(201, serializers.DecisionSerializer),
)
@api_view(["POST"])
def skip(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    data = validated(serializers.SkipSerializer, request.data)
    return Response(serializers.decision_fields(decisions.skip(collection, signed_in(request), **data)), 201)


@extend_schema(
    summary="Take back your decision or skip, and get its item again",
    request=None,
    responses=replies(200, serializers.UndoneSerializer),
)
@api_view(["POST"])
def undo(request: Request, slug: str, decision_id: int) -> Response:
    lease, undone = decisions.undo(collection_for(request, slug), signed_in(request), decision_id)
    return Response(serializers.served_fields(lease) | {"undone": serializers.decision_fields(undone)})


@extend_schema(summary="Count the items by state", responses=replies(200, serializers.ProgressSerializer))
@api_view(["GET"])
def progress(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    return Response(state_counts(collection) | queue.waiting_counts(collection, signed_in(request)))


@extend_schema(
    summary="List or search the items",
    parameters=[ItemSearchSerializer],
    responses=replies(200, serializers.ItemPageSerializer),
)
@api_view(["GET"])
def items(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    search = validated(ItemSearchSerializer, request.query_params)
    found = find_items(collection, q=search["q"], state=search["state"])
    page = serializers.with_details(collection, found)[search["offset"] :][: search["limit"]]
    names = collection.label_names()
    results = [serializers.item_with_sentences(item, names) for item in page]
    return Response({"count": found.count(), "results": results})
