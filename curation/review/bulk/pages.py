"""The pages for batches and the grid."""

from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from curation.accounts.authentication import signed_in
from curation.library.access import collection_for
from curation.library.models import Collection
from curation.library.services import LabelIndex
from curation.library.views.pages import render_in
from curation.review.bulk import batches
from curation.review.bulk.exemptions import Exemption
from curation.review.bulk.forms import BatchForm, GridForm
from curation.review.bulk.grid import CONFIDENT, accepted_pages
from curation.review.models import Batch
from curation.review.search.serializers import ItemSearchSerializer, in_words
from curation.web.errors import Refused
from curation.web.pages import refusals_shown_on, submitted

PAGE_SIZE = 20


def new_batch(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug, batches.LEAST_ROLE)
    search = ItemSearchSerializer(data=request.GET)
    if not search.is_valid():
        raise Refused("The search in this address is not valid. Go back to the list, and search again.")
    filters = dict(search.validated_data)
    form = BatchForm(submitted(request), collection)
    if form.is_valid():
        with refusals_shown_on(form):
            batch = batches.propose(collection, signed_in(request), filters, **form.cleaned_data)
            return redirect("items-batch", slug, batch.pk)
    return render_in(request, collection, "bulk/new.html", form=form, **_scope(filters, collection))


def batch(request: HttpRequest, slug: str, batch_id: int) -> HttpResponse:
    found = batches.batch_for(request, slug, batch_id)
    if request.method == "POST":
        batches.confirm(found, signed_in(request))
        return redirect("items-batch", slug, batch_id)
    left_out = [(text, found.left_out[name]) for name, text in Exemption.choices if name in found.left_out]
    shown = {"left_out": left_out, "replaces": [*batches.count_replacements(found).items()], **_row(found)}
    if found.action == Batch.Action.REMOVE and not found.job:
        shown["removals"] = batches.count_removals(found)
        index = LabelIndex(found.collection)
        shown["has_narrower"] = index.ids(found.labels)[0] in index.snapshot.children
    return render_in(request, found.collection, "bulk/batch.html", **shown)


@require_POST
def undo(request: HttpRequest, slug: str, batch_id: int) -> HttpResponse:
    batches.undo(batches.batch_for(request, slug, batch_id), signed_in(request))
    return redirect("items-batch", slug, batch_id)


def batch_list(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug, batches.LEAST_ROLE)
    confirmed = batches.batches_of(collection).exclude(job=None)
    page = Paginator(confirmed, PAGE_SIZE).get_page(request.GET.get("page"))
    return render_in(request, collection, "bulk/batches.html", page=page, rows=[_row(each) for each in page])


def grid(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug)
    if collection.by_sentence or collection.task.seeks_positives:
        raise Http404
    return render_in(
        request,
        collection,
        "bulk/grid.html",
        form=GridForm(collection, request.GET.get("label", "")),
        floors=(0.9, 0.8, CONFIDENT, 0.5),
        usual=CONFIDENT,
        accepted=accepted_pages(collection, signed_in(request)),
    )


def _row(batch: Batch) -> dict[str, Any]:
    return {"batch": batch, **_scope(batch.filters, batch.collection)}


def _scope(filters: dict[str, Any], collection: Collection) -> dict[str, Any]:
    return {"search": urlencode(filters), "conditions": in_words(filters, collection)}
