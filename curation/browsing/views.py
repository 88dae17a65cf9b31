"""The members' browsing pages, their page of feeds, and the feed's REST call."""

from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view, authentication_classes
from rest_framework.request import Request
from rest_framework.settings import api_settings

from curation.accounts.authentication import signed_in
from curation.browsing import keys, pages
from curation.browsing.atom import MEDIA_TYPE, MOST_ENTRIES, feed_response
from curation.browsing.audience import Audience
from curation.browsing.models import FeedKey
from curation.browsing.selection import Selection
from curation.library.access import collection_for
from curation.library.models import Role
from curation.library.views.label_finder import SEPARATOR
from curation.library.views.pages import frame
from curation.web.api import MAX_ID
from curation.web.downloads import file_replies
from curation.web.errors import Refused
from curation.web.forms.shown_once import redirect_with_secret, render_with_secret
from curation.web.links import public_address


def _members(request: HttpRequest, slug: str) -> Audience:
    collection = collection_for(request, slug, Role.READER)
    return Audience(collection, context=frame(request, collection))


def articles(request: HttpRequest, slug: str) -> HttpResponse:
    return pages.show_articles(request, _members(request, slug))


def article(request: HttpRequest, slug: str, item_id: int) -> HttpResponse:
    return pages.show_article(request, _members(request, slug), item_id)


def new(request: HttpRequest, slug: str) -> HttpResponse:
    audience = _members(request, slug)
    return pages.show_new(request, audience, by_model=not audience.context["only_reads"])


@never_cache
def feeds(request: HttpRequest, slug: str) -> HttpResponse:
    """List the visitor's feeds, and offer a key to the one that the address describes."""
    audience = _members(request, slug)
    collection = audience.collection
    user = signed_in(request)
    if request.method == "POST":
        return redirect_with_secret(request, request.path, keys.issue_key(collection, user, request.GET))
    selection = Selection.read(collection, request.GET)
    own = collection.feed_keys.filter(user=user).order_by("-pk")
    context = {
        "audience": audience,
        "selection": selection,
        "query": urlencode(selection.params()),
        "address": public_address(request, audience.link("feed")),
        "keys": [(key, _as_written(key).title) for key in own],
        "most_entries": MOST_ENTRIES,
    }
    return render_with_secret(request, "browsing/feeds.html", audience.context | context)


def _as_written(key: FeedKey) -> Selection:
    """Return a key's selection unchecked, so that it can be revoked even if its label has gone."""
    filters = dict(key.filters)
    return Selection(labels=tuple(filter(None, filters.pop("label", "").split(SEPARATOR))), **filters)


@require_POST
def revoke(request: HttpRequest, slug: str, key_id: int) -> HttpResponse:
    keys.revoke_key(collection_for(request, slug, Role.READER), signed_in(request), min(key_id, MAX_ID))
    messages.success(request, "The feed's address is revoked.")
    return redirect("browse-feeds", slug)


@extend_schema(
    operation_id="collections_feed",
    summary="Follow the newly labelled articles, as an Atom feed",
    parameters=[
        OpenApiParameter("label", many=True, description="It, or a narrower one. Of several, each."),
        OpenApiParameter("q", description="A search, as for `items/`."),
        OpenApiParameter("min_year", int),
        OpenApiParameter("max_year", int),
        OpenApiParameter("key", description="From the Feeds page. It stands for a token and the filters."),
    ],
    responses=file_replies([MEDIA_TYPE]) | {304: None},
)
@api_view(["GET", "HEAD"])
@authentication_classes([keys.FeedKeyAuthentication, *api_settings.DEFAULT_AUTHENTICATION_CLASSES])
def feed(request: Request, slug: str) -> HttpResponse:
    collection = collection_for(request, slug, Role.READER)
    if not isinstance(request.auth, FeedKey):
        return feed_response(request, Audience(collection))
    if len(request.query_params) > 1:
        raise Refused("A key opens only its own feed. Give no other parameter with it.", field="key")
    return feed_response(request, Audience(collection), Selection.read(collection, request.auth.filters))
