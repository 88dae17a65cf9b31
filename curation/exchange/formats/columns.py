"""Which column of a table, or key of a JSON object, holds which field."""

import re
from functools import lru_cache

# Best name first. Letter case, spaces and punctuation are ignored.
NAMES = {
    "local_id": ["local id", "id", "record id", "key", "central id"],
    "pmid": ["pmid", "pubmed id", "medline pmid", "pubmed"],
    "doi": ["doi", "di"],
    "title": ["title", "article title", "document title", "primary title", "ti"],
    "abstract": ["abstract", "abstract note", "abstract text", "ab"],
    "text": ["text", "sentence"],
    "journal": ["journal", "journal/book", "journal title", "source title", "publication title", "source"],
    "year": ["year", "publication year", "pub year", "py", "publication date", "pub date"],
    "authors": ["authors", "author", "author names", "au"],
    "keywords": ["keywords", "keyword", "author keywords", "manual tags"],
    "publication_types": ["publication types", "publication type", "pub type", "document type", "item type"],
    "labels": ["labels", "label"],
    "group": ["group"],
    "decided_by": ["decided by"],
    "unjudged_labels": ["unjudged labels"],
}
TEXT_FIELDS = ("title", "abstract", "text")
LABEL_FIELDS = ("labels", "decided_by", "unjudged_labels")


class AmbiguousColumns(ValueError):
    """Two columns have an equal claim to one field."""


def field_for(name: str) -> str | None:
    return _FIELDS.get(_plain(name))


@lru_cache(maxsize=16)  # The objects of a JSON file nearly all have the same keys.
def find_columns(names: tuple[str, ...], *, labels: bool) -> dict[str, int]:
    """Maps each field that is present to the index of its name."""
    plain_names = [_plain(name) for name in names]
    if not {"title", "abstract"} & {_FIELDS.get(name) for name in plain_names}:
        # An article's source is its journal. A sentence's is not.
        plain_names = ["" if name == "source" else name for name in plain_names]
    else:
        plain_names = ["" if name == "group" else name for name in plain_names]
    columns: dict[str, int] = {}
    for name, field in _FIELDS.items():
        if name not in plain_names or (field in LABEL_FIELDS and not labels):
            continue
        # Choosing between `label` and `labels` could silently drop somebody's work.
        if plain_names.count(name) > 1 or (field == "labels" and field in columns):
            rivals = " and ".join(f"“{rival}”" for rival in names if field_for(rival) == field)
            raise AmbiguousColumns(f"{rivals} name the same field. Rename or remove all but one.")
        columns.setdefault(field, plain_names.index(name))
    return columns


def _plain(name: str) -> str:
    # Separators stay, or the two columns "a,b" would pass for the one column "ab".
    return re.sub(r"[^\w,;\t|]+|_", "", name.strip()).casefold()


_FIELDS = {_plain(name): field for field, names in NAMES.items() for name in names}
