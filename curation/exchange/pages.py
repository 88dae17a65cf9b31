from django import forms
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from curation.accounts.authentication import require_admin, signed_in
from curation.exchange import services
from curation.exchange.demo import ensure_demo
from curation.library.access import collection_for
from curation.library.forms import SearchForm
from curation.library.models import Role
from curation.library.pages import render_in
from curation.web.api import MAX_ID
from curation.web.pages import submitted


class UploadForm(forms.Form):
    file = forms.FileField(help_text="A CSV or TSV table, PubMed XML, JSON or JSON Lines; gzipped or not.")
    ignore_labels = forms.BooleanField(
        required=False,
        label="Ignore this file's labels",
        help_text="Its articles then wait for review. Otherwise a column named “label” decides them.",
    )


def imports(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER)
    datasets = services.datasets_for(collection)
    if (name := request.POST.get("dataset", "")) in datasets:
        services.import_dataset(collection, signed_in(request), name)
        return redirect("imports", slug)
    form = UploadForm(submitted(request), request.FILES or None)
    if form.is_valid():
        services.import_file(
            collection, signed_in(request), name=form.cleaned_data["file"].name, **form.cleaned_data
        )
        return redirect("imports", slug)
    jobs = collection.jobs.filter(kind="import").order_by("-pk")[:20]
    return render_in(request, collection, "exchange/imports.html", form=form, jobs=jobs, datasets=datasets)


class SendForm(SearchForm):
    to = forms.SlugField()
    item = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)


@require_POST
def send(request: HttpRequest, slug: str) -> HttpResponse:
    """Copies articles to a compliance collection, to check the claims in their abstracts."""
    source, form = collection_for(request, slug), SendForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    target = collection_for(request, form.cleaned_data.pop("to"), Role.MANAGER)
    services.import_from_collection(target, signed_in(request), source, **form.cleaned_data)
    return redirect("documents" if target.is_compliance else "imports", target.slug)


@require_POST
def demo(request: HttpRequest) -> HttpResponse:
    return redirect("review", ensure_demo(require_admin(request)).slug)
