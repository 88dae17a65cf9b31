"""The pages for products, their prescribing information and their claims."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from classifiers.promotion.reference.labelling import SECTION_KINDS
from curation.accounts.authentication import signed_in
from curation.compliance.access import compliance_collection
from curation.compliance.document_review import find_document
from curation.compliance.products import forms, services
from curation.compliance.products.access import (
    collection_to_change,
    product_for,
    version_number,
    with_newest_number,
)
from curation.compliance.products.claims import claims_library
from curation.compliance.products.documents import set_product, signed_among
from curation.compliance.products.replies import document_product, product_fields
from curation.library.views.pages import render_in
from curation.web.errors import Refused
from curation.web.pages import refusals_shown_on, submitted

PAGE_SIZE = 50


def products(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_to_change(request, slug)
    form = forms.NewProductForm(submitted(request), request.FILES or None)
    if form.is_valid():
        with refusals_shown_on(form):
            added = services.add_product(collection, signed_in(request), **form.cleaned_data)
            return redirect("products-detail", slug, added.pk)
    rows = with_newest_number(collection).order_by(Lower("name"), "pk")
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    return render_in(request, collection, "compliance/products/list.html", form=form, page=page)


def product(request: HttpRequest, slug: str, product_id: int, number: int | None = None) -> HttpResponse:
    found = product_for(request, slug, product_id)
    form = forms.VersionForm(submitted(request), request.FILES or None)
    if form.is_valid():
        with refusals_shown_on(form):
            added = services.add_version(found, signed_in(request), **form.cleaned_data)
            messages.success(request, f"Unsigned documents are now checked against version {added.number}.")
            return redirect("products-detail", slug, product_id)
    fields = product_fields(found, version_number(found, number))
    shown, *earlier = (each for each in fields["versions"] if each["number"] <= fields["version"])
    by_kind = [
        (title, [each for each in fields["sections"] if each["kind"] == kind])
        for kind, title in SECTION_KINDS.items()
    ]
    return render_in(
        request,
        found.collection,
        "compliance/products/detail.html",
        found=[(title, sections) for title, sections in by_kind if sections],
        product=fields,
        shown=shown,
        before=earlier[0] if earlier else None,
        not_found=[SECTION_KINDS[kind] for kind in fields["sections_not_found"]],
        form=form,
        name_form=forms.NameForm(initial={"name": found.name}),
    )


@require_POST
def rename(request: HttpRequest, slug: str, product_id: int) -> HttpResponse:
    found = product_for(request, slug, product_id)
    form = forms.NameForm(request.POST)
    if not form.is_valid():
        raise Refused("Give a name of at most 200 characters.", field="name")
    services.rename_product(found, **form.cleaned_data)
    return redirect("products-detail", slug, product_id)


@require_POST
def remove(request: HttpRequest, slug: str, product_id: int) -> HttpResponse:
    found = product_for(request, slug, product_id)
    services.remove_product(found)
    messages.success(request, f"{found} was removed.")
    return redirect("products", slug)


def claims(request: HttpRequest, slug: str, product_id: int) -> HttpResponse:
    found = product_for(request, slug, product_id)
    q = request.GET.get("q", "").replace("\0", "")
    words = q.casefold().split()
    matching = [each for each in claims_library(found) if all(word in each.text.casefold() for word in words)]
    page = Paginator(matching, PAGE_SIZE).get_page(request.GET.get("page"))
    sources = found.collection.articles.filter(pk__in={claim.document_id for claim in page})
    titles = dict(sources.values_list("pk", "title"))
    rows = [(claim, titles.get(claim.document_id, "")) for claim in page]
    return render_in(
        request, found.collection, "compliance/products/claims.html", product=found, page=page, rows=rows, q=q
    )


def choose_product(request: HttpRequest, slug: str, document_id: int) -> HttpResponse:
    collection = compliance_collection(request, slug)
    document = find_document(collection, document_id)
    present = document_product(document)
    signed = bool(signed_among(collection, [document]))
    initial = {"product": present["id"] if present else None}
    form = forms.DocumentProductForm(collection, submitted(request), signed=signed, initial=initial)
    if form.is_valid():
        with refusals_shown_on(form):
            set_product(document, signed_in(request), **form.cleaned_data)
            return redirect("report", slug, document_id)
    return render_in(
        request,
        collection,
        "compliance/products/choose.html",
        document=document,
        present=present,
        signed=signed,
        form=form,
    )
