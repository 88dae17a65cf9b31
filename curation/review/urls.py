from django.urls import path

from curation.review import api, pages

collection_pages = [
    path("review/", pages.review, name="review"),
    path("items/", pages.items, name="items"),
    path("items/<int:item_id>/", pages.item_detail, name="item"),
]

collection_calls = [
    path("next/", api.next_item),
    path("decisions/", api.decide),
    path("decisions/<int:decision_id>/undo/", api.undo),
    path("skips/", api.skip),
    path("progress/", api.progress),
    path("items/", api.items),
    path("items/<int:item_id>/", api.item_detail),
]
