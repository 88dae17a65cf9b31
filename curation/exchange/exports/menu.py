"""The template tag that offers the export formats."""

from typing import Any

from django import template

from curation.exchange.exports.streams import writers_for
from curation.exchange.formats.writers.registry import TABLE_WRITERS
from curation.library.models import Collection

register = template.Library()


@register.inclusion_tag("exchange/export_menu.html")
def export_menu(collection: Collection, search: str = "", *, with_log: bool = False) -> dict[str, Any]:
    return {
        "collection": collection,
        "search": search,
        "writers": writers_for(collection).items(),
        "log_writers": TABLE_WRITERS.items() if with_log else (),
    }
