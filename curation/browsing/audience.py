"""Who is reading, and so what the browsing pages and feeds may show them."""

from dataclasses import dataclass, field
from typing import Any

from django.urls import reverse

from curation.library.models import Collection
from curation.web.errors import Refused


@dataclass(frozen=True)
class Audience:
    """A collection's members or, if `public`, visitors with no account. Whoever makes one checks access."""

    collection: Collection
    abstracts: bool = True  # Without them, a public search reads only titles and citations.
    public: bool = False
    routes: str = ""  # What the names of its routes begin with.
    link_args: tuple[Any, ...] = ()  # Their first arguments, if not the collection's slug.
    frame: str = "collection.html"  # The template that the pages extend.
    context: dict[str, Any] = field(default_factory=dict)  # For that template.

    def __post_init__(self) -> None:
        if self.collection.by_sentence:
            raise Refused("A compliance collection holds documents under review, so it cannot be browsed.")

    def link(self, route: str, *args: Any) -> str:
        return reverse(self.routes + route, args=[*(self.link_args or [self.collection.slug]), *args])
