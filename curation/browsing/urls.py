"""The addresses of the browsing pages and the feed."""

from django.urls import path

from curation.browsing import views

collection_pages = [
    path("browse/", views.articles, name="browse"),
    path("browse/<int:item_id>/", views.article, name="browse-article"),
    path("browse/new/", views.new, name="browse-new"),
    path("browse/feeds/", views.feeds, name="browse-feeds"),
    path("browse/feeds/<int:key_id>/revoke/", views.revoke, name="browse-revoke"),
]

collection_calls = [path("feed.atom", views.feed, name="feed")]
