"""The REST calls about webhooks."""

from datetime import datetime
from typing import Annotated, Any, TypedDict

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.accounts.authentication import signed_in
from curation.web.api import ErrorSerializer, replies, validated
from curation.web.paging import listing, page
from curation.webhooks import services
from curation.webhooks.models import SUBSCRIBABLE, Delivery
from curation.webhooks.views.access import administered, webhook_for, with_counts


class WebhookRequestSerializer(serializers.Serializer):
    url = serializers.CharField(max_length=services.LONGEST_URL, help_text="Each message is posted to it.")
    events = serializers.ListField(
        child=serializers.ChoiceField([event.value for event in SUBSCRIBABLE]),
        min_length=1,
        max_length=20,
        help_text="`item.decided` brings `item.reopened` with it.",
    )


class DeliveryFilterSerializer(serializers.Serializer):
    state = serializers.ChoiceField(Delivery.State.choices, required=False)


class WebhookReply(TypedDict):
    id: int
    url: str
    events: list[str]
    paused: Annotated[bool, "A backup has been restored, so nothing is sent until it is resumed."]
    waiting: Annotated[int, "Messages that are yet to be delivered."]
    failed: Annotated[int, "Messages that have been given up."]
    created_by: str
    created_at: datetime


class NewWebhookReply(WebhookReply):
    secret: Annotated[str, "It signs the messages, and is never shown again."]


class DeliveryReply(TypedDict):
    id: int
    message_id: Annotated[str, "Its `webhook-id` header."]
    event: str
    subject: Annotated[dict[str, Any], "The job, or the ids of the items or the document, that it is about."]
    state: Annotated[str, serializers.ChoiceField(Delivery.State.choices)]
    attempts: int
    status: Annotated[int | None, "Of the last reply."]
    problem: Annotated[str, "Why the last attempt failed, if it did."]
    created_at: datetime
    attempted_at: datetime | None
    due_at: Annotated[datetime | None, "When it is tried next."]


def _webhook_fields(webhook: Any) -> dict[str, Any]:
    return _fields(webhook, WebhookReply) | {"created_by": webhook.created_by.username}


def _fields(row: object, reply: type) -> dict[str, Any]:
    return {name: getattr(row, name) for name in reply.__annotations__}


@extend_schema(summary="List the webhooks (admin)", **listing(WebhookReply, "collections_webhooks"))
@extend_schema(
    methods=["POST"],
    summary="Add a webhook (admin)",
    request=WebhookRequestSerializer,
    responses=replies(201, NewWebhookReply),
)
@api_view(["GET", "POST"])
def webhooks(request: Request, slug: str) -> Response:
    collection = administered(request, slug)
    if request.method != "POST":
        return page(request, with_counts(collection), lambda rows: list(map(_webhook_fields, rows)))
    wanted = validated(WebhookRequestSerializer, request.data)
    added, secret = services.add_webhook(collection, signed_in(request), **wanted)
    described = _webhook_fields(with_counts(collection).get(pk=added.pk))
    return Response(described | {"secret": secret}, status=201, headers={"Cache-Control": "no-store"})


@extend_schema(methods=["GET"], summary="Show a webhook (admin)", responses=replies(200, WebhookReply))
@extend_schema(
    methods=["DELETE"],
    summary="Remove a webhook, with its log (admin)",
    responses={204: None, "4XX": ErrorSerializer},
)
@api_view(["GET", "DELETE"])
def webhook(request: Request, slug: str, webhook_id: int) -> Response:
    found = webhook_for(request, slug, webhook_id)
    if request.method != "DELETE":
        return Response(_webhook_fields(found))
    services.remove_webhook(found)
    return Response(status=204)


@extend_schema(summary="Send a test message (admin)", request=None, responses=replies(202, DeliveryReply))
@api_view(["POST"])
def test(request: Request, slug: str, webhook_id: int) -> Response:
    delivery = services.send_test(webhook_for(request, slug, webhook_id))
    return Response(_fields(delivery, DeliveryReply), status=202)


@extend_schema(
    summary="End a pause, and send all that is waiting or has failed (admin)",
    request=None,
    responses=replies(200, WebhookReply),
)
@api_view(["POST"])
def resume(request: Request, slug: str, webhook_id: int) -> Response:
    services.resume(webhook_for(request, slug, webhook_id))
    return Response(_webhook_fields(webhook_for(request, slug, webhook_id)))


@extend_schema(
    summary="List a webhook's messages, newest first (admin)",
    **listing(DeliveryReply, "collections_webhooks_deliveries", DeliveryFilterSerializer),
)
@api_view(["GET"])
def deliveries(request: Request, slug: str, webhook_id: int) -> Response:
    log = webhook_for(request, slug, webhook_id).deliveries
    found = log.filter(**validated(DeliveryFilterSerializer, request.query_params))
    return page(request, found, lambda rows: [_fields(row, DeliveryReply) for row in rows], newest_first=True)


@extend_schema(summary="Send a message again (admin)", request=None, responses=replies(202, DeliveryReply))
@api_view(["POST"])
def resend(request: Request, slug: str, webhook_id: int, delivery_id: int) -> Response:
    delivery = get_object_or_404(webhook_for(request, slug, webhook_id).deliveries, pk=delivery_id)
    services.send_again(delivery)
    return Response(_fields(delivery, DeliveryReply), status=202)
