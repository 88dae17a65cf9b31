"""The REST calls for collections, their teams and their jobs."""

from django.db.models import F, QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.jobs.models import Job
from curation.jobs.serializers import JobFilterSerializer, JobSerializer
from curation.jobs.services import cancel
from curation.library import services
from curation.library.access import collection_for, job_for
from curation.library.models import Role
from curation.library.views.serializers import (
    CollectionSerializer,
    MemberSerializer,
)
from curation.web.api import replies, validated
from curation.web.paging import each, listing, page


@extend_schema(summary="Show a collection", responses=replies(200, CollectionSerializer))
@api_view(["GET"])
def collection_detail(request: Request, slug: str) -> Response:
    return Response(CollectionSerializer(collection_for(request, slug, Role.READER)).data)


@extend_schema(summary="List the team (manager)", **listing(MemberSerializer, "collections_members"))
@extend_schema(
    methods=["POST"],
    summary="Add a member, or change their role (manager)",
    request=MemberSerializer,
    responses=replies(201, MemberSerializer),
)
@api_view(["GET", "POST"])
def members(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug, Role.MANAGER)
    if request.method == "GET":
        return page(
            request, collection.members.annotate(username=F("user__username")), each(MemberSerializer)
        )
    member = services.set_member(collection, **validated(MemberSerializer, request.data))
    return Response({"username": member.user.username, "role": member.role}, status=201)


@extend_schema(summary="Take someone off the team (manager)", responses=replies(204, None))
@api_view(["DELETE"])
def remove_member(request: Request, slug: str, username: str) -> Response:
    collection = collection_for(request, slug, Role.MANAGER)
    member = None if "\0" in username else collection.members.filter(user__username__iexact=username).first()
    if member is None:
        raise Http404("Nobody of that name is on the team.")
    services.remove_member(collection, member.pk)
    return Response(status=204)


@extend_schema(
    summary="List jobs, newest first", **listing(JobSerializer, "collections_jobs", JobFilterSerializer)
)
@api_view(["GET"])
def jobs(request: Request, slug: str) -> Response:
    return job_page(request, collection_for(request, slug).jobs.all())


def job_page(request: Request, jobs: QuerySet[Job]) -> Response:
    wanted = validated(JobFilterSerializer, request.query_params)
    return page(request, jobs.filter(**wanted), each(JobSerializer), newest_first=True)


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
