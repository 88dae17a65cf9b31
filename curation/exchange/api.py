from collections.abc import Iterator
from itertools import chain
from typing import Any

from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.accounts.authentication import signed_in
from curation.exchange import services
from curation.exchange.datasets import DATASETS
from curation.exchange.exporting import EXPORTS, csv_text
from curation.jobs.serializers import JobSerializer
from curation.library.access import collection_for, job_for
from curation.library.models import Role
from curation.library.search import MAX_QUERY_LENGTH
from curation.web.api import ErrorSerializer, replies, validated

SOURCES = ("file", "records", "pmids", "query", "dataset", "text", "collection")
MAX_PMIDS = 200_000


class ImportSerializer(serializers.Serializer):
    file = serializers.FileField(required=False, allow_empty_file=True, help_text="Send it as multipart.")
    records = serializers.ListField(
        required=False, allow_empty=False, help_text="With `title`, `abstract`, ..."
    )
    pmids = serializers.ListField(
        child=serializers.CharField(max_length=100), required=False, allow_empty=False, max_length=MAX_PMIDS
    )
    query = serializers.CharField(required=False, max_length=20_000, help_text="In PubMed's own syntax.")
    dataset = serializers.ChoiceField(list(DATASETS), required=False, help_text="A public labelled set.")
    text = serializers.CharField(
        required=False, trim_whitespace=False, help_text="A document, for a compliance collection."
    )
    collection = serializers.SlugField(required=False, help_text="Copy that collection's articles.")
    q = serializers.CharField(
        default="", allow_blank=True, max_length=MAX_QUERY_LENGTH, help_text="Only those that match."
    )
    ignore_labels = serializers.BooleanField(default=False)

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if sum(source in data for source in SOURCES) != 1:
            raise serializers.ValidationError(f"Give exactly one of: {', '.join(SOURCES)}.")
        return data


@extend_schema(
    summary="Import a file, JSON records, PMIDs, a PubMed query or a public data set (manager)",
    request=ImportSerializer,
    responses=replies(202, JobSerializer),
)
@api_view(["POST"])
def imports(request: Request, slug: str) -> Response:
    collection, user = collection_for(request, slug, Role.MANAGER), signed_in(request)
    match validated(ImportSerializer, request.data):
        case {"file": file, "ignore_labels": ignore_labels}:
            job = services.import_file(collection, user, file, file.name, ignore_labels=ignore_labels)
        case {"records": records, "ignore_labels": ignore_labels}:
            job = services.import_records(collection, user, records, ignore_labels=ignore_labels)
        case {"text": text}:
            job = services.import_document(collection, user, text=text)
        case {"collection": source, "q": q}:
            job = services.import_from_collection(collection, user, collection_for(request, source), q=q)
        case {"pmids": pmids}:
            job = services.import_pmids(collection, user, pmids)
        case {"query": query}:
            job = services.import_query(collection, user, query)
        case {"dataset": name}:
            job = services.import_dataset(collection, user, name)
    return Response(JobSerializer(job).data, status=202)


@extend_schema(
    summary="Export every item",
    parameters=[OpenApiParameter("extension", str, "path", enum=list(EXPORTS))],
    responses={(200, media): OpenApiTypes.STR for _, media in EXPORTS.values()} | {"4XX": ErrorSerializer},
)
@api_view(["GET"])
def export(request: Request, slug: str, extension: str) -> StreamingHttpResponse:
    collection = collection_for(request, slug)
    if extension not in EXPORTS:
        raise Http404(f"The export formats are {' and '.join(EXPORTS)}.")
    write, media_type = EXPORTS[extension]
    return _download(write(collection), media_type, f"{slug}.{extension}")


@extend_schema(
    summary="List the records that an import rejected",
    responses={(200, "text/csv"): OpenApiTypes.STR, "4XX": ErrorSerializer},
)
@api_view(["GET"])
def rejected(request: Request, job_id: int) -> StreamingHttpResponse:
    rows = job_for(request, job_id).rejected_records.values_list("position", "reason").iterator()
    lines = (csv_text([row]) for row in chain([("position", "reason")], rows))
    return _download(lines, "text/csv", f"rejected-{job_id}.csv")


def _download(text: Iterator[str], media_type: str, name: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename=name)}
    return StreamingHttpResponse(text, content_type=f"{media_type}; charset=utf-8", headers=headers)
