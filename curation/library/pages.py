from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from curation.accounts.authentication import require_admin, signed_in
from curation.jobs.models import Queue
from curation.jobs.services import cancel
from curation.library import services
from curation.library.access import collection_for, has_role, job_for, visible_collections
from curation.library.forms import CollectionForm, LabelsForm, MemberForm
from curation.library.models import Collection, Role
from curation.library.selectors import state_counts
from curation.web.pages import refusals_shown_on, submitted


def render_in(request: HttpRequest, collection: Collection, template: str, **context: Any) -> HttpResponse:
    """Renders a page under the collection's tabs."""
    user = signed_in(request)
    manages = has_role(user, collection, Role.MANAGER)
    may = {"manages": manages, "reviews": manages or has_role(user, collection, Role.REVIEWER)}
    return render(request, template, {"collection": collection, **may, **context})


def collections(request: HttpRequest) -> HttpResponse:
    rows = [(collection, state_counts(collection)) for collection in visible_collections(signed_in(request))]
    return render(request, "library/collections.html", {"rows": rows})


def new_collection(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    form = CollectionForm(submitted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect("imports", services.create_collection(**form.cleaned_data).slug)
    return render(request, "library/new_collection.html", {"form": form})


def labels(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER if request.method == "POST" else Role.CURATOR)
    form = LabelsForm(submitted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            services.add_labels(collection, form.cleaned_data["labels"])
            return redirect("labels", slug)
    return render_in(request, collection, "library/labels.html", form=form)


def team(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER)
    form = MemberForm(submitted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            services.set_member(collection, **form.cleaned_data)
            return redirect("team", slug)
    members = collection.members.select_related("user").order_by("user__username")
    return render_in(request, collection, "library/team.html", form=form, members=members)


@require_POST
def remove_member(request: HttpRequest, slug: str, member_id: int) -> HttpResponse:
    services.remove_member(collection_for(request, slug, Role.MANAGER), member_id)
    messages.success(request, "Removed from the team. Their decisions are kept.")
    return redirect("team", slug)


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
    return redirect("imports" if job.queue == Queue.DEFAULT else "models", job.collection.slug)
