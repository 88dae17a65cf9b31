"""The public's addresses, and those by which a collection is published."""

from collections.abc import Callable

from django.urls import URLPattern, URLResolver, include, path

from curation.browsing.atom import feed_response
from curation.browsing.pages import show_article, show_articles
from curation.publishing import api, pages
from curation.publishing.access import View, as_preview, for_the_public


def _published(guard: Callable[[View], View], prefix: str) -> list[URLPattern]:
    """List all that publishing opens. The preview has the same list, so the two cannot differ."""
    return [
        path("", guard(show_articles), name=f"{prefix}-browse"),
        path("<int:item_id>/", guard(show_article), name=f"{prefix}-browse-article"),
        path("feed.atom", guard(feed_response), name=f"{prefix}-feed"),
    ]


public_pages = _published(for_the_public, "public")

collection_pages: list[URLPattern | URLResolver] = [
    path("publishing/", pages.publishing, name="publishing"),
    path("publishing/<slug:scope>/", include(_published(as_preview, "publishing"))),
]

collection_calls = [
    path("publication/", api.publication),
    path("publication/preview/", api.preview),
    path("publication/confirm/", api.confirm),
    path("publication/abstracts/", api.withdraw_abstracts),
]

calls = [path("publications/", api.publications)]
