"""Timing requests, and answering `/metrics`."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from http import HTTPMethod

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.http.response import StreamingHttpResponse
from django.utils.crypto import constant_time_compare
lazy from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Histogram, generate_latest
lazy from prometheus_client.multiprocess import MultiProcessCollector

from curation.monitoring.processes import VARIABLE
lazy from curation.monitoring.background import BackgroundWork

BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)
METHODS = frozenset(HTTPMethod)


class Metrics:
    """Comes first, so that Prometheus can ask each web server by its own address and over plain HTTP."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        if not settings.METRICS_TOKEN:
            raise MiddlewareNotUsed
        self.get_response = get_response
        self.durations = Histogram(
            "litcurate_request_duration_seconds",
            "The time taken to answer a request.",
            ["method", "route", "status"],
            buckets=BUCKETS,
            registry=None,
        )
        self.registry = CollectorRegistry()
        self.registry.register(BackgroundWork())
        self.registry.register(MultiProcessCollector(None) if VARIABLE in os.environ else self.durations)

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if request.path == "/metrics":
            return self._scrape(request)
        started = time.perf_counter()
        response = self.get_response(request)
        observe = partial(self._observe, request, response.status_code, started)
        if isinstance(response, StreamingHttpResponse) and request.resolver_match:
            response.streaming_content = _then(iter(response), observe)  # An export is made as it is sent.
        else:
            observe()
        return response

    def _observe(self, request: HttpRequest, status: int, started: float) -> None:
        method = request.method if request.method in METHODS else "other"
        with suppress(OSError):  # A metric is not worth a failed request.
            series = self.durations.labels(method, _route(request), f"{status // 100}xx")
            series.observe(time.perf_counter() - started)

    def _scrape(self, request: HttpRequest) -> HttpResponse:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not constant_time_compare(token.strip(), settings.METRICS_TOKEN):
            return HttpResponse(
                "Send the header `Authorization: Bearer TOKEN`, with the token in LITCURATE_METRICS_TOKEN.\n",
                content_type="text/plain",
                status=401,
                headers={"WWW-Authenticate": "Bearer"},
            )
        if request.method != "GET":
            return HttpResponseNotAllowed(["GET"])
        if VARIABLE in os.environ and not os.access(os.environ[VARIABLE], os.R_OK):
            problem = f"{os.environ[VARIABLE]} was removed, with the request times. Restart the web server.\n"
            return HttpResponse(problem, content_type="text/plain", status=503)
        headers = {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4, "Cache-Control": "no-store"}
        return HttpResponse(generate_latest(self.registry), headers=headers)


def _route(request: HttpRequest) -> str:
    """Return the pattern that the address matched. The address itself is the visitor's text."""
    if request.resolver_match:
        return f"/{request.resolver_match.route}"
    return "static" if request.path.startswith(settings.STATIC_URL) else "other"


def _then(content: Iterator[bytes], finish: Callable[[], None]) -> Iterator[bytes]:
    try:
        yield from content
    finally:
        finish()
