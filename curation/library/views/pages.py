"""The pages for collections, their teams and their jobs."""

from collections import Counter, defaultdict
from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from curation.accounts.authentication import signed_in
from curation.accounts.models import User
from curation.jobs.models import Queue
from curation.jobs.services import cancel
from curation.library import services
from curation.library.access import collection_for, has_role, job_for, role_in, visible_collections
from curation.library.labels.adding import LABEL_JOBS
from curation.library.models import Collection, Item, Role
from curation.library.views.forms import MemberForm
from curation.web.pages import refusals_shown_on, submitted


def render_in(
    request: HttpRequest, collection: Collection, template: str | list[str], **context: Any
) -> HttpResponse:
    """Render a page under the collection's tabs. Of several templates, the first that exists is used."""
    return render(request, template, frame(request, collection) | context)


def frame(request: HttpRequest, collection: Collection) -> dict[str, Any]:
    """What every page of a collection knows: the collection, and what the visitor may do in it."""
    role = role_in(signed_in(request), collection)
    return {
        "collection": collection,
        "manages": role == Role.MANAGER,
        "reviews": role in (Role.REVIEWER, Role.MANAGER),
        "only_reads": role == Role.READER,
    }


def collections(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    visible = list(visible_collections(user, Role.READER))
    roles = {} if user.is_admin else dict(user.memberships.values_list("collection", "role"))
    curated = [each for each in visible if roles.get(each.pk) != Role.READER]
    items = Item.objects.filter(collection__in=curated).exclude(state=Item.State.SUPERSEDED)
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for pk, state, count in items.values_list("collection", "state").annotate(Count("state")):
        counts[pk].update({Item.State(state).name.lower(): count, "total": count})
    rows = [(each, roles.get(each.pk, Role.MANAGER), counts[each.pk]) for each in visible]
    return render(request, "library/collections.html", {"rows": rows, "curated": curated})


def team(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER)
    form = MemberForm(submitted(request))
    if form.is_valid():
        if asked := _ask_before_changing_role(request, collection, **form.cleaned_data):
            return asked
        with refusals_shown_on(form):
            member = services.set_member(collection, **form.cleaned_data)
            messages.success(request, f"{member.user.username} is now a {member.role}.")
            return _back_to_team(request, collection)
    # Only an admin may list the accounts.
    others = (
        User.objects.filter(is_active=True).exclude(memberships__collection=collection).order_by("username")
    )
    return render_in(
        request,
        collection,
        "library/team.html",
        form=form,
        roles=Role.choices,
        members=collection.members.select_related("user").order_by("user__username"),
        candidates=others.values_list("username", flat=True) if signed_in(request).is_admin else (),
    )


def _ask_before_changing_role(
    request: HttpRequest, collection: Collection, username: str, role: str
) -> HttpResponse | None:
    """Return a page that asks before a member's role changes, unless the form names the old role."""
    member = collection.members.filter(user__username__iexact=username).select_related("user").first()
    if member is None or request.POST.get("replaces") == member.role:
        return None
    if member.role == role:
        messages.info(request, f"{member.user.username} is a {role} already.")
        return redirect("team", collection.slug)
    return render_in(request, collection, "library/change_role.html", member=member, role=role)


def remove_member(request: HttpRequest, slug: str, member_id: int) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER)
    member = collection.members.filter(pk=member_id).select_related("user").first()
    if member and request.method != "POST":
        return render_in(request, collection, "library/remove_member.html", member=member)
    if member:
        services.remove_member(collection, member.pk)
        messages.success(request, f"Removed {member.user.username} from the team. Their decisions are kept.")
    return _back_to_team(request, collection)


def _back_to_team(request: HttpRequest, collection: Collection) -> HttpResponse:
    """Redirect to the team's page, unless they have just given up their own right to see it."""
    manages = has_role(signed_in(request), collection, Role.MANAGER)
    return redirect("team", collection.slug) if manages else redirect("collections")


def job_card(request: HttpRequest, job_id: int) -> HttpResponse:
    """The fragment that a page polls while the job runs."""
    try:
        job = job_for(request, job_id)
    except Http404:  # An automatic job is deleted when the next of its kind starts.
        return HttpResponse(headers={"HX-Trigger": "job-ended"})
    response = render_in(request, job.collection, "jobs/card.html", job=job)
    if not job.is_active:
        response["HX-Trigger"] = "job-ended"
    return response


@require_POST
def cancel_job(request: HttpRequest, job_id: int) -> HttpResponse:
    job = job_for(request, job_id, Role.MANAGER)
    cancel(job)
    learning = "overview" if job.collection.task.seeks_positives else "models"
    page = "labels" if job.kind in LABEL_JOBS else "imports" if job.queue == Queue.DEFAULT else learning
    return redirect(page, job.collection.slug)
