"""The REST call that lists and searches items."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.library.access import collection_and_role
from curation.library.models import Role
from curation.review.search.concluded import concluded_filters
from curation.review.search.paging import find_page
from curation.review.search.serializers import ItemSearchSerializer
from curation.review.views.replies import ItemReply, for_reader, items_with_sentences
from curation.web.api import validated
from curation.web.paging import PageSerializer, listing, page_reply


class ItemPageSerializer(PageSerializer):
    count_all = serializers.BooleanField(default=False, help_text="Count every hit, however long that takes.")


@extend_schema(
    summary="List or search the items. A reader finds only the concluded ones.",
    **listing(ItemReply, "collections_items", ItemSearchSerializer, paging=ItemPageSerializer),
)
@api_view(["GET"])
def items(request: Request, slug: str) -> Response:
    collection, role = collection_and_role(request, slug)
    params = validated(ItemPageSerializer, request.query_params)
    filters = validated(ItemSearchSerializer, request.query_params)
    if role == Role.READER:
        filters = concluded_filters(collection, filters)
    cursor = params.get("cursor", 0)
    page = find_page(collection, filters, params["limit"], after=cursor, count_all=params["count_all"])
    names = collection.label_names()
    results = items_with_sentences(page.items, names)
    if role == Role.READER:
        results = [for_reader(each) for each in results]
    following = page.items[-1].pk if page.goes_on and results else None
    return page_reply(request, results, page.total, following, more_than_count=page.has_more_than_total)
