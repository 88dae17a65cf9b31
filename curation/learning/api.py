from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.accounts.authentication import signed_in
from curation.jobs.serializers import JobSerializer
from curation.learning.serializers import TrainingSerializer, VersionSerializer
from curation.learning.services import start_training
from curation.library.access import collection_for
from curation.library.models import Role
from curation.web.api import replies, validated


@extend_schema(summary="Retrain (manager)", request=TrainingSerializer, responses=replies(202, JobSerializer))
@api_view(["POST"])
def trainings(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug, Role.MANAGER)
    job = start_training(collection, signed_in(request), **validated(TrainingSerializer, request.data))
    return Response(JobSerializer(job).data, status=202)


@extend_schema(
    summary="List model versions, newest first", responses=replies(200, VersionSerializer(many=True))
)
@api_view(["GET"])
def versions(request: Request, slug: str) -> Response:
    return Response(VersionSerializer(collection_for(request, slug).versions.all(), many=True).data)
