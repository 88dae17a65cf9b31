"""The pages of single sign-on: going to the provider, coming back, waiting, and admitting a newcomer."""

from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, logout, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from curation.accounts.attempts import client_address
from curation.accounts.authentication import require_admin, signed_in
from curation.accounts.forms import CurrentPasswordForm, UsernameForm
from curation.accounts.models import Identity, User
from curation.accounts.services import identities
from curation.accounts.sign_on import services
from curation.accounts.sign_on.services import Claims, Purpose
from curation.web.errors import Refused
from curation.web.links import own_hosts
from curation.web.pages import refusals_shown_on, submitted
from curation.web.throttling import allows_visit
lazy from curation.accounts.sign_on import protocol

NEWCOMER = "newcomer"  # The session's key for the identity that waits.


def context(request: HttpRequest) -> dict[str, Any]:
    """Tell every template the ways to sign in. The newcomers are counted only if it asks."""
    return {
        "provider_name": settings.SIGN_ON and settings.SIGN_ON.name,
        "passwords_allowed": settings.PASSWORDS,
        "count_newcomers": lambda: services.newcomers().count(),
    }


def needs_provider(view: Any) -> Any:
    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not settings.SIGN_ON:
            raise Http404
        return view(request, **arguments)

    return never_cache(checked)


def go_to_provider(request: HttpRequest, purpose: Purpose) -> HttpResponse:
    """Answer a form with a page that moves on to the provider.

    A redirect would be blocked by our `form-action` policy, which cannot list the provider's own redirects.
    """
    url = protocol.authorization_url(request, purpose)
    response = render(request, "accounts/sign_on/leaving.html", {"url": url})
    response["Refresh"] = f"0; url={url}"
    return response


@login_not_required
@needs_provider
@require_GET
def start(request: HttpRequest) -> HttpResponse:
    wanted = request.GET.get("next", "")
    is_ours = url_has_allowed_host_and_scheme(wanted, own_hosts(request), require_https=request.is_secure())
    purpose = Purpose(next=wanted) if is_ours else Purpose()
    if not allows_visit(client_address(request), "sign-on"):
        return _back_with(request, Refused("Too many tries. Try again in a minute."), purpose)
    request.session.clear_expired()  # Each visit here stores a session, with no account.
    try:
        return HttpResponseRedirect(protocol.authorization_url(request, purpose))
    except Refused as refusal:
        return _back_with(request, refusal, purpose)


@login_not_required
@needs_provider
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    """Finish what the browser went to the provider for, and redirect, so that no page keeps the code."""
    purpose = Purpose()
    try:
        purpose = protocol.purpose_of(request)
        claims = protocol.verified_claims(request)
        if "user" in purpose:
            return _connect(request, purpose["user"], claims)
        if "link" in purpose:
            user = services.connect_by_link(purpose["link"], claims, username=purpose["username"])
            return _enter(request, user, purpose)
        identity = services.recognise(claims)
    except Refused as refusal:
        return _back_with(request, refusal, purpose)
    if identity.user:
        return _enter(request, identity.user, purpose)
    logout(request)
    request.session[NEWCOMER] = identity.pk
    return redirect("sign-on-waiting")


def _connect(request: HttpRequest, user_id: int, claims: Claims) -> HttpResponse:
    if request.user.pk != user_id:
        raise Refused("You were signed out meanwhile, so nothing was connected.")
    identity = services.connect(signed_in(request), claims)
    update_session_auth_hash(request, signed_in(request))
    messages.success(request, f"You can now sign in as {identity}.")
    return redirect("sign-on")


def _enter(request: HttpRequest, user: User, purpose: Purpose) -> HttpResponse:
    login(request, user)
    request.session.pop(NEWCOMER, None)
    return HttpResponseRedirect(purpose.get("next") or reverse("collections"))


def _back_with(request: HttpRequest, refusal: Refused, purpose: Purpose) -> HttpResponse:
    messages.error(request, str(refusal))
    if "link" in purpose:
        messages.warning(request, "Nothing was connected. To try again, open the link that you were given.")
    if request.user.is_authenticated:
        return redirect("sign-on" if "user" in purpose else "collections")
    return redirect_to_login(purpose["next"]) if "next" in purpose else redirect("sign-in")


@login_not_required
@needs_provider
def waiting(request: HttpRequest) -> HttpResponse:
    identity = services.newcomers().filter(pk=request.session.get(NEWCOMER, 0)).first()
    if identity is None:
        return redirect("sign-in")
    return render(request, "accounts/sign_on/waiting.html", {"identity": identity})


@needs_provider
def own_identity(request: HttpRequest) -> HttpResponse:
    """Show the signed-in person's identity, or let them connect one."""
    user = signed_in(request)
    identity = identities().filter(user=user).first()
    form = CurrentPasswordForm(request, submitted(request))
    if not (settings.PASSWORDS and user.has_usable_password()):
        del form.fields["current"]
    if identity is None and form.is_valid():
        with refusals_shown_on(form):
            return go_to_provider(request, Purpose(user=user.pk))
    return render(request, "accounts/sign_on/own.html", {"identity": identity, "form": form})


@needs_provider
def newcomer(request: HttpRequest, newcomer_id: int) -> HttpResponse:
    require_admin(request)
    identity = get_object_or_404(services.newcomers(), pk=newcomer_id)
    if request.POST.get("action") == "dismiss":
        services.dismiss(identity.pk)
        messages.success(request, f"Request {identity.pk} is dismissed.")
        return redirect("people")
    # People choose their own names at many providers, so only a verified address is offered.
    offered = identity.email if identity.email_verified else ""
    form = UsernameForm(submitted(request), initial={"username": offered})
    if form.is_valid():
        with refusals_shown_on(form):
            user = services.admit(identity.pk, form.cleaned_data["username"])
            messages.success(request, f"{user} can now sign in. Add them on a collection's Team page.")
            return redirect("person", user.pk)
    shown = {"identity": identity, "form": form, "namesakes": _namesakes(identity)}
    return render(request, "accounts/sign_on/newcomer.html", shown)


def _namesakes(identity: Identity) -> list[User]:
    """Return the people whom an admin could take this newcomer for."""
    names = {name.casefold() for name in (identity.name, identity.email, identity.email.partition("@")[0])}
    known = User.objects.values_list("pk", "username", "identity__name", "identity__email")
    alike = [pk for pk, *theirs in known if names & {name.casefold() for name in theirs if name}]
    return list(User.objects.filter(pk__in=alike).order_by("username"))
