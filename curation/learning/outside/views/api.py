"""The REST calls about outside sources: sending scores, listing and removing sources, and the LLM."""

from datetime import datetime
from typing import Annotated, TypedDict

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.accounts.authentication import require_admin
from curation.learning.models import Endpoint, OutsideSource
from curation.learning.outside.endpoints import set_endpoint
from curation.learning.outside.sources import LLM, SentReply, remove_source, store_scores
from curation.learning.outside.standing import Standing, standing_of
from curation.learning.outside.views.serializers import EndpointSerializer, SentScoresSerializer
from curation.library.access import collection_for
from curation.library.models import Role
from curation.web.api import ErrorSerializer, replies, validated


class OutsideSourceReply(Standing):
    id: int
    name: str


class OutsideSourcesReply(TypedDict):
    results: list[OutsideSourceReply]


class LlmReply(TypedDict):
    enabled: bool
    url: str
    model: str
    has_key: Annotated[bool, "The key itself is never shown."]
    examples: int
    daily_budget: int
    requests_today: Annotated[int, "Since midnight UTC, answered or not."]
    problem: Annotated[str, "Why the last request failed, if it did."]
    paused_until: datetime | None


@extend_schema(
    summary="Send another model's scores (manager)",
    request=SentScoresSerializer,
    responses=replies(200, SentReply),
)
@api_view(["POST"])
def suggestions(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug, Role.MANAGER)
    return Response(store_scores(collection, **validated(SentScoresSerializer, request.data)))


@extend_schema(
    summary="List the outside sources, and whether each helps", responses=replies(200, OutsideSourcesReply)
)
@api_view(["GET"])
def sources(request: Request, slug: str) -> Response:
    found = collection_for(request, slug).outside_sources.all()
    return Response({"results": [{"id": each.pk, "name": each.name, **standing_of(each)} for each in found]})


@extend_schema(
    summary="Remove a source and its scores (manager; for the LLM, admin)",
    responses={204: None, "4XX": ErrorSerializer},
)
@api_view(["DELETE"])
def source(request: Request, slug: str, source_id: int) -> Response:
    remove_source(removable_source(request, slug, source_id))
    return Response(status=204)


def removable_source(request: HttpRequest, slug: str, source_id: int) -> OutsideSource:
    found = get_object_or_404(collection_for(request, slug, Role.MANAGER).outside_sources, pk=source_id)
    if found.name == LLM:
        require_admin(request)
    return found


@extend_schema(methods=["GET"], summary="Show the LLM's settings (admin)", responses=replies(200, LlmReply))
@extend_schema(
    methods=["POST"],
    summary="Set up an LLM, to which the collection's text is then sent (admin)",
    request=EndpointSerializer,
    responses=replies(200, LlmReply),
)
@api_view(["GET", "POST"])
def llm(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    user = require_admin(request)
    if request.method == "POST":
        endpoint = set_endpoint(collection, user, **validated(EndpointSerializer, request.data))
    else:
        endpoint = getattr(collection, "endpoint", None) or Endpoint()
    return Response(
        LlmReply(
            enabled=endpoint.enabled,
            url=endpoint.url,
            model=endpoint.model,
            has_key=bool(endpoint.sealed_key),
            examples=endpoint.examples,
            daily_budget=endpoint.daily_budget,
            requests_today=endpoint.requests_today,
            problem=endpoint.problem,
            paused_until=endpoint.paused_until if endpoint.is_paused else None,
        )
    )
