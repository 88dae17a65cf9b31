"""The REST calls that preview, ask for, confirm and withdraw a publication."""

from datetime import datetime
from typing import Annotated, TypedDict

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.accounts.authentication import require_admin, signed_in
from curation.browsing.entries import Entry, entries_for
from curation.browsing.selection import Selection, selected_items
from curation.library.models import Collection
from curation.publishing import services
from curation.publishing.access import SCOPES, publishable_collection, the_public
from curation.publishing.models import Publication
from curation.web.api import replies, validated
from curation.web.links import public_address
from curation.web.paging import listing, page

SAMPLE_SIZE = 20


class ScopeSerializer(serializers.Serializer):
    abstracts = serializers.BooleanField(default=False, help_text="The abstracts may be published too.")


class AskSerializer(ScopeSerializer):
    preview = serializers.CharField(max_length=100, help_text="As `publication/preview/` gave it.")


class PublicationReply(TypedDict):
    collection: str
    public: bool
    abstracts: Annotated[bool, "They are public."]
    url: Annotated[str | None, "Of the public page."]
    waiting: Annotated[bool, "An admin has yet to confirm what was asked."]
    abstracts_asked: bool
    asked_by: str | None
    asked_at: datetime | None
    confirmed_by: str | None
    confirmed_at: datetime | None


class PublicArticleReply(TypedDict):
    title: str
    authors: list[str]
    journal: str
    year: int | None
    pmid: str | None
    doi: str
    retracted: bool
    deleted: Annotated[bool, "From PubMed."]
    abstract: str
    labels: Annotated[dict[str, list[str]], "By how they were given, such as `by a person`."]
    labelled_at: datetime | None


class PublicPreviewReply(TypedDict):
    count: Annotated[int, "The articles that would be public now."]
    sample: Annotated[list[PublicArticleReply], "All that would be shown of the last 20 to arrive."]
    url: Annotated[str, "Of the page on which a manager can see them all."]
    preview: Annotated[str, "Send it with the request."]


@extend_schema(
    summary="Preview what would be public (manager)",
    parameters=[ScopeSerializer],
    responses=replies(200, PublicPreviewReply),
)
@api_view(["GET"])
def preview(request: Request, slug: str) -> Response:
    collection = publishable_collection(request, slug)
    abstracts = validated(ScopeSerializer, request.query_params)["abstracts"]
    audience = the_public(collection, abstracts=abstracts)
    items = selected_items(audience, Selection())
    last = list(items.order_by("-pk").values_list("pk", flat=True)[:SAMPLE_SIZE])
    reply: PublicPreviewReply = {
        "count": items.count(),
        "sample": [_article_fields(entry) for entry in entries_for(audience, last)],
        "url": public_address(request, reverse("publishing-browse", args=[slug, SCOPES[abstracts]])),
        "preview": services.preview_code(collection, abstracts=abstracts),
    }
    return Response(reply)


@extend_schema(
    methods=["GET"], summary="Show what is published (manager)", responses=replies(200, PublicationReply)
)
@extend_schema(
    methods=["POST"],
    summary="Ask an admin to publish the collection (manager)",
    request=AskSerializer,
    responses=replies(200, PublicationReply),
)
@extend_schema(
    methods=["DELETE"],
    summary="Withdraw the publication, or the request for one (manager)",
    responses=replies(204, None),
)
@api_view(["GET", "POST", "DELETE"])
def publication(request: Request, slug: str) -> Response:
    collection = publishable_collection(request, slug)
    if request.method == "DELETE":
        services.withdraw(collection)
        return Response(status=204)
    if request.method == "POST":
        services.ask(collection, signed_in(request), **validated(AskSerializer, request.data))
    return Response(_fields(request, collection, services.publication_of(collection)))


@extend_schema(
    summary="Confirm the request, naming whether it is for abstracts too (admin)",
    request=ScopeSerializer,
    responses=replies(200, PublicationReply),
)
@api_view(["POST"])
def confirm(request: Request, slug: str) -> Response:
    collection = publishable_collection(request, slug)
    services.confirm(collection, require_admin(request), **validated(ScopeSerializer, request.data))
    return Response(_fields(request, collection, services.publication_of(collection)))


@extend_schema(summary="Withdraw only the abstracts (manager)", responses=replies(204, None))
@api_view(["DELETE"])
def withdraw_abstracts(request: Request, slug: str) -> Response:
    services.withdraw_abstracts(publishable_collection(request, slug))
    return Response(status=204)


@extend_schema(
    summary="List the collections that are public or wait to be (admin)",
    **listing(PublicationReply, "publications"),
)
@api_view(["GET"])
def publications(request: Request) -> Response:
    require_admin(request)
    return page(
        request, services.publications(), lambda rows: [_fields(request, row.collection, row) for row in rows]
    )


def _fields(request: Request, collection: Collection, found: Publication | None) -> PublicationReply:
    shown = found or Publication(abstracts_asked=False)
    url = public_address(request, reverse("public-browse", args=[collection.slug]))
    return {
        "collection": collection.slug,
        "public": shown.is_public,
        "abstracts": shown.abstracts,
        "url": url if shown.is_public else None,
        "waiting": bool(found and found.is_waiting),
        "abstracts_asked": shown.abstracts_asked,
        "asked_by": found.asked_by.username if found else None,
        "asked_at": shown.asked_at,
        "confirmed_by": shown.confirmed_by.username if shown.confirmed_by else None,
        "confirmed_at": shown.confirmed_at,
    }


def _article_fields(entry: Entry) -> PublicArticleReply:
    labels = {source: [label.name for label in given] for source, given in entry.labels.items()}
    return {**entry.citation, "abstract": entry.abstract, "labels": labels, "labelled_at": entry.labelled_at}  # type: ignore[typeddict-item]
