"""The concluded articles that a reader has asked for. The filters and the search are the curators' own."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from django.db.models import Q, QuerySet
from django.http import QueryDict

from curation.browsing.audience import Audience
from curation.library.models import Collection, Item
from curation.library.search.fields import identified
from curation.library.search.index import satisfying
from curation.library.search.syntax import Group, Not, Query, Term, parse
from curation.library.search.tags import Field, listed_identifiers
from curation.library.services import LabelIndex
from curation.library.views.label_finder import SEPARATOR
from curation.review.models import Decision
from curation.review.search.concluded import concluded_items, refuse_notes, terms_in
from curation.review.search.filters import label_names_in
from curation.review.search.serializers import ItemSearchSerializer
from curation.web.errors import Refused

FILTERS = ("q", "label", "min_year", "max_year")
MOST_PUBLIC_TAGS = 3  # No index answers these, so each reads every article: seconds, in a large collection.


@dataclass(frozen=True)
class Selection:
    """A search, labels by their present names, and years. An article must pass all."""

    q: str = ""
    labels: tuple[str, ...] = ()
    min_year: int | None = None
    max_year: int | None = None

    @classmethod
    def read(cls, collection: Collection, params: Mapping[str, Any]) -> Self:
        """Check an address's parameters, or those that `params` gave earlier."""
        given = {name: params[name] for name in FILTERS if params.get(name) not in (None, "")}
        if isinstance(params, QueryDict):
            given["label"] = SEPARATOR.join(filter(None, params.getlist("label")))
        search = ItemSearchSerializer(data=given)
        if not search.is_valid():
            name, problems = next(iter(search.errors.items()))
            raise Refused(f"{search.fields[name].label}: {problems[0]}", field=name)
        filters = dict(search.validated_data)
        index = LabelIndex(collection)
        labels = index.ids(label_names_in(collection, filters.pop("label", "")), field="label")
        return cls(labels=tuple(index.names[label] for label in labels), **filters)

    def params(self, **changes: Any) -> dict[str, Any]:
        """Return the parameters that mean this selection, or one with those fields changed."""
        fields = asdict(replace(self, **changes))
        fields["label"] = SEPARATOR.join(fields.pop("labels"))
        return {name: fields[name] for name in FILTERS if fields[name] not in (None, "")}

    @property
    def years(self) -> str:
        if self.min_year is None:
            return "" if self.max_year is None else f"up to {self.max_year}"
        if self.max_year is None:
            return f"from {self.min_year}"
        return str(self.min_year) if self.min_year == self.max_year else f"{self.min_year}–{self.max_year}"

    @property
    def title(self) -> str:
        return ", ".join(filter(None, [" and ".join(self.labels), self.q and f"“{self.q}”", self.years]))


def as_filters(collection: Collection, selection: Selection) -> dict[str, Any]:
    """Return the filters by which the export finds the same articles. A review shows only those included."""
    task = collection.task
    sought = [task.fixed_labels[at] for at in task.sought_columns(task.fixed_labels)]
    labels = tuple(dict.fromkeys([*sought, *selection.labels]))
    return {"state": Item.State.DECIDED.value, **selection.params(labels=labels)}


def selected_items(audience: Audience, selection: Selection) -> QuerySet[Item]:
    collection = audience.collection
    if not (audience.public and selection.q):
        return concluded_items(collection, **as_filters(collection, selection)).order_by()
    return selected_items(audience, replace(selection, q="")).filter(_public_search(audience, selection.q))


def _public_search(audience: Audience, search: str) -> Q:
    """Return a search that reads only what is public, since its hits would give the rest away."""
    collection = audience.collection
    # If a private article's PMID changed how a search is read, that would show that the article is here.
    named = Q(article__in=identified(collection, listed_identifiers(search)))
    if selected_items(audience, Selection()).filter(named).exists():
        return named
    if (query := parse(search)) is None:
        return Q(pk__in=[])
    refuse_notes(query)
    if sum(term.field not in (Field.TEXT, Field.TITLE) for term in terms_in(query)) > MOST_PUBLIC_TAGS:
        message = f"A search here has at most {MOST_PUBLIC_TAGS} terms with a tag such as [au], [ta] or [pt]."
        raise Refused(message, field="q")
    return satisfying(collection, query if audience.abstracts else _in_titles(query), Decision.objects.none())


def _in_titles(query: Query) -> Query:
    match query:
        case Not(part):
            return Not(_in_titles(part))
        case Group(needs_all, parts):
            return Group(needs_all, tuple(map(_in_titles, parts)))
        case Term(field=Field.ABSTRACT | Field.KEYWORD):
            raise Refused("Only titles and citations can be searched here. Leave out the tag.", field="q")
        case Term(field=Field.TEXT):
            return replace(query, field=Field.TITLE)
    return query
