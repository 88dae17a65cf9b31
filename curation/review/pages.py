from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from curation.accounts.authentication import signed_in
from curation.jobs.models import Job
from curation.library.access import collection_for, has_role, visible_collections
from curation.library.forms import SearchForm
from curation.library.models import Collection, Reason, Role
from curation.library.pages import render_in
from curation.library.search import find_items
from curation.review.serializers import item_fields, with_details

PAGE_SIZE = 30


def review(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug)
    imports = collection.jobs.filter(kind="import", state__in=Job.ACTIVE)
    template = "compliance/review.html" if collection.is_compliance else "review/review.html"
    return render_in(request, collection, template, imports=imports, reasons=Reason.choices)


def items(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug)
    form = SearchForm(request.GET, collection)
    found = find_items(collection, **form.cleaned_data) if form.is_valid() else collection.items.none()
    page = Paginator(with_details(collection, found), PAGE_SIZE).get_page(request.GET.get("page"))
    names = collection.label_names()
    rows = [item_fields(item, names) for item in page]
    return render_in(
        request,
        collection,
        "review/items.html",
        form=form,
        page=page,
        rows=rows,
        checkers=_checkers(request, collection),
    )


def item_detail(request: HttpRequest, slug: str, item_id: int) -> HttpResponse:
    collection = collection_for(request, slug)
    item = get_object_or_404(with_details(collection, collection.items.all()), pk=item_id)
    names = collection.label_names()
    # While an item is open, an answer that someone took back could still sway a blind decision.
    decisions = (
        item.decisions.filter(user=request.user.pk) if item.state == item.State.OPEN else item.decisions
    )
    history = [
        (decision, [names[label] for label in decision.labels])
        for decision in decisions.select_related("user", "job", "undone_by").order_by("-pk")
    ]
    return render_in(
        request,
        collection,
        "review/item.html",
        item=item_fields(item, names),
        history=history,
        merged=item.article.aliases.filter(record__isnull=False).values_list("record", flat=True),
        checkers=_checkers(request, collection),
    )


def _checkers(request: HttpRequest, collection: Collection) -> list[Collection]:
    """The compliance collections that this one's articles can be sent to."""
    user = signed_in(request)
    found = (
        () if collection.is_compliance else visible_collections(user).filter(kind=Collection.Kind.COMPLIANCE)
    )
    return [other for other in found if has_role(user, other, Role.MANAGER)]
