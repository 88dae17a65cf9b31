"""The addresses for reviewing, below a collection's."""

from django.urls import path

from curation.review.bulk import api as bulk_api
from curation.review.bulk import pages as bulk_pages
from curation.review.evidence import views as evidence
from curation.review.search import api as search_api
from curation.review.search import pages as search_pages
from curation.review.views import api, choices, pages

collection_pages = [
    path("review/", pages.review, name="review"),
    path("adjudicate/", pages.adjudicate, name="adjudicate"),
    path("history/", pages.history, name="history"),
    path("sampling/", pages.sampling, name="sampling"),
    path("evidence/", evidence.rule_page, name="evidence"),
    path("items/", search_pages.items, name="items"),
    path("batches/", bulk_pages.batch_list, name="items-batches"),
    path("batches/new/", bulk_pages.new_batch, name="items-new-batch"),
    path("batches/<int:batch_id>/", bulk_pages.batch, name="items-batch"),
    path("batches/<int:batch_id>/undo/", bulk_pages.undo, name="undo-batch"),
    path("grid/", bulk_pages.grid, name="grid"),
    path("items/<int:item_id>/", pages.item_detail, name="item"),
]

collection_calls = [
    path("next/", api.next_item),
    path("decisions/", api.decide),
    path("decisions/<int:decision_id>/undo/", api.undo),
    path("skips/", api.skip),
    path("progress/", api.progress),
    path("sampling/", api.sampling),
    path("evidence/", evidence.rule),
    path("items/", search_api.items),
    path("batches/", bulk_api.batch_list),
    path("batches/<int:batch_id>/", bulk_api.batch_detail),
    path("batches/<int:batch_id>/confirm/", bulk_api.confirm),
    path("batches/<int:batch_id>/undo/", bulk_api.undo),
    path("grid/next/", bulk_api.grid_next),
    path("grid/accept/", bulk_api.grid_accept),
    path("grid/undo/", bulk_api.grid_undo),
    path("items/<int:item_id>/", api.item_detail),
    path("items/<int:item_id>/evidence/", api.label_evidence),
    path("choices/", choices.choices),
]
