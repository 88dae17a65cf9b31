"""The REST call that lists and searches items."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.library.access import collection_for
from curation.review.search.paging import find_page
from curation.review.search.serializers import ItemSearchSerializer
from curation.review.views.replies import ItemReply, items_with_sentences
from curation.web.api import validated
from curation.web.paging import PageSerializer, listing, page_reply


class ItemPageSerializer(PageSerializer):
    count_all = serializers.BooleanField(default=False, help_text="Count every hit, however long that takes.")


@extend_schema(
    summary="List or search the items",
    **listing(ItemReply, "collections_items", ItemSearchSerializer, paging=ItemPageSerializer),
)
@api_view(["GET"])
def items(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    params = validated(ItemPageSerializer, request.query_params)
    filters = validated(ItemSearchSerializer, request.query_params)
    cursor = params.get("cursor", 0)
    page = find_page(collection, filters, params["limit"], after=cursor, count_all=params["count_all"])
    names = collection.label_names()
    results = items_with_sentences(page.items, names)
    following = page.items[-1].pk if page.goes_on and results else None
    return page_reply(request, results, page.total, following, more_than_count=page.has_more_than_total)
