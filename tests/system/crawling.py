"""Visiting one page of each kind, by following links."""

from urllib.parse import urlsplit

from django.urls import resolve

NOT_PAGES = ("/api/", "/static/", "/welcome/")


def crawl(page, *addresses):
    """Opens each route once for each collection, and yields its route and address while it is open."""
    waiting, seen = list(addresses), set()
    while waiting:
        address = waiting.pop(0)
        match = resolve(urlsplit(address).path)
        if (match.route, match.kwargs.get("slug")) in seen:
            continue
        seen.add((match.route, match.kwargs.get("slug")))
        assert page.goto(address).ok, address
        page.wait_for_selector("#desk:visible, #empty:visible, main:not(:has(#desk))")
        links = page.eval_on_selector_all(
            "a[href]", "all => all.filter(a => a.host === location.host).map(a => a.pathname + a.search)"
        )
        waiting += [link for link in links if not link.startswith(NOT_PAGES) and "/feed.atom" not in link]
        yield match.route, address
