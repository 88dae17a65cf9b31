"""The addresses of the label pages and REST calls."""

from django.urls import path

from curation.labels import api, finding, pages

collection_pages = [
    path("labels/", pages.labels, name="labels"),
    path("labels/<int:label_id>/", pages.edit, name="labels-edit"),
    path("labels/<int:label_id>/merge/", pages.merge, name="labels-merge"),
    path("labels/<int:label_id>/retire/", pages.retire, name="labels-retire"),
    path("labels/<int:label_id>/bring-back/", pages.bring_back, name="labels-bring-back"),
]

collection_calls = [
    path("labels/", api.labels),
    path("labels/search/", finding.search, name="api-label-search"),
    path("labels/<int:label_id>/", api.label_detail),
    path("labels/<int:label_id>/merge/", api.merge),
]
