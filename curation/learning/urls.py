"""The addresses of learning's pages and REST calls."""

from django.urls import path

from curation.learning.automation import api as automation_api
from curation.learning.automation.pages import automation
from curation.learning.outside.views import api as outside_api
from curation.learning.outside.views import pages as outside_pages
from curation.learning.views import api, pages, review_api

collection_pages = [
    path("models/", pages.models, name="models"),
    path("models/<int:number>/", pages.version_detail, name="version"),
    path("models/<int:number>/live/", pages.make_live, name="make-live"),
    path("models/rollback/", pages.roll_back, name="roll-back"),
    path("models/imports/", pages.adopt, name="adopt"),
    path("policy/", pages.policy, name="policy"),
    path("automation/", automation, name="automation"),
    path("second-look/", pages.second_look, name="second-look"),
    path("sources/", outside_pages.sources, name="outside-sources"),
    path("sources/<int:source_id>/remove/", outside_pages.remove, name="remove-source"),
    path("llm/", outside_pages.llm, name="llm"),
]

collection_calls = [
    path("trainings/", api.trainings),
    path("models/", api.list_versions),
    path("models/<int:number>/live/", api.make_live),
    path("models/<int:number>/download/", api.download, name="download-version"),
    path("models/rollback/", api.roll_back),
    path("models/imports/", api.adopt),
    path("policy/", api.policy),
    path("queues/<str:queue>/next/", review_api.next_in_queue),
    path("items/<int:item_id>/similar/", review_api.similar),
    path("items/<int:item_id>/scores/", review_api.all_scores),
    path("automation/", automation_api.automation),
    path("automation/test/", automation_api.test_now),
    path("automation/stop/", automation_api.stop),
    path("automation/withdraw/", automation_api.withdraw),
    path("predict/", api.predict),
    path("suggestions/", outside_api.suggestions),
    path("sources/", outside_api.sources),
    path("sources/<int:source_id>/", outside_api.source),
    path("llm/", outside_api.llm),
]
