"""The REST calls that download an export."""

from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request

from curation.accounts.authentication import signed_in
from curation.exchange.exports.streams import export_items, export_log
from curation.exchange.formats.writers.registry import TABLE_WRITERS, WRITERS
from curation.library.access import collection_and_role, collection_for
from curation.library.models import Role
from curation.review.decisions.log import LogSerializer
from curation.review.search.serializers import ItemSearchSerializer
from curation.web.api import validated
from curation.web.downloads import download, file_replies


@extend_schema(
    operation_id="collections_export",
    summary="Export every item, or those that a search finds. A reader gets only the concluded ones.",
    parameters=[OpenApiParameter("extension", str, "path", enum=list(WRITERS)), ItemSearchSerializer],
    responses=file_replies(writer.media_type for writer in WRITERS.values()),
)
@api_view(["GET"])
def items(request: Request, slug: str, extension: str) -> StreamingHttpResponse:
    collection, role = collection_and_role(request, slug)
    search = validated(ItemSearchSerializer, request.query_params)
    content, media_type = export_items(collection, extension, to_reader=role == Role.READER, **search)
    return download(content, media_type, f"{slug}.{extension}")


@extend_schema(
    operation_id="collections_decisions_export",
    summary="Export the decision log",
    parameters=[OpenApiParameter("extension", str, "path", enum=list(TABLE_WRITERS)), LogSerializer],
    responses=file_replies(writer.media_type for writer in TABLE_WRITERS.values()),
)
@api_view(["GET"])
def log(request: Request, slug: str, extension: str) -> StreamingHttpResponse:
    collection = collection_for(request, slug)
    filters = validated(LogSerializer, request.query_params)
    content, media_type = export_log(collection, signed_in(request), extension, **filters)
    return download(content, media_type, f"{slug}-decisions.{extension}")
