from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect, JsonResponse
from django.middleware.common import CommonMiddleware
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh

from curation.web.errors import Refused

View = Callable[[HttpRequest], HttpResponse]

UPLOAD_PATHS = ("/imports/", "/imports/preview/")
POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


class AppendSlash(CommonMiddleware):
    """With a 308, so that a POST which lacks its final slash is repeated as a POST."""

    response_redirect_class = partial(HttpResponsePermanentRedirect, preserve_request=True)  # type: ignore[assignment]


class ExplainRefusals(MiddlewareMixin):
    """For pages that have no form to show a refusal on."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return problem(request, error.status, str(error)) if isinstance(error, Refused) else None


def content_security_policy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = POLICY
        return response

    return middleware


def fragments_never_redirect(get_response: View) -> View:
    """When a sign-in expires, a polled fragment must not be replaced by the whole sign-in page."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        is_redirected_fragment = "HX-Request" in request.headers and response.status_code == 302
        return HttpResponseClientRefresh() if is_redirected_fragment else response

    return middleware


def refuse_unusable_requests(get_response: View) -> View:
    """Judges a body by its declared size, before anything reads it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        is_upload = request.content_type == "multipart/form-data" and request.path.endswith(UPLOAD_PATHS)
        limit = settings.MAX_UPLOAD_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if int(request.META.get("CONTENT_LENGTH") or 0) > limit:
            advice = "Compress the file with gzip, or split it." if is_upload else "Send it as a file."
            return problem(request, 413, f"The request is larger than {limit // 1024**2:,} MB. {advice}")
        if "Transfer-Encoding" in request.headers:  # Django would read such a body as empty.
            return problem(request, 411, "The request needs a Content-Length header.")
        return get_response(request)

    return middleware


def problem(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if request.path.startswith("/api/v1/"):
        return JsonResponse({"detail": message, "problems": {}}, status=status)
    return render(request, "problem.html", {"message": message}, status=status)
