"""The pages on which an admin looks after people."""

from django.conf import settings
from django.contrib import messages
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from curation.accounts import services
from curation.accounts.authentication import require_admin
from curation.accounts.forms import PersonForm
from curation.accounts.models import User
from curation.web.errors import Refused
from curation.web.pages import refusals_shown_on, submitted


@never_cache
def people(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    form = PersonForm(submitted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            invited, path = services.invite(**form.cleaned_data)
            return _person_page(request, invited.pk, path)
    everyone = _with_status().order_by("-is_active", "username")
    return render(request, "accounts/people.html", {"form": form, "people": everyone})


@never_cache
def person(request: HttpRequest, person_id: int) -> HttpResponse:
    admin = require_admin(request)
    user = get_object_or_404(User, pk=person_id)
    if request.method != "POST":
        if request.GET.get("confirm") == "reset" and user != admin:
            return render(request, "accounts/reset.html", {"person": user})
        return _person_page(request, person_id)
    match action := request.POST.get("action"):
        case "reset" if user != admin:
            return _person_page(request, person_id, services.reset_password(user))
        case "reactivate":
            return _person_page(request, person_id, services.reactivate(user))
        case "promote" | "demote":
            services.set_admin(user, action == "promote")
            messages.success(request, f"{user} is {'now' if action == 'promote' else 'no longer'} an admin.")
            return redirect("collections") if user == admin else redirect("person", person_id)
    raise Refused("That cannot be done to this person.")


def _person_page(request: HttpRequest, person_id: int, path: str = "") -> HttpResponse:
    link = path and (settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path))
    return render(request, "accounts/person.html", {"person": _with_status().get(pk=person_id), "link": link})


def _with_status() -> QuerySet[User]:
    has_link = Exists(services.usable_links().filter(user=OuterRef("pk")))
    return User.objects.annotate(has_link=has_link).prefetch_related("memberships__collection")
