"""The template tag that says which collections are public, or wait to be."""

from collections.abc import Iterable

from django import template

from curation.library.models import Collection
from curation.publishing.models import Publication
from curation.publishing.services import publications

register = template.Library()


@register.simple_tag
def publications_of(collections: Iterable[Collection]) -> list[Publication]:
    return list(publications().filter(collection__in=collections))
