"""The one permission rule, for pages and API alike."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest

from curation.accounts.authentication import signed_in
from curation.accounts.models import User
from curation.jobs.models import Job
from curation.library.models import Collection, Role

BY_NAME = Collection.objects.order_by("name")


def visible_collections(user: User) -> QuerySet[Collection]:
    return BY_NAME.all() if user.is_admin else BY_NAME.filter(members__user=user.pk)


def has_role(user: User, collection: Collection, role: Role) -> bool:
    """Say whether the user may do what the role may. An admin may do everything."""
    sufficient = Role.values[Role.values.index(role) :]
    return user.is_admin or collection.members.filter(user=user, role__in=sufficient).exists()


def collection_for(request: HttpRequest, slug: str, role: Role = Role.CURATOR) -> Collection:
    """Return the collection, if the visitor has the role in it. To an outsider, it does not exist."""
    user = signed_in(request)
    try:
        collection = visible_collections(user).get(slug=slug)
    except Collection.DoesNotExist:
        raise Http404("There is no such collection, or you are not a member of it.") from None
    if role != Role.CURATOR and not has_role(user, collection, role):
        raise PermissionDenied(f"Only a {role} of this collection may do this.")
    return collection


def job_for(request: HttpRequest, job_id: int, role: Role = Role.CURATOR) -> Job:
    job = Job.objects.filter(pk=job_id, collection__in=visible_collections(signed_in(request))).first()
    if job is None:
        raise Http404("There is no such job.")
    job.collection = collection_for(request, job.collection.slug, role)
    return job
