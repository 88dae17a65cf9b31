"""The addresses of the label pages and REST calls."""

from django.urls import path

from curation.labels import api, finding, pages
from curation.labels.vocabularies.views import api as vocabulary_api
from curation.labels.vocabularies.views import pages as vocabulary

collection_pages = [
    path("labels/", pages.labels, name="labels"),
    path("labels/group/", pages.group, name="labels-group"),
    path("labels/imports/", vocabulary.imports, name="labels-imports"),
    path("labels/imports/<int:import_id>/", vocabulary.one_import, name="labels-import"),
    path("labels/imports/<int:import_id>/undo/", vocabulary.undo, name="labels-import-undo"),
    path("labels/<int:label_id>/", pages.edit, name="labels-edit"),
    path("labels/<int:label_id>/merge/", pages.merge, name="labels-merge"),
    path("labels/<int:label_id>/retire/", pages.retire, name="labels-retire"),
    path("labels/<int:label_id>/bring-back/", pages.bring_back, name="labels-bring-back"),
]

collection_calls = [
    path("labels/", api.labels),
    path("labels/search/", finding.search, name="api-label-search"),
    path("labels/groups/", api.groups),
    path("labels/export.csv", vocabulary_api.export, name="api-labels-export"),
    path("labels/imports/", vocabulary_api.imports),
    path("labels/imports/preview/", vocabulary_api.preview),
    path("labels/imports/<int:import_id>/undo/", vocabulary_api.undo),
    path("labels/<int:label_id>/", api.label_detail),
    path("labels/<int:label_id>/merge/", api.merge),
]
