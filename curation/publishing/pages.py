"""The page on which a manager asks to publish a collection, and an admin confirms it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from curation.accounts.authentication import require_admin, signed_in
from curation.library.models import Collection
from curation.library.views.pages import render_in
from curation.publishing import services
from curation.publishing.access import publishable_collection
from curation.web.errors import Refused
from curation.web.links import public_address


def publishing(request: HttpRequest, slug: str) -> HttpResponse:
    collection = publishable_collection(request, slug)
    if request.method == "POST":
        messages.success(request, _act(request, collection))
        return redirect("publishing", slug)
    publication = services.publication_of(collection)
    address = public_address(request, reverse("public-browse", args=[collection.slug]))
    return render_in(
        request, collection, "publishing/publishing.html", publication=publication, address=address
    )


def _act(request: HttpRequest, collection: Collection) -> str:
    """Do what the pressed button says, and return a sentence about it."""
    abstracts = "abstracts" in request.POST
    match request.POST.get("action"):
        case "ask":
            preview = request.POST.get("preview", "")
            if services.ask(collection, signed_in(request), abstracts=abstracts, preview=preview).is_waiting:
                return "Your request is saved."
            return "The collection is public already." if abstracts else "It is public without abstracts."
        case "confirm":
            services.confirm(collection, require_admin(request), abstracts=abstracts)
            return "The collection is published."
        case "withdraw":
            services.withdraw(collection)
            return "The collection is private."
        case "withdraw-abstracts":
            services.withdraw_abstracts(collection)
            return "The abstracts are private."
    raise Refused("The form was incomplete. Send it again from its page.")
