from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from curation.accounts.authentication import signed_in
from curation.library.access import collection_for, has_role, visible_collections
from curation.library.models import Collection, Role
from curation.library.pages import render_in
from curation.review.finding.filters import find_items
from curation.review.finding.forms import SearchForm
from curation.review.serializers import item_fields, with_details

PAGE_SIZE = 30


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
        checkers=checkers_for(request, collection),
    )


def checkers_for(request: HttpRequest, collection: Collection) -> list[Collection]:
    """The compliance collections that this one's articles can be sent to."""
    user = signed_in(request)
    found = (
        () if collection.is_compliance else visible_collections(user).filter(kind=Collection.Kind.COMPLIANCE)
    )
    return [other for other in found if has_role(user, other, Role.MANAGER)]
