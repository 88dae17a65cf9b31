"""The pages on which an admin looks after people."""

from django.contrib import messages
from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from curation.accounts import services
from curation.accounts.authentication import require_admin
from curation.accounts.forms import PersonForm
from curation.accounts.models import User
from curation.accounts.sign_on import services as sign_on
from curation.web.errors import Refused
from curation.web.forms.shown_once import redirect_with_secret, render_with_secret
from curation.web.links import public_address
from curation.web.pages import refusals_shown_on, submitted

NEWCOMERS_SHOWN = 200


@never_cache
def people(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    form = PersonForm(submitted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            invited, path = services.invite(**form.cleaned_data)
            return _show_link(request, invited, path)
    everyone = _with_status().order_by("-is_active", "username")
    newcomers = sign_on.newcomers().order_by("-seen_at")[:NEWCOMERS_SHOWN]
    return render(request, "accounts/people.html", {"form": form, "people": everyone, "newcomers": newcomers})


@never_cache
def person(request: HttpRequest, person_id: int) -> HttpResponse:
    admin = require_admin(request)
    user = get_object_or_404(User.objects.select_related("identity"), pk=person_id)
    if request.method != "POST":
        question = request.GET.get("confirm")
        if question in ("demote", "disconnect") or (question == "reset" and user != admin):
            return render(request, f"accounts/{question}.html", {"person": user})
        found = _with_status().get(pk=person_id)
        return render_with_secret(request, "accounts/person.html", {"person": found})
    match action := request.POST.get("action"):
        case "reset" if user != admin:
            path = services.reset_password(user, keep_tokens="keep_tokens" in request.POST)
            return _show_link(request, user, path)
        case "disconnect":
            sign_on.disconnect(user)
            messages.success(request, f"The single sign-on of {user} is disconnected.")
            return redirect("person", person_id)
        case "reactivate":
            return _show_link(request, user, services.reactivate(user))
        case "promote" | "demote":
            services.set_admin(user, action == "promote")
            messages.success(request, f"{user} is {'now' if action == 'promote' else 'no longer'} an admin.")
            return redirect("collections") if user == admin else redirect("person", person_id)
    raise Refused("That cannot be done to this person.")


def _show_link(request: HttpRequest, user: User, path: str) -> HttpResponse:
    return redirect_with_secret(request, reverse("person", args=[user.pk]), public_address(request, path))


def _with_status() -> QuerySet[User]:
    has_link = Exists(services.usable_links().filter(user=OuterRef("pk")))
    has_way_in = ExpressionWrapper(services.has_way_in(), BooleanField())
    people = User.objects.annotate(has_link=has_link, has_way_in=has_way_in).select_related("identity")
    return people.prefetch_related("memberships__collection")
