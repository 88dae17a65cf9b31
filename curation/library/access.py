"""The one permission rule, for pages and API alike."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest

from curation.accounts.authentication import signed_in
from curation.accounts.models import User
from curation.database.prepared import only, prepared_select
from curation.jobs.models import Job
from curation.library.models import Collection, Member, Role


def visible_collections(user: User) -> QuerySet[Collection]:
    collections = Collection.objects.order_by("name")
    return collections if user.is_admin else collections.filter(members__user=user)


def has_role(user: User, collection: Collection, role: Role) -> bool:
    sufficient = Role.values[Role.values.index(role) :]
    return user.is_admin or any(member.role in sufficient for member in _members(collection.pk, user.pk))


@prepared_select
def _members(collection: int, user: int) -> QuerySet[Member]:
    return Member.objects.filter(collection=collection, user=user)


@prepared_select
def _named(slug: str) -> QuerySet[Collection]:
    return Collection.objects.filter(slug=slug)


def collection_for(request: HttpRequest, slug: str, role: Role = Role.CURATOR) -> Collection:
    """To an outsider, a collection looks the same as one that does not exist."""
    user, collection = signed_in(request), only(_named(slug))
    if collection is None or not has_role(user, collection, Role.CURATOR):
        raise Http404("There is no such collection, or you are not a member of it.")
    if role != Role.CURATOR and not has_role(user, collection, role):
        raise PermissionDenied(f"Only a {role} of this collection may do this.")
    return collection


def job_for(request: HttpRequest, job_id: int, role: Role = Role.CURATOR) -> Job:
    job = Job.objects.filter(pk=job_id, collection__in=visible_collections(signed_in(request))).first()
    if job is None:
        raise Http404("There is no such job.")
    job.collection = collection_for(request, job.collection.slug, role)
    return job
