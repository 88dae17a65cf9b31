"""The pages on which people sign in and look after their own account."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from curation.accounts import services
from curation.accounts.attempts import remember_browser
from curation.accounts.authentication import signed_in
from curation.accounts.forms import ChangePasswordForm, SignInForm, UsernameForm, WelcomeForm
from curation.accounts.models import PasswordLink
from curation.accounts.sign_on.pages import go_to_provider
from curation.accounts.sign_on.services import Purpose, current_provider
from curation.web.forms.shown_once import redirect_with_secret, render_with_secret
from curation.web.middleware import problem
from curation.web.pages import refusals_shown_on, submitted


class SignIn(views.LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"
    extra_context = {"needs_first_admin": services.needs_first_admin}

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        _require_passwords()
        return super().post(request, *args, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return remember_browser(super().form_valid(form), form.get_user().get_username())


class SignOut(views.LogoutView):
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        response = super().post(request, *args, **kwargs)
        response["Clear-Site-Data"] = '"cache"'  # Or Back would show the next person their pages.
        return response


sign_in = SignIn.as_view()
sign_out = SignOut.as_view()


@login_not_required
@never_cache
def welcome(request: HttpRequest, secret: str) -> HttpResponse:
    """Let the holder of a one-time link set a password or connect an identity, perhaps as the first admin."""
    link = services.usable_links().filter(digest=services.digest(secret)).first()
    if link is None:
        is_back = request.user.is_authenticated  # They have used it, and pressed Back.
        advice = f"You are signed in as {request.user}." if is_back else "Ask an admin for a new one."
        return problem(request, 404, f"This link has been used or has expired. {advice}")
    response = _use_link(request, link)
    response["Referrer-Policy"] = "strict-origin"  # Or the link would reach a proxy's log with each asset.
    return response


def _use_link(request: HttpRequest, link: PasswordLink) -> HttpResponse:
    action = request.POST.get("action", "password") if request.method == "POST" else None
    if action == "rescue" and link.rescues:
        login(request, services.spend_link(link.digest))
        return redirect("collections")
    initial = {"username": link.user.username if link.user else ""}
    form = WelcomeForm(request.POST if action == "password" else None, initial=initial)
    connecting = UsernameForm(
        request.POST if action == "connect" else None, initial=initial, auto_id="own_%s"
    )
    form.fields["username"].disabled = connecting.fields["username"].disabled = link.user is not None
    if form.is_bound:
        _require_passwords()
    if form.is_valid():
        with refusals_shown_on(form):
            data = form.cleaned_data
            user = services.redeem_password_link(link, password=data["password"], username=data["username"])
            login(request, user)
            return remember_browser(redirect("collections"), user.username)
    if settings.SIGN_ON and connecting.is_valid():
        with refusals_shown_on(connecting):
            return go_to_provider(
                request, Purpose(link=link.digest, username=connecting.cleaned_data["username"])
            )
    return render(request, "accounts/welcome.html", {"form": form, "connecting": connecting, "link": link})


def _require_passwords() -> None:
    if not settings.PASSWORDS:
        raise PermissionDenied(f"Passwords are switched off. Sign in with {current_provider().name}.")


@never_cache
def change_password(request: HttpRequest) -> HttpResponse:
    _require_passwords()
    user = signed_in(request)
    form = ChangePasswordForm(request, submitted(request))
    if form.is_valid():
        services.set_password(user, form.cleaned_data["password"])
        update_session_auth_hash(request, user)
        messages.success(request, "Your password is changed, and you are signed out everywhere else.")
        return remember_browser(redirect("collections"), user.username)
    return render(request, "accounts/password.html", {"form": form})


@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if request.method == "POST":
        return redirect_with_secret(request, request.path, services.issue_token(user))
    return render_with_secret(request, "accounts/tokens.html", {"tokens": user.tokens.order_by("-pk")})


def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    user = signed_in(request)
    if request.method == "POST":
        services.revoke_token(user, token_id)
        messages.success(request, "The token is revoked.")
        return redirect("tokens")
    return render(request, "accounts/revoke.html", {"token": get_object_or_404(user.tokens, pk=token_id)})
