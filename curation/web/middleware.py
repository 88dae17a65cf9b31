"""Middleware that refuses unusable requests, and explains failures."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import DisallowedHost
from django.http import (
    HttpRequest,
    HttpResponse,
    HttpResponsePermanentRedirect,
    HttpResponseRedirect,
    JsonResponse,
)
from django.middleware.common import CommonMiddleware
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRefresh

from curation.web.errors import Refused
from curation.web.links import own_hosts

View = Callable[[HttpRequest], HttpResponse]

UPLOAD_PATHS = ("/imports/", "/imports/preview/", "/api/v1/collections/")


class AppendSlash(CommonMiddleware):
    """Redirects an address that lacks its final slash with a 308, so that a POST is repeated as a POST."""

    response_redirect_class = staticmethod(partial(HttpResponsePermanentRedirect, preserve_request=True))  # type: ignore[assignment]


class RequireSignIn(LoginRequiredMiddleware):
    """Sends visitors to sign in. After a form, that leads back to its page: its own address may show none."""

    def handle_no_permission(
        self, request: HttpRequest, view_func: Callable[..., Any]
    ) -> HttpResponseRedirect:
        if request.method != "POST":
            return super().handle_no_permission(request, view_func)
        if request.path == reverse("sign-out"):
            return redirect(settings.LOGIN_URL)
        messages.warning(request, "You had been signed out, so nothing was done. Sign in, and send it again.")
        return redirect_to_login(_last_page(request) or reverse(settings.LOGIN_REDIRECT_URL))


class ExplainRefusals(MiddlewareMixin):
    """Explains the refusals that a view has not put on a form itself."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return problem(request, error.status, str(error)) if isinstance(error, Refused) else None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code == 405 and not response.content and request.method == "GET":
            explained = problem(request, 405, "This address only takes a form. Send it from its page.")
            explained["Allow"] = response["Allow"]
            return explained
        return response


def fragments_never_redirect(get_response: View) -> View:
    """Reload the page when a polled fragment is redirected, or the whole sign-in page would replace it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        is_redirected_fragment = "HX-Request" in request.headers and response.status_code == 302
        return HttpResponseClientRefresh() if is_redirected_fragment else response

    return middleware


def refuse_unusable_requests(get_response: View) -> View:
    """Refuse a body that is too large or has no declared size, before anything reads it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        takes_files = request.path.endswith(UPLOAD_PATHS) or request.path == reverse("new-collection")
        is_upload = request.content_type == "multipart/form-data" and takes_files
        limit = settings.MAX_UPLOAD_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if int(request.META.get("CONTENT_LENGTH") or 0) > limit:
            advice = "Compress the file with gzip, or split it." if is_upload else "Send it as a file."
            return problem(request, 413, f"The request is larger than {limit // 1024**2:,} MB. {advice}")
        if "Transfer-Encoding" in request.headers:  # Django would read such a body as empty.
            return problem(request, 411, "The request needs a Content-Length header.")
        return get_response(request)

    return middleware


def is_call(request: HttpRequest) -> bool:
    return request.path.startswith("/api/v1/")


def problem(request: HttpRequest, status: int, message: str) -> HttpResponse:
    """Says why a request failed. A form goes back to its page, where `forms.js` puts this beside it."""
    if request.method == "POST" and not is_call(request) and (back := _last_page(request)):
        with suppress(messages.MessageFailure):  # It failed before the messages' middleware.
            messages.error(request, message)
            return HttpResponseRedirect(back)
    return problem_in_place(request, status, message)


def problem_in_place(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if is_call(request):
        return JsonResponse({"detail": message, "problems": {}}, status=status)
    return render(request, "problem.html", {"message": message, "back": _last_page(request)}, status=status)


def _last_page(request: HttpRequest) -> str:
    """The page of ours that the request came from, if the browser says so."""
    referer = request.headers.get("Referer", "")
    try:
        ours = own_hosts(request)
    except DisallowedHost:
        return ""
    return referer if url_has_allowed_host_and_scheme(referer, ours) else ""
