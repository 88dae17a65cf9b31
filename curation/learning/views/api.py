"""The REST calls about a collection's models: training, versions, the policy, and scoring text."""

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.accounts.authentication import require_admin, signed_in
from curation.jobs.serializers import JobSerializer
from curation.learning.access import suggesting_collection
from curation.learning.datasets import trainable_items
from curation.learning.inference.instant_jobs import PredictionsReply, ask
from curation.learning.models import Policy
from curation.learning.registry import archives, versions
from curation.learning.services import set_policy, start_training
from curation.learning.training.outlook import TrainingOutlookReply, outlook
from curation.learning.views.serializers import (
    ArchiveSerializer,
    PolicySerializer,
    PredictSerializer,
    TrainingSerializer,
    VersionSerializer,
    policy_fields,
)
from curation.library.access import collection_for
from curation.library.models import Role
from curation.library.views.listed_labels import ListedLabelsSerializer
from curation.library.views.serializers import CollectionSerializer
from curation.web.api import ErrorSerializer, replies, validated
from curation.web.errors import Refused
from curation.web.paging import listing, page


@extend_schema(
    methods=["GET"],
    summary="List the presets on offer, with their expected times (manager)",
    responses=replies(200, TrainingOutlookReply),
)
@extend_schema(
    methods=["POST"],
    summary="Retrain (manager)",
    request=TrainingSerializer,
    responses=replies(202, JobSerializer),
)
@api_view(["GET", "POST"])
def trainings(request: Request, slug: str) -> Response:
    collection = suggesting_collection(request, slug, Role.MANAGER)
    if request.method != "POST":
        return Response(outlook(collection, trainable_items(collection).count()))
    job = start_training(collection, signed_in(request), **validated(TrainingSerializer, request.data))
    return Response(JobSerializer(job).data, status=202)


@extend_schema(
    summary="List model versions, newest first",
    **listing(VersionSerializer, "collections_models", ListedLabelsSerializer),
)
@api_view(["GET"])
def list_versions(request: Request, slug: str) -> Response:
    found = collection_for(request, slug).versions.all()
    listed = validated(ListedLabelsSerializer, request.query_params)
    return page(
        request,
        found,
        lambda rows: VersionSerializer(rows, many=True, context=listed).data,
        newest_first=True,
    )


@extend_schema(
    summary="Score text with the live models, without storing it",
    request=PredictSerializer,
    responses=replies(200, PredictionsReply) | {503: ErrorSerializer},
)
@api_view(["POST"])
def predict(request: Request, slug: str) -> Response:
    collection = suggesting_collection(request, slug)
    question = validated(PredictSerializer, request.data)
    if collection.by_sentence and not all(record["text"].strip() for record in question["records"]):
        raise Refused(
            "Each record needs `text`, one sentence. For a whole draft, use check/.", field="records"
        )
    return Response(ask(collection, signed_in(request), **question))


@extend_schema(
    methods=["GET"], summary="Show the strategy and schedule", responses=replies(200, PolicySerializer)
)
@extend_schema(
    methods=["POST"],
    summary="Change the strategy or the schedule (manager)",
    request=PolicySerializer,
    responses=replies(200, PolicySerializer),
)
@api_view(["GET", "POST"])
def policy(request: Request, slug: str) -> Response:
    if request.method != "POST":
        return Response(policy_fields(Policy.of(suggesting_collection(request, slug))))
    collection = suggesting_collection(request, slug, Role.MANAGER)
    changed = set_policy(collection, signed_in(request), **validated(PolicySerializer, request.data))
    return Response(policy_fields(changed))


@extend_schema(
    summary="Make a trained version live (manager)",
    request=None,
    responses=replies(200, CollectionSerializer),
)
@api_view(["POST"])
def make_live(request: Request, slug: str, number: int) -> Response:
    collection = suggesting_collection(request, slug, Role.MANAGER)
    versions.choose(get_object_or_404(collection.versions, number=number))
    collection.refresh_from_db()
    return Response(CollectionSerializer(collection).data)


@extend_schema(
    summary="Go back to what was live before (manager)",
    request=None,
    responses=replies(200, CollectionSerializer),
)
@api_view(["POST"])
def roll_back(request: Request, slug: str) -> Response:
    versions.roll_back(collection := suggesting_collection(request, slug, Role.MANAGER))
    collection.refresh_from_db()
    return Response(CollectionSerializer(collection).data)


@extend_schema(
    summary="Download a version (manager)",
    responses={(200, "application/zip"): OpenApiTypes.BINARY, "4XX": ErrorSerializer},
)
@api_view(["GET"])
def download(request: Request, slug: str, number: int) -> FileResponse:
    version = get_object_or_404(suggesting_collection(request, slug, Role.MANAGER).versions, number=number)
    return FileResponse(archives.archive(version), as_attachment=True, filename=f"{slug}-model-{number}.zip")


@extend_schema(
    summary="Start from a downloaded version (admin)",
    request={"multipart/form-data": ArchiveSerializer},
    responses=replies(201, VersionSerializer),
)
@api_view(["POST"])
def adopt(request: Request, slug: str) -> Response:
    collection = suggesting_collection(request, slug)
    user = require_admin(request)
    version = archives.adopt_archive(collection, user, **validated(ArchiveSerializer, request.data))
    return Response(VersionSerializer(version).data, status=201)
