"""The pages that preview, start and list imports."""

from typing import Any
from uuid import UUID

from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from curation.accounts.authentication import signed_in
from curation.exchange.imports import services, staging
from curation.exchange.imports.previewing import DOCUMENT, preview_staged, staged_columns
from curation.exchange.imports.views import forms
from curation.exchange.models import StagedFile
from curation.library.access import collection_for
from curation.library.models import Collection, Role
from curation.library.views.pages import render_in
from curation.web.errors import Refused
from curation.web.pages import submitted

JOBS_ON_A_PAGE = 15


def imports(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER)
    user = signed_in(request)
    if request.method == "POST":
        if files := request.FILES.getlist("file"):
            staged = [staging.stage(collection, user, file, str(file.name)) for file in files]
            return redirect("imports-preview", slug, staged[0].pk)
        if name := request.POST.get("dataset"):
            services.import_dataset(collection, user, name)
        elif "missing_abstracts" in request.POST:
            services.import_missing_abstracts(collection, user)
        return redirect("imports", slug)
    jobs = (
        collection.jobs.filter(kind__in=["import", "undo", "take-back"])
        .prefetch_related("undoings")
        .order_by("-pk")
    )
    return render_in(
        request,
        collection,
        "exchange/imports.html",
        page=Paginator(jobs, JOBS_ON_A_PAGE).get_page(request.GET.get("page")),
        datasets=services.datasets_for(collection),
        waiting=collection.staged_files.filter(created_by=user),
        saved_queries=collection.saved_queries.select_related("last_job").order_by("pk"),
        without_abstract=services.pmids_without_abstract(collection).count(),
        duplicates=collection.duplicates.filter(dismissed=False).count(),
    )


def preview(request: HttpRequest, slug: str, upload: UUID) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER)
    staged = staging.find_staged(collection, upload)
    if "discard" in request.POST:
        staging.discard(staged)
        return _preview_next(collection, staged)
    form = forms.FileOptionsForm(submitted(request), collection)
    choices = form.cleaned_data if form.is_valid() else {}
    context: dict[str, Any] = {
        "staged": staged,
        "form": form,
        "roles": forms.column_roles(collection).items(),
    }
    try:
        if choices:
            choices["mapping"] = forms.chosen_mapping(
                request.POST, staged_columns(staged, choices["encoding"])
            )
        # The job reads the file through in any case, so there is no need to wait for that twice.
        if choices and "import" in request.POST and not preview_staged(staged, choices, seconds=0)["error"]:
            services.import_staged(staged, signed_in(request), **choices)
            return _preview_next(collection, staged)
        found = preview_staged(staged, choices)
    except Refused as refusal:
        return render_in(request, collection, "exchange/preview.html", refusal=str(refusal), **context)
    form.show_encoding(found["encoding"])
    if found["columns"]:
        context |= forms.column_controls(collection, found["columns"], choices.get("mapping", {}))
    context |= {
        "preview": found,
        "chosen": choices.get("mapping", {}),
        "is_document": found["format"] == DOCUMENT,
    }
    return render_in(request, collection, "exchange/preview.html", **context)


def _preview_next(collection: Collection, done: StagedFile) -> HttpResponse:
    """Go on to the next of the files that were uploaded together, or else back to the imports."""
    later = collection.staged_files.filter(created_by=done.created_by, created_at__gt=done.created_at)
    if following := later.first():
        return redirect("imports-preview", collection.slug, following.pk)
    return redirect("imports", collection.slug)


@require_POST
def send(request: HttpRequest, slug: str) -> HttpResponse:
    """Copy articles to another collection, such as one that checks the claims in their abstracts."""
    source = collection_for(request, slug)
    form = forms.SendForm(request.POST, source)
    if not form.is_valid():
        raise BadRequest
    target = collection_for(request, form.cleaned_data.pop("to"), Role.MANAGER)
    services.import_from_collection(target, signed_in(request), source, **form.cleaned_data)
    return redirect("documents" if target.by_sentence else "imports", target.slug)
