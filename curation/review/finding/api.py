from functools import partial
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.library.access import collection_for
from curation.library.models import Collection, Item
from curation.review import serializers
from curation.review.finding.filters import find_items
from curation.review.finding.serializers import ItemSearchSerializer
from curation.web.api import validated
from curation.web.paging import listing, page


@extend_schema(
    summary="List or search the items",
    **listing(serializers.ItemSerializer, "collections_items", ItemSearchSerializer),
)
@api_view(["GET"])
def items(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    found = find_items(collection, **validated(ItemSearchSerializer, request.query_params))
    return page(request, serializers.with_details(collection, found), partial(_described, collection))


def _described(collection: Collection, items: list[Item]) -> list[dict[str, Any]]:
    names = collection.label_names()
    return [serializers.item_with_sentences(item, names) for item in items]
