"""What a reader, or the public, may find: items whose labels are final, by filters that tell no more."""

from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils.module_loading import import_string

from curation.library.models import Collection, Item
from curation.library.search.syntax import Group, Not, Query, Term, parse
from curation.library.search.tags import Field
from curation.review.search.filters import find_items
from curation.web.errors import Refused

# A filter that is not listed here is closed to readers.
OPEN_FILTERS = frozenset(
    (
        *("q", "state", "label", "narrower", "reason", "decided_by", "evidence"),
        *("min_year", "max_year", "journal", "flag"),
    )
)


def concluded_items(collection: Collection, **filters: Any) -> QuerySet[Item]:
    """Return the concluded items that pass the filters."""
    return find_items(collection, **concluded_filters(collection, filters))


def concluded_filters(collection: Collection, filters: dict[str, Any]) -> dict[str, Any]:
    """Narrow a search to decided items and, of documents, to approved versions. Refuse what tells more."""
    if closed := sorted(filters.keys() - OPEN_FILTERS):
        raise Refused("Only those who curate this collection may use this filter.", field=closed[0])
    if (filters.get("state") or Item.State.DECIDED) != Item.State.DECIDED:
        raise Refused("Only those who curate this collection see items that are not decided.", field="state")
    refuse_notes(parse(filters.get("q", "")))
    narrowed = filters | {"state": Item.State.DECIDED}
    if collection.by_sentence:
        narrowed["documents"] = import_string(settings.APPROVED_DOCUMENTS)(collection)
    return narrowed


def terms_in(query: Query | None) -> list[Term]:
    """Return every term, in any field, whether it is wanted or ruled out."""
    match query:
        case Not(part):
            return terms_in(part)
        case Group(_, parts):
            return [term for part in parts for term in terms_in(part)]
    return [query] if isinstance(query, Term) else []


def refuse_notes(query: Query | None) -> None:
    if any(term.field == Field.NOTE for term in terms_in(query)):
        raise Refused("Notes cannot be searched here.", field="q")
