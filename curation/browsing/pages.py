"""The browsing pages, for any audience. Whoever calls them has checked access."""

from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from curation.browsing.audience import Audience
from curation.browsing.entries import Entry, entries_for
from curation.browsing.facets import Facets
from curation.browsing.new_articles import rank_new_articles
from curation.browsing.selection import Selection, as_filters, selected_items
from curation.browsing.summary import MOST_RANKED, Summary, summarise
from curation.library.labels.search import MAX_QUERY
from curation.library.search.index import MAX_QUERY_LENGTH
from curation.review.evidence.display import highlighted_sections
from curation.review.search.snippets import Matcher, excerpt
from curation.web import plots
from curation.web.api import MAX_ID
from curation.web.errors import Refused

PAGE_SIZE = 20
SORTS = {"relevance": "Relevance", "newest": "Newest", "oldest": "Oldest"}
MOST_YEARS = 20


def show_articles(request: HttpRequest, audience: Audience) -> HttpResponse:
    """Render the search, the facets, the trend and one page of concluded articles."""
    try:
        context = _results(request, audience, Selection.read(audience.collection, request.GET))
    except Refused as refusal:
        context = {"problem": str(refusal)}
    return _render(request, audience, "articles", longest_search=MAX_QUERY_LENGTH, **context)


def show_article(request: HttpRequest, audience: Audience, item_id: int) -> HttpResponse:
    is_shown = item_id <= MAX_ID and selected_items(audience, Selection()).filter(pk=item_id).exists()
    entries = entries_for(audience, [item_id]) if is_shown else []
    if not entries:
        raise Http404("There is no such article.")
    sections = highlighted_sections(entries[0].abstract, [])
    return _render(request, audience, "article", entry=entries[0], sections=sections)


def show_new(request: HttpRequest, audience: Audience, *, by_model: bool = False) -> HttpResponse:
    """Render what the saved queries have brought. `by_model` is only for those who may see suggestions."""
    page = Paginator(rank_new_articles(audience, by_model=by_model), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    queries = dict(page.object_list)
    entries = entries_for(audience, list(queries))
    rows = [_row(entry, Matcher("")) | {"queries": queries[entry.id]} for entry in entries]
    has_queries = audience.collection.saved_queries.exists()
    return _render(request, audience, "new", page=page, rows=rows, by_model=by_model, has_queries=has_queries)


def _render(request: HttpRequest, audience: Audience, name: str, **context: Any) -> HttpResponse:
    shared = {"collection": audience.collection, "audience": audience, "home": audience.link("browse")}
    return render(request, f"browsing/{name}.html", audience.context | shared | context)


def _results(request: HttpRequest, audience: Audience, selection: Selection) -> dict[str, Any]:
    collection = audience.collection
    sorts = {name: title for name, title in SORTS.items() if selection.q or name != "relevance"}
    sort = asked if (asked := request.GET.get("sort", "")) in sorts else next(iter(sorts))
    summary = summarise(audience, selection, sort, by_week=request.GET.get("by") == "week")
    page = Paginator(summary.ids, PAGE_SIZE).get_page(request.GET.get("page"))
    matcher = Matcher(selection.q)
    entries = entries_for(audience, [int(pk) for pk in page.object_list])
    years = _charted_years(summary)
    context = {
        "selection": selection,
        "query": urlencode(selection.params()),
        "conditions": _conditions(selection),
        "sort": sort,
        "sorts": sorts,
        "page": page,
        "most_ranked": MOST_RANKED,
        "rows": [_row(entry, matcher) for entry in entries if entry.link],
        "feed": audience.link("feed"),
        "export": urlencode(as_filters(collection, selection)),
        "trend": _trend(summary, years),
        "first_year": years.start,
        "earlier": sum(count for year, count in summary.years.items() if year < years.start),
        "by_week": bool(summary.weeks),
        "has_years": len(summary.years) > 1,
        "undated": len(summary.ids) - sum(summary.years.values()),
    }
    if not collection.task.fixed_labels:
        facets = Facets(collection, selection, summary.labels)
        find = request.GET.get("find", "").strip()[:MAX_QUERY]
        level = facets.named(find) if find else facets.from_the_top()
        retired = summary.labels.keys() - facets.tree.snapshot.offered
        can_find = bool(find or level.unlisted or facets.tree.parents or retired)
        context |= {"level": level, "find": find, "can_find": can_find}
    return context


def _conditions(selection: Selection) -> list[tuple[str, str]]:
    """Return each condition in words, with the query that leaves it out."""
    without: list[tuple[str, dict[str, Any]]] = [
        (selection.q, {"q": ""}),
        *(
            (name, {"labels": tuple(other for other in selection.labels if other != name)})
            for name in selection.labels
        ),
        (selection.years, {"min_year": None, "max_year": None}),
    ]
    return [(words, urlencode(selection.params(**changes))) for words, changes in without if words]


def _charted_years(summary: Summary) -> range:
    plausible = [year for year in summary.years if year <= timezone.now().year + 1]
    if not plausible:
        return range(0)
    return range(max(min(plausible), max(plausible) - MOST_YEARS + 1), max(plausible) + 1)


def _trend(summary: Summary, years: range) -> dict[str, Any] | None:
    if summary.weeks:
        names = [f"{monday.day} {monday:%b}" for monday in summary.weeks]
        series = {"Articles": list(summary.weeks.values())}
        return plots.columns("Articles by the week they were labelled", names, series, named_every=4)
    if not years:
        return None
    series = {"Articles": [summary.years.get(year, 0) for year in years]}
    every = -(-len(years) // 4)
    return plots.columns("Articles by year of publication", list(map(str, years)), series, named_every=every)


def _row(entry: Entry, matcher: Matcher) -> dict[str, Any]:
    title = entry.citation["title"] or "Untitled"
    return {
        "entry": entry,
        "heading": excerpt(title, matcher.spans(title), whole=True),
        "snippet": excerpt(entry.abstract, matcher.spans(entry.abstract)) if entry.abstract else None,
    }
