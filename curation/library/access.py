"""The one permission rule, for pages and API alike."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet, Value
from django.http import Http404, HttpRequest

from curation.accounts.authentication import signed_in
from curation.accounts.models import User
from curation.jobs.models import Job
from curation.library.models import Collection, Role

BY_NAME = Collection.objects.order_by("name")


def visible_collections(user: User, role: Role = Role.CURATOR) -> QuerySet[Collection]:
    """Return the collections in which the user may do what the role may."""
    if user.is_admin:
        return BY_NAME.all()
    return BY_NAME.filter(members__user=user.pk, members__role__in=_at_least(role))


def has_role(user: User, collection: Collection, role: Role) -> bool:
    """Say whether the user may do what the role may. An admin may do everything."""
    return user.is_admin or collection.members.filter(user=user, role__in=_at_least(role)).exists()


def role_in(user: User, collection: Collection) -> str | None:
    """Return the user's role, or None for an outsider. An admin counts as a manager."""
    if user.is_admin:
        return Role.MANAGER
    return collection.members.filter(user=user).values_list("role", flat=True).first()


def collection_for(request: HttpRequest, slug: str, role: Role = Role.CURATOR) -> Collection:
    """Return the collection, if the visitor has the role in it. To an outsider, it does not exist."""
    collection, held = collection_and_role(request, slug)
    if held not in _at_least(role):
        raise PermissionDenied(f"Only a {role} of this collection may do this.")
    return collection


def collection_and_role(request: HttpRequest, slug: str) -> tuple[Collection, Role]:
    """Return the collection to any member, with their role. The caller must hold a reader to their part."""
    user = signed_in(request)
    found = Collection.objects.filter(slug=slug)
    if user.is_admin:
        found = found.annotate(role=Value(Role.MANAGER.value))
    else:
        found = found.filter(members__user=user.pk).annotate(role=F("members__role"))
    try:
        collection: Any = found.get()
    except Collection.DoesNotExist:
        raise Http404("There is no such collection, or you are not a member of it.") from None
    return collection, Role(collection.role)


def job_for(request: HttpRequest, job_id: int, role: Role = Role.CURATOR) -> Job:
    job = Job.objects.filter(pk=job_id, collection__in=visible_collections(signed_in(request))).first()
    if job is None:
        raise Http404("There is no such job.")
    job.collection = collection_for(request, job.collection.slug, role)
    return job


def _at_least(role: Role) -> list[str]:
    return Role.values[Role.values.index(role) :]
