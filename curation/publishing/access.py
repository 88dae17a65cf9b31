"""Who may publish a collection, and who may read one that is published."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from math import ceil

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from curation.accounts.attempts import client_address
from curation.browsing.audience import Audience
from curation.library.access import collection_for
from curation.library.models import Collection, Role
from curation.publishing.models import Publication
from curation.publishing.services import preview_code
from curation.web.middleware import problem_in_place
from curation.web.throttling import allows_visit, seconds_to_wait

type View = Callable[..., HttpResponse]

SCOPES = {False: "titles", True: "abstracts"}  # As a preview's address says whether it has abstracts.


def publishable_collection(request: HttpRequest, slug: str) -> Collection:
    collection = collection_for(request, slug, Role.MANAGER)
    if collection.by_sentence:
        raise Http404("Only a topics or screening collection can be published.")
    return collection


def the_public(collection: Collection, *, abstracts: bool) -> Audience:
    return Audience(collection, abstracts, public=True, routes="public-", frame="publishing/public.html")


def for_the_public(show: View) -> View:
    """Make a view that shows a published collection to anyone. No cache may keep it past a withdrawal."""

    @login_not_required
    @require_safe
    @never_cache
    @wraps(show)
    def view(request: HttpRequest, slug: str, **ids: int) -> HttpResponse:
        if not allows_visit(client_address(request)):
            refusal = problem_in_place(request, 429, "Too many requests. Try again in a minute.")
            refusal["Retry-After"] = ceil(seconds_to_wait())
            return refusal
        found = Publication.objects.select_related("collection").filter(collection__slug=slug).first()
        if found is None or not found.is_public:
            raise Http404
        return show(request, the_public(found.collection, abstracts=found.abstracts), **ids)

    return view


def as_preview(show: View) -> View:
    """Make a view that shows a manager the same, with links that stay within the preview."""

    @require_safe
    @wraps(show)
    def view(request: HttpRequest, slug: str, scope: str, **ids: int) -> HttpResponse:
        collection = publishable_collection(request, slug)
        if scope not in SCOPES.values():
            raise Http404
        abstracts = scope == SCOPES[True]
        audience = replace(
            the_public(collection, abstracts=abstracts),
            routes="publishing-",
            link_args=(slug, scope),
            context={"preview": preview_code(collection, abstracts=abstracts)},
        )
        return show(request, audience, **ids)

    return view
