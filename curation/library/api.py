from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.accounts.authentication import require_admin, signed_in
from curation.jobs.serializers import JobSerializer
from curation.jobs.services import cancel
from curation.library import services
from curation.library.access import collection_for, job_for, visible_collections
from curation.library.models import Role
from curation.library.serializers import (
    CollectionSerializer,
    LabelSerializer,
    MemberSerializer,
    NewCollectionSerializer,
)
from curation.web.api import replies, validated


@extend_schema(
    methods=["GET"],
    operation_id="collections_list",
    summary="List your collections",
    responses=replies(200, CollectionSerializer(many=True)),
)
@extend_schema(
    methods=["POST"],
    summary="Create a collection from a scheme or from labels (admin)",
    request=NewCollectionSerializer,
    responses=replies(201, CollectionSerializer),
)
@api_view(["GET", "POST"])
def collections(request: Request) -> Response:
    if request.method == "GET":
        visible = visible_collections(signed_in(request)).prefetch_related("labels")
        return Response(CollectionSerializer(visible, many=True).data)
    require_admin(request)
    data = validated(NewCollectionSerializer, request.data)
    data["labels"] = [(label["name"], label["description"]) for label in data["labels"]]
    return Response(CollectionSerializer(services.create_collection(**data)).data, status=201)


@extend_schema(summary="Show a collection", responses=replies(200, CollectionSerializer))
@api_view(["GET"])
def collection_detail(request: Request, slug: str) -> Response:
    return Response(CollectionSerializer(collection_for(request, slug)).data)


@extend_schema(
    summary="Add a label (manager)", request=LabelSerializer, responses=replies(201, CollectionSerializer)
)
@api_view(["POST"])
def labels(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug, Role.MANAGER)
    label = validated(LabelSerializer, request.data)
    services.add_labels(collection, [(label["name"], label["description"])])
    return Response(CollectionSerializer(collection).data, status=201)


@extend_schema(
    summary="Add a member, or change their role (manager)",
    request=MemberSerializer,
    responses=replies(201, MemberSerializer),
)
@api_view(["POST"])
def members(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug, Role.MANAGER)
    member = services.set_member(collection, **validated(MemberSerializer, request.data))
    return Response({"username": member.user.username, "role": member.role}, status=201)


@extend_schema(summary="List the 50 newest jobs", responses=replies(200, JobSerializer(many=True)))
@api_view(["GET"])
def jobs(request: Request, slug: str) -> Response:
    return Response(JobSerializer(collection_for(request, slug).jobs.order_by("-pk")[:50], many=True).data)


@extend_schema(summary="Show a job", responses=replies(200, JobSerializer))
@api_view(["GET"])
def job_detail(request: Request, job_id: int) -> Response:
    return Response(JobSerializer(job_for(request, job_id)).data)


@extend_schema(summary="Cancel a job (manager)", request=None, responses=replies(200, JobSerializer))
@api_view(["POST"])
def cancel_job(request: Request, job_id: int) -> Response:
    job = job_for(request, job_id, Role.MANAGER)
    cancel(job)
    return Response(JobSerializer(job).data)
