"""The page that lists and searches items."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse

from curation.accounts.authentication import signed_in
from curation.library.access import collection_for, visible_collections
from curation.library.models import Collection, Item, Role
from curation.library.views.pages import render_in
from curation.review.search.forms import SearchForm
from curation.review.search.paging import find_page
from curation.review.search.serializers import in_words
from curation.review.search.snippets import Matcher, excerpt
from curation.review.views.replies import item_fields
from curation.web.pages import refusals_shown_on

PAGE_SIZE = 30
IN_THE_BAR = ("q", "state", "label", "reason")  # The other filters fold away while none of them is set.


def items(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug)
    form = SearchForm(request.GET, collection)
    results = {}
    if form.is_valid():
        with refusals_shown_on(form):
            results = _results(request, collection, form.cleaned_data)
    return render_in(
        request,
        collection,
        "review/items.html",
        form=form,
        unfolded=any(field.value() or field.errors for field in form if field.name not in IN_THE_BAR),
        checkers=checkers_for(request, collection),
        **results,
    )


def _results(request: HttpRequest, collection: Collection, filters: dict[str, Any]) -> dict[str, Any]:
    after, before = (_id(request.GET.get(name, "")) for name in ("after", "before"))
    page = find_page(collection, filters, PAGE_SIZE, after=after, before=before)
    if page.total and not page.items:  # What was there matches no longer.
        page = find_page(collection, filters, PAGE_SIZE)
        after = before = 0
    earlier, later = (page.goes_on, True) if before else (bool(after), page.goes_on)
    names = collection.label_names()
    matcher = Matcher(filters.get("q", ""))
    return {
        "rows": [_row(item, names, matcher) for item in page.items],
        "count": page.total,
        "is_over": page.has_more_than_total,
        "before": earlier and page.items and page.items[0].pk,
        "after": later and page.items and page.items[-1].pk,
        "search": urlencode(filters),
        "conditions": [
            (words, urlencode({other: value for other, value in filters.items() if other != name}))
            for name, words in in_words(filters, collection).items()
        ],
    }


def _id(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 19 else 0


def _row(item: Item, names: dict[int, str], matcher: Matcher) -> dict[str, Any]:
    article = item.article
    heading = item.text or article.title
    body = "" if item.field else article.abstract
    heading, body = (heading, body) if heading else (body, "")
    spans = matcher.spans(body)
    return {
        **item_fields(item, names),
        "heading": excerpt(heading, matcher.spans(heading)),
        "snippet": excerpt(body, spans) if spans else None,
    }


def checkers_for(request: HttpRequest, collection: Collection) -> list[Collection]:
    """The compliance collections that this one's articles can be sent to."""
    user = signed_in(request)
    if collection.by_sentence or collection.task.has_criteria:
        return []
    return list(visible_collections(user, Role.MANAGER).filter(kind=Collection.Kind.COMPLIANCE))
