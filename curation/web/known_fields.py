"""Refuses a REST request that has a field which its call does not take, so that a slip is never passed over.

What a call takes is what `extend_schema` says of it. The fields of a reply that describes the same thing may
be sent back, and are passed over. So are those that a serializer lists as `passed_over`.
"""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from itertools import islice
from threading import Lock
from typing import Any, NamedTuple

from django.http import HttpRequest, QueryDict
from drf_spectacular.plumbing import force_instance
from drf_spectacular.utils import OpenApiParameter
from rest_framework.exceptions import ValidationError
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
from rest_framework.serializers import ListField, Serializer
lazy from drf_spectacular.generators import SchemaGenerator  # Its import reads the setting that names us.

MOST_NAMED = 10
LONGEST_NAME = 100
REPEATED = "This parameter is given more than once, with different values. It takes only one."
FORM_TOKEN = "csrfmiddlewaretoken"
DESCRIBING = Lock()  # drf-spectacular loads its extensions on first use, which is not safe in threads.


class Call(NamedTuple):
    parameters: dict[str, bool]  # Whether each may have several values.
    body: Any  # A serializer, or None.
    reply: Any  # The one whose fields may be sent back.


class OnlyKnownFields(BasePermission):
    """DRF runs this for every call, once it knows who is asking and before the view."""

    def has_permission(self, request: Request, view: Any) -> bool:
        method = "GET" if request.method == "HEAD" else str(request.method)
        if method == "OPTIONS" or not hasattr(view, method.lower()):
            return True
        assert request.resolver_match
        call = _described(request.resolver_match.func, method)
        unknown = [name for name in request.query_params if name not in call.parameters]
        known = list(call.parameters)
        problems = [(name, _problem(name, known, "parameter")) for name in unknown[:MOST_NAMED]]
        problems += [
            (name, REPEATED)
            for name, takes_several in call.parameters.items()
            if not takes_several and len(set(request.query_params.getlist(name))) > 1
        ]
        if method not in SAFE_METHODS:
            problems += islice(
                _unknown_fields(request.data, call.body or Serializer(), call.reply), MOST_NAMED
            )
        if problems:
            raise ValidationError({_printable(name): [problem] for name, problem in problems})
        return True


@cache
def _described(callback: Any, method: str) -> Call:
    with DESCRIBING:
        return _describe(callback, method)


def _describe(callback: Any, method: str) -> Call:
    generator = SchemaGenerator()  # Its schemas last as long as it does.
    schema = _schema(generator, callback, method)
    parameters: dict[str, bool] = {}
    for each in schema.get_override_parameters():
        if isinstance(each, OpenApiParameter):
            parameters[each.name] = bool(each.many)
        else:
            parameters |= {name: isinstance(field, ListField) for name, field in each().fields.items()}
    if method in ("GET", "DELETE"):
        return Call(parameters, None, None)
    body = schema.get_request_serializer()
    if isinstance(body, dict):  # By media type.
        body = next(iter(body.values()))
    reply = schema.get_response_serializers().get(201)
    if reply is None and hasattr(callback.cls, "get"):
        reply = _schema(generator, callback, "GET").get_response_serializers().get(200)
    return Call(parameters, force_instance(body), force_instance(reply) if body else None)


def _schema(generator: Any, callback: Any, method: str) -> Any:
    view = generator.create_view(callback, method)
    view.request = Request(HttpRequest())
    view.schema.method = method
    return view.schema


def _unknown_fields(data: Any, field: Any, reply: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Yield the path of each field that is unknown, at any depth, and what to say of it."""
    if isinstance(field, Serializer) and isinstance(data, Mapping):
        replied = getattr(reply, "fields", {})
        is_form = isinstance(data, QueryDict)
        for key, value in data.items():
            name = key.partition("[")[0].partition(".")[0] if is_form else key  # As in `labels[0]name`.
            if name in field.fields:
                yield from _unknown_fields(value, field.fields[name], replied.get(name), f"{path}{name}.")
            elif name not in (*replied, *getattr(field, "passed_over", ()), FORM_TOKEN):
                yield f"{path}{name}", _problem(name, list(field.fields), "field")
    elif isinstance(data, list | Mapping) and _holds_objects(field):
        for key, value in enumerate(data) if isinstance(data, list) else data.items():
            yield from _unknown_fields(value, field.child, getattr(reply, "child", None), f"{path}{key}.")


def _holds_objects(field: Any) -> bool:
    child = getattr(field, "child", None)
    return child is not None and (isinstance(child, Serializer) or _holds_objects(child))


def _problem(name: str, known: list[str], noun: str) -> str:
    if close := get_close_matches(name[:LONGEST_NAME], known, n=1):
        return f"This {noun} is unknown. Did you mean “{close[0]}”?"
    return f"This {noun} is unknown. Here the call takes {', '.join(known) or 'none'}."


def _printable(name: str) -> str:
    return name[:LONGEST_NAME].encode(errors="replace").decode()
