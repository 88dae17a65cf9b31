"""The pages that preview, import and take back a vocabulary."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from curation.accounts.authentication import signed_in
from curation.jobs.models import Job
from curation.labels.places import refuse_if_labels_are_flat
from curation.labels.vocabularies import services, uploads
from curation.labels.vocabularies.planning import Choices
from curation.labels.vocabularies.reporting import KINDS
from curation.labels.vocabularies.running import forecast_undo
from curation.library.access import collection_for
from curation.library.labels.adding import BRANCH_HELP, IMPORT_LABELS, MAX_BRANCH, PREVIEW_LABELS
from curation.library.models import Role
from curation.library.views.forms import VOCABULARY_HELP
from curation.library.views.pages import render_in
from curation.web.pages import submitted

IMPORTS_ON_A_PAGE = 10
OPEN_UP_TO = 25  # A longer list of changes starts folded.
UNDO_TITLES = KINDS | {
    "obsolete": "Retired again",
    "kept": "Changed since, and kept",
    "identified": "With its earlier identifier",
}


class FileForm(forms.Form):
    file = forms.FileField(help_text=VOCABULARY_HELP)
    branch = forms.CharField(required=False, max_length=MAX_BRANCH, help_text=BRANCH_HELP)


class ChoicesForm(forms.Form):
    branch = forms.CharField(required=False, max_length=MAX_BRANCH, help_text=BRANCH_HELP)
    only_existing = forms.BooleanField(
        required=False, label="Add no labels", help_text="Only update the labels that are here."
    )
    retire_missing = forms.BooleanField(
        required=False,
        label="Retire the labels that the file lacks",
        help_text="For a whole new release of MeSH, which leaves out a heading that has become obsolete.",
    )
    overwrite = forms.BooleanField(
        required=False, label="Replace edits made here", help_text="Otherwise they stay as they are."
    )


def imports(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER)
    refuse_if_labels_are_flat(collection)
    form = FileForm(request.POST, request.FILES) if request.method == "POST" else FileForm()
    if form.is_valid():
        file, choices = form.cleaned_data["file"], Choices.typed(branch=form.cleaned_data["branch"])
        job = services.preview_file(collection, signed_in(request), file, file.name, choices)
        return redirect("labels-import", slug, job.pk)
    jobs = collection.jobs.filter(kind=IMPORT_LABELS).prefetch_related("undoings").order_by("-pk")
    page = Paginator(jobs, IMPORTS_ON_A_PAGE).get_page(request.GET.get("page"))
    return render_in(request, collection, "labels/imports.html", form=form, page=page)


def one_import(request: HttpRequest, slug: str, import_id: int) -> HttpResponse:
    """Show a preview, an import or an undo. A preview can be imported, or made again with other choices."""
    collection = collection_for(request, slug, Role.MANAGER)
    job = services.find_import(collection, import_id)
    if "import" in request.POST:
        return redirect("labels-import", slug, services.import_previewed(job, signed_in(request)).pk)
    chosen = job.params.get("choices", {})
    form = ChoicesForm(submitted(request), initial=chosen | {"branch": "; ".join(chosen.get("branch", ()))})
    if form.is_valid():
        again = services.preview_again(job, signed_in(request), Choices.typed(**form.cleaned_data))
        return redirect("labels-import", slug, again.pk)
    is_preview = job.kind == PREVIEW_LABELS
    return render_in(
        request,
        collection,
        "labels/import.html",
        job=job,
        result=job.result,
        sections=_sections(job.result, UNDO_TITLES if job.undoes_id else KINDS),
        is_preview=is_preview,
        form=form if is_preview and not job.is_active and uploads.is_kept(job.params["upload"]) else None,
        can_undo=services.is_in_force(job) and job.state not in Job.ACTIVE,
    )


def undo(request: HttpRequest, slug: str, import_id: int) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER)
    job = services.find_import(collection, import_id)
    if request.method == "POST":
        return redirect("labels-import", slug, services.undo_import(job, signed_in(request)).pk)
    result = dict(forecast_undo(job))
    shown = {"job": job, "result": result, "sections": _sections(result, UNDO_TITLES)}
    return render_in(request, collection, "labels/undo_import.html", **shown)


def _sections(result: dict[str, Any], titles: dict[str, str]) -> list[dict[str, Any]]:
    sections = []
    for kind, title in titles.items():
        if rows := [row for row in result.get("changes", ()) if row["change"] == kind]:
            count = result.get(kind, len(rows))
            sections.append(
                {"kind": kind, "title": title, "count": count, "rows": rows, "open": count <= OPEN_UP_TO}
            )
    return sections
