"""Confirming a line of a checklist, the page that requires sign-offs, and the readers' page."""

from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from curation.accounts.authentication import signed_in
from curation.compliance.access import compliance_collection
from curation.compliance.approval import services
from curation.compliance.approval.approved import outdated_documents
from curation.compliance.approval.forms import ConfirmationForm, RequirementForm
from curation.compliance.approval.requirement import require, required_in
from curation.library.models import Role
from curation.library.search.index import MAX_QUERY_LENGTH
from curation.library.views.pages import render_in
from curation.review.search.concluded import concluded_items
from curation.review.search.serializers import ItemSearchSerializer
from curation.web.errors import Refused
from curation.web.pages import submitted

PAGE_SIZE = 10


@require_POST
def confirm_line(request: HttpRequest, slug: str, document_id: int) -> HttpResponse:
    collection = compliance_collection(request, slug, Role.REVIEWER)
    form = ConfirmationForm(request.POST)
    if not form.is_valid():
        raise Refused(" ".join(f"{name.capitalize()}: {why[0]}" for name, why in form.errors.items()))
    services.confirm_line(collection, signed_in(request), document_id, **form.cleaned_data)
    return redirect(reverse("report", args=[slug, document_id], fragment=f"line-{form.cleaned_data['kind']}"))


def required_sign_offs(request: HttpRequest, slug: str) -> HttpResponse:
    collection = compliance_collection(request, slug, Role.MANAGER)
    form = RequirementForm(submitted(request), initial={"disciplines": required_in(collection)})
    if form.is_valid():
        require(collection, signed_in(request), **form.cleaned_data)
        messages.success(request, "Saved. Documents that are already approved stay approved.")
        return redirect("required-sign-offs", slug)
    history = collection.requirements.select_related("user")
    return render_in(request, collection, "compliance/required_sign_offs.html", form=form, history=history)


def approved(request: HttpRequest, slug: str) -> HttpResponse:
    """List the approved versions, or those with a sentence that the search finds."""
    collection = compliance_collection(request, slug, Role.READER)
    search = ItemSearchSerializer(data={"q": request.GET.get("q", "")})
    if not search.is_valid():
        raise Refused(f"Search: {search.errors['q'][0]}")
    filters = search.validated_data
    sentences = concluded_items(collection, **filters)
    documents = collection.articles.filter(pk__in=sentences.values("article")).order_by("-pk")
    return render_in(
        request,
        collection,
        "compliance/approved.html",
        page=Paginator(documents, PAGE_SIZE).get_page(request.GET.get("page")),
        outdated=outdated_documents(collection),
        q=filters.get("q", ""),
        search=urlencode(filters),
        longest_search=MAX_QUERY_LENGTH,
    )
