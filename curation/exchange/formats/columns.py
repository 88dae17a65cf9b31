"""Which column of a table, or key of a JSON object, holds which field."""

import re
from functools import lru_cache

from classifiers.text.characters import normalized

# Best name first. Letter case, spaces and punctuation are ignored.
NAMES = {
    # Web of Science's `UT` comes before `ID`, which there means keywords.
    "local_id": "local id, ut, ut unique wos id, id, record id, key, central id, eid, publication id, "
    "reference id, covidence #, record number, nct number, nct id, trial id, lens id",
    "pmid": "pmid, pubmed id, medline pmid, pubmed, pmids, pubmed ids, pubmed identifier, ids.pmid, pm",
    "doi": "doi, di, do, item doi, digital object identifier, doi link",
    "title": "title, article title, document title, primary title, title primary, item title, paper title, "
    "ti, t1, display name, study title, brief title, public title, official title, scientific title",
    "abstract": "abstract, abstract note, abstract text, ab, n2, brief summary",
    "text": "text, sentence",
    "journal": "journal, journal/book, journal title, journal name, source title, publication title, "
    "periodical full, secondary title, primary_location.source.display_name, container title, "
    "full journal name, venue, publication, jn, source, so",
    "year": "year, publication year, pub year, published year, year of publication, py, yr, "
    "publication date, pub date, date of publication, date published, publish time, first posted",
    "authors": "authors, author, author names, author string, primary authors, authors primary, "
    "authorships.author.display_name, au",
    "keywords": "keywords, keyword, author keywords, manual tags, keywords.display_name, kw, de",
    "publication_types": "publication types, document type, doctype, dt, publication type, pub type, "
    "item type, reference type, pt",
    "retracted": "retracted, is retracted",
    "deleted": "deleted",
    "accession": "accession, accession number, external id, unique identifier, ui, pui, an, extra",
    "database": "database, name of database, db, database provider",
    "link": "link, pubmed link, pubmed url, source urls, url, urls, external url",
    "labels": "labels, label",
    "group": "group",
    "document": "document",
    "reason": "reason",
    "note": "note",
    "decided_by": "decided by",
    "unjudged_labels": "unjudged labels",
    "retired_labels": "retired labels",
    "state": "state",
    "evidence": "evidence",
    "label_identifiers": "label identifiers",
}
TEXT_FIELDS = ("title", "abstract", "text")
LABEL_LISTS = ("labels", "unjudged_labels", "retired_labels")
LABEL_FIELDS = (*LABEL_LISTS, "decided_by", "state", "evidence", "label_identifiers")
SENTENCE_FIELDS = ("group", "document", "reason", "note")  # Read only beside a text. Our exports keep a note.
_IN_TRIALS = {"conditions": "keywords", "studytype": "publicationtypes"}  # Too vague in any other table.
LONGEST_NAME = 100
_WORDS_IN_PROSE = 4
_WORDS_IN_ABSTRACT = 40


class AmbiguousColumns(ValueError):
    """Two columns have an equal claim to one field."""


def field_for(name: str) -> str | None:
    return _FIELDS.get(normalized_name(name)) if len(name) < LONGEST_NAME else None


def is_overlooked_text(name: str, value: object) -> bool:
    """Tell whether a value beside a PMID, with no text field, is prose that would be lost."""
    is_prose = isinstance(value, str) and len(value.split(maxsplit=_WORDS_IN_PROSE)) >= _WORDS_IN_PROSE
    return is_prose and field_for(name) in (None, "state", "evidence", *SENTENCE_FIELDS)


def could_be_abstract(name: str, value: object) -> bool:
    """Tell whether a value under an unknown name is as long as an abstract."""
    is_long = isinstance(value, str) and len(value.split(maxsplit=_WORDS_IN_ABSTRACT)) >= _WORDS_IN_ABSTRACT
    return is_long and field_for(name) is None


@lru_cache(maxsize=16)  # The objects of a JSON file nearly all have the same keys.
def find_columns(names: tuple[str, ...], *, labels: bool) -> dict[str, int]:
    """Map each field that is present to the index of its name."""
    keys = [normalized_name(name) for name in names]
    present = {_FIELDS.get(name) for name in keys}
    if not {"title", "abstract"} & present:
        # An article's source is its journal. A sentence's is not.
        keys = ["" if name == "source" else name for name in keys]
    if "text" not in present:
        unread = [field for field in SENTENCE_FIELDS if field != "note" or "decided_by" not in present]
        keys = ["" if _FIELDS.get(name) in unread else name for name in keys]
    if "decided_by" not in present:  # Any table but our own export means something else by it.
        keys = ["" if name == "state" else name for name in keys]
    if "externalid" in keys:  # Europe PMC's source is the database that gave that id.
        keys = ["database" if name == "source" else name for name in keys]
    if "nctnumber" in keys:
        renamed = {old: new for old, new in _IN_TRIALS.items() if new not in keys}
        keys = [renamed.get(name, name) for name in keys]
    columns: dict[str, int] = {}
    for name, field in _FIELDS.items():
        if name not in keys or (field in LABEL_FIELDS and not labels):
            continue
        if field in columns and field != "labels":
            continue
        # Choosing between `label` and `labels` could silently drop somebody's work.
        if (keys.count(name) > 1 and field != "link") or field in columns:
            rivals = " and ".join(f"“{rival}”" for rival in names if field_for(rival) == field)
            raise AmbiguousColumns(f"{rivals} name the same field. Rename or remove all but one.")
        columns[field] = keys.index(name)
    return columns


def normalized_name(name: str) -> str:
    # Separators stay, or the two columns "a,b" would pass for the one column "ab".
    """Strip a column's name of case, spaces and punctuation, for comparing."""
    return re.sub(r", (?=Primary$)|[^\w,;\t|]+|_", "", normalized("NFKC", name).strip()).casefold()


_FIELDS = {normalized_name(name): field for field, names in NAMES.items() for name in names.split(", ")}
