from django.conf import settings
from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from curation.accounts import services
from curation.accounts.authentication import require_admin, signed_in
from curation.accounts.forms import PasswordForm, PersonForm
from curation.accounts.models import User
from curation.web.middleware import problem
from curation.web.pages import refusals_shown_on, submitted

sign_in = views.LoginView.as_view(
    template_name="accounts/sign_in.html", extra_context={"needs_first_admin": services.needs_first_admin}
)
sign_out = views.LogoutView.as_view()


@login_not_required
@never_cache
def welcome(request: HttpRequest, secret: str) -> HttpResponse:
    link = services.usable_links().filter(digest=services.digest(secret)).first()
    if link is None:
        return problem(request, 404, "This link has been used or has expired. Ask an admin for a new one.")
    form = PasswordForm(submitted(request), initial={"username": link.user.username if link.user else ""})
    form.fields["username"].disabled = link.user is not None
    if form.is_valid():
        with refusals_shown_on(form):
            data = form.cleaned_data
            user = services.redeem_password_link(link, password=data["password"], username=data["username"])
            login(request, user)
            return redirect("collections")
    return render(request, "accounts/welcome.html", {"form": form, "first_admin": link.user is None})


@never_cache
def people(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    form = PersonForm(submitted(request))
    invited = link = None
    if form.is_valid():
        with refusals_shown_on(form):
            invited = services.ensure_user(**form.cleaned_data)
            path = services.issue_password_link(invited)
            link = settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
            form = PersonForm()
    context = {"form": form, "invited": invited, "link": link, "people": User.objects.order_by("username")}
    return render(request, "accounts/people.html", context)


@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    secret = services.issue_token(user) if request.method == "POST" else None
    return render(request, "accounts/tokens.html", {"secret": secret, "tokens": user.tokens.order_by("-pk")})


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    services.revoke_token(signed_in(request), token_id)
    return redirect("tokens")
