"""Lets the page that explains a failure stay under its collection's tabs."""

from typing import Any

from django import template
from django.http import HttpRequest

from curation.accounts.authentication import signed_in
from curation.library.access import visible_collections
from curation.library.models import Role
from curation.library.views.pages import frame

register = template.Library()


@register.simple_tag
def frame_of(request: HttpRequest) -> dict[str, Any]:
    """What the tabs need, if the address names a collection that the visitor may open."""
    slug = request.resolver_match and request.resolver_match.kwargs.get("slug")
    if not slug or not request.user.is_authenticated:
        return {}
    collection = visible_collections(signed_in(request), Role.READER).filter(slug=slug).first()
    return frame(request, collection) if collection else {}
