"""A selection's newly labelled articles as an Atom feed, for any audience."""

import hashlib
import uuid
from datetime import datetime
from urllib.parse import urlencode

from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.cache import get_conditional_response
from django.utils.feedgenerator import Atom1Feed
from django.utils.http import quote_etag

from curation.browsing.audience import Audience
from curation.browsing.entries import Entry, entries_for
from curation.browsing.selection import Selection, selected_items
from curation.browsing.summary import labellings
from curation.exchange.formats.writers.text import NOT_IN_XML
from curation.library.models import Collection
from curation.web.links import public_address

MOST_ENTRIES = 100
MEDIA_TYPE = "application/atom+xml"


class SteadyFeed(Atom1Feed):
    """While it is empty, it gives its own date and not the present time, so that it stays the same."""

    def latest_post_date(self) -> datetime:
        return super().latest_post_date() if self.items else self.feed["created_at"]


def feed_response(
    request: HttpRequest, audience: Audience, selection: Selection | None = None
) -> HttpResponse:
    """Return the feed, or 304. Without a selection, the request's parameters give one.

    It has an ETag but no Last-Modified, since a retraction or an undo changes it without a later date.
    """
    selection = selection or Selection.read(audience.collection, request.GET)
    site = public_address(request, "/").removesuffix("/")
    content = _feed(site, audience, selection).writeString("utf-8").encode()
    etag = quote_etag(hashlib.sha256(content).hexdigest()[:32])
    headers = {"ETag": etag, "Cache-Control": "private, no-cache"}
    response = HttpResponse(content, content_type=SteadyFeed.content_type, headers=headers)
    return get_conditional_response(request, etag=etag, response=response) or response


def _feed(site: str, audience: Audience, selection: Selection) -> SteadyFeed:
    collection = audience.collection
    query = f"?{urlencode(params)}" if (params := selection.params()) else ""
    # No link to itself: a feed reader might follow that, and so lose the key.
    feed = SteadyFeed(
        title=_in_xml(": ".join(filter(None, [collection.name, selection.title]))),
        link=site + audience.link("browse") + query,
        description=None,
        subtitle="Newly included articles" if collection.task.seeks_positives else "Newly labelled articles",
        author_name=_in_xml(collection.name),
        feed_guid=_lasting_id(collection, _feed_name(collection, selection)),
        created_at=collection.created_at,
    )
    for entry in entries_for(audience, _newest_labelled(audience, selection)):
        if entry.link:
            _add_entry(feed, site, collection, entry)
    return feed


def _add_entry(feed: SteadyFeed, site: str, collection: Collection, entry: Entry) -> None:
    title = "Retracted: " * entry.citation["retracted"] + (entry.citation["title"] or "Untitled")
    summary = render_to_string("browsing/feed_entry.html", {"entry": entry, "collection": collection})
    feed.add_item(
        title=_in_xml(title),
        link=site + entry.link,
        description=_in_xml(summary.strip()),
        unique_id=_lasting_id(collection, f"item {entry.id}"),
        updateddate=entry.labelled_at or collection.created_at,
        categories=[_in_xml(label.name) for labels in entry.labels.values() for label in labels],
    )


def _newest_labelled(audience: Audience, selection: Selection) -> list[int]:
    """Read the log backwards, until it has named enough of the selected items."""
    is_selected = Exists(selected_items(audience, selection).filter(pk=OuterRef("item")))
    log = (
        labellings(audience.collection.decisions.filter(is_selected))
        .order_by("-pk")
        .values_list("item", flat=True)
    )
    length = 3 * MOST_ENTRIES  # An item may have several decisions.
    while True:
        named = list(log[:length])
        items = list(dict.fromkeys(named))
        if len(items) >= MOST_ENTRIES or len(named) < length:
            return items[:MOST_ENTRIES]
        length *= 4


def _feed_name(collection: Collection, selection: Selection) -> str:
    """Name the selection by its labels' ids, which a rename leaves alone."""
    ids = collection.label_snapshot().by_exact_name
    return (
        f"feed {urlencode(selection.params(labels=tuple(str(ids.get(name)) for name in selection.labels)))}"
    )


def _lasting_id(collection: Collection, name: str) -> str:
    """Return an id that is the same under any address, for any reader, and after a restore."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"litcurate {collection.created_at.isoformat()} {name}").urn


def _in_xml(text: str) -> str:
    return NOT_IN_XML.sub(" ", text)
