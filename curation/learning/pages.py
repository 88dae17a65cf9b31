from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from curation.accounts.authentication import signed_in
from curation.jobs.models import Job
from curation.learning import services
from curation.learning.examples import trainable_items
from curation.learning.forms import TrainingForm
from curation.learning.models import BLENDED_KINDS
from curation.library.access import collection_for
from curation.library.models import Role
from curation.library.pages import render_in
from curation.web.pages import refusals_shown_on, submitted


def models(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER if request.method == "POST" else Role.CURATOR)
    form = TrainingForm(submitted(request), collection)
    if form.is_valid():
        with refusals_shown_on(form):
            services.start_training(collection, signed_in(request), **form.cleaned_data)
            return redirect("models", slug)
    jobs = collection.jobs.order_by("-pk")
    trainings = list(jobs.filter(kind="train")[:1])
    return render_in(
        request,
        collection,
        "learning/models.html",
        form=form,
        deep_name=services.NAMES[services.default_kind(collection)],
        live_deep=collection.versions.filter(number=collection.deep_version).first(),
        training=any(job.is_active for job in trainings),
        jobs=[*trainings, *jobs.filter(created_by=None, state__in=[*Job.ACTIVE, Job.State.FAILED])],
        trainable=trainable_items(collection).count(),
        versions=collection.versions.select_related("created_by"),
    )


def version_detail(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    collection = collection_for(request, slug)
    version = get_object_or_404(collection.versions, number=number)
    return render_in(request, collection, "learning/version.html", version=version)


@require_POST
def make_live(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    deep_versions = collection_for(request, slug, Role.MANAGER).versions.filter(kind__in=BLENDED_KINDS)
    services.make_live(get_object_or_404(deep_versions, number=number))
    messages.success(request, f"Version {number} is live. Everything will be scored with it again.")
    return redirect("models", slug)
