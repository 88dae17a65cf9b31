from django.urls import path

from curation.learning import api, pages

collection_pages = [
    path("models/", pages.models, name="models"),
    path("models/<int:number>/", pages.version_detail, name="version"),
    path("models/<int:number>/live/", pages.make_live, name="make-live"),
]

collection_calls = [
    path("trainings/", api.trainings),
    path("models/", api.versions),
    path("predict/", api.predict),
]
