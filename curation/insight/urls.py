from django.urls import path

from curation.insight import pages

collection_pages = [
    path("", pages.overview, name="overview"),
]
