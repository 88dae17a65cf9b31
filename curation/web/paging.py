"""Cursor pagination, the same for every list. Rows added or removed meanwhile shift no page."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from curation.web.api import MAX_ID, replies, validated
from curation.web.links import public_address
from curation.web.replies import serializer_for

MAX_PAGE = 1000


class PageSerializer(serializers.Serializer):
    limit = serializers.IntegerField(default=50, min_value=1, max_value=MAX_PAGE)
    cursor = serializers.IntegerField(
        required=False, min_value=0, max_value=MAX_ID, help_text="As the previous page's `next` has it."
    )


def page(
    request: Request, rows: QuerySet[Any], describe: Callable[[list[Any]], Any], *, newest_first: bool = False
) -> Response:
    params = validated(PageSerializer, request.query_params)
    rest = rows.order_by("-pk" if newest_first else "pk")
    if "cursor" in params:
        rest = rest.filter(**{"pk__lt" if newest_first else "pk__gt": params["cursor"]})
    found = list(rest[: params["limit"] + 1])
    cursor = None
    if len(found) > params["limit"]:
        found.pop()
        cursor = found[-1].pk
    count = rows.count() if cursor or "cursor" in params else len(found)
    return page_reply(request, describe(found), count, cursor)


def page_reply(
    request: Request, results: Any, count: int, cursor: int | None, *, more_than_count: bool = False
) -> Response:
    following = None
    if cursor:
        path = replace_query_param(request.get_full_path(), "cursor", cursor)
        following = public_address(request, path)
    uncounted = {"more_than_count": True} if more_than_count else {}
    return Response({"count": count, **uncounted, "next": following, "results": results})


def each(serializer: type[serializers.BaseSerializer]) -> Callable[[list[Any]], Any]:
    return lambda rows: serializer(rows, many=True).data


def listing(
    reply: type,
    operation: str,
    *filters: type[serializers.Serializer],
    paging: type[PageSerializer] = PageSerializer,
) -> dict[str, Any]:
    """Describe a list for `extend_schema`. `reply` is the TypedDict or the serializer of one result."""
    return {
        "methods": ["GET"],
        "operation_id": f"{operation}_list",
        "parameters": [*filters, paging],
        "responses": replies(200, _page_of(serializer_for(reply))),
    }


@cache
def _page_of(serializer: type[serializers.Serializer]) -> serializers.Serializer:
    fields: dict[str, Any] = {
        "count": serializers.IntegerField(help_text="On all pages together."),
        "more_than_count": serializers.BooleanField(required=False, help_text="A search stopped counting."),
        "next": serializers.URLField(allow_null=True),
        "results": serializer(many=True),
    }
    return inline_serializer(f"{serializer.__name__.removesuffix('Serializer')}Page", fields)
