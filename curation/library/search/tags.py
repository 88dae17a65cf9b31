"""PubMed's field tags, such as `[tiab]`, and the identifiers that a search may hold."""

import re
from enum import StrEnum
from urllib.parse import unquote, unquote_plus

from curation.web.errors import Refused


class Field(StrEnum):
    TEXT = "text"
    TITLE = "title"
    ABSTRACT = "abstract"
    AUTHOR = "author"
    FIRST_AUTHOR = "first author"
    LAST_AUTHOR = "last author"
    JOURNAL = "journal"
    PUBLICATION_TYPE = "publication type"
    KEYWORD = "keyword"
    SUBJECT = "subject"  # PubMed's MeSH terms are not stored, so the text and the keywords stand in.
    YEAR = "year"
    PMID = "pmid"
    DOI = "doi"
    NOTE = "note"  # Of a decision.


_TAGS = {
    Field.TEXT: "tiab, title/abstract, tw, text word, text words, all, all fields",
    Field.TITLE: "ti, title",
    Field.ABSTRACT: "ab, abstract",
    Field.AUTHOR: "au, auth, author, fau, full author name, author - full, cn, author - corporate",
    Field.FIRST_AUTHOR: "1au, author - first, first author",
    Field.LAST_AUTHOR: "lastau, author - last, last author",
    Field.JOURNAL: "ta, jour, journal, so",
    Field.PUBLICATION_TYPE: "pt, ptyp, publication type",
    Field.KEYWORD: "ot, other term, kw, keyword",
    Field.SUBJECT: "mh, mesh, mesh terms, majr, mesh major topic, nm, supplementary concept",
    Field.YEAR: "dp, pdat, publication date, date - publication, year",
    Field.PMID: "pmid, uid",
    Field.DOI: "doi, aid, lid, location id",
    Field.NOTE: "note, notes",
}
_FIELDS = {tag: field for field, tags in _TAGS.items() for tag in tags.split(", ")}
_NOT_STORED = re.compile(
    r"ad|affil|affiliation|la|lang|language|sb|filter|subset|sh|subheading|mesh subheading|gr|grant.*|pl|vi"
    r"|volume|ip|issue|pg|pagination|pa|rn|si|ir|ed|editor|auid|pmc|pmcid|tt|edat|crdt|mhda|lr|epdat|ppdat"
    r"|date - .*|.*:~\d+"
)
_DAY = r'"?(\d{4})((?:/\d\d?){0,2})"?'
_YEARS = re.compile(rf"{_DAY}(?: ?: ?{_DAY})?")
_WEB = r"(?:https?://)?(?:www\.)?"
_PMID = re.compile(
    rf"(?:pmid:?\s*)?(\d{{1,12}})|{_WEB}(?:pubmed\.ncbi\.nlm\.nih\.gov|pubmed\.gov|ncbi\.nlm\.nih\.gov/(?:m/)?pubmed"
    r"|europepmc\.org/(?:abstract|article)/med)/(?:\?term=)?(\d{1,12})(?:[/?#]\S*)?",
    re.IGNORECASE | re.ASCII,
)
_SEARCH_LINK = re.compile(rf"{_WEB}pubmed\.ncbi\.nlm\.nih\.gov/?\?(?:\S*&)?term=([^&#\s]*)\S*")
_DOI = re.compile(rf"(?:doi:?\s*|(?P<link>{_WEB}(?:dx\.)?doi\.org/))?(10\.\d+/\S+)", re.IGNORECASE)
_LISTED = re.compile(r"(?:(?:pmids?|doi):?\s*)?((?:\S*10\.\d+/\S*[^\s,;])|[^\s,;]+)", re.IGNORECASE)


def field_of(tag: str, *, ends_word: bool = False) -> Field | None:
    """Return a tag's field, or None if the brackets are part of the words, as in "[3H]thymidine"."""
    name = " ".join(tag.lower().removesuffix(":noexp").split())
    if name not in _FIELDS and (_NOT_STORED.fullmatch(name) or (ends_word and name[1:].isalpha())):
        raise Refused(
            f"[{tag}] cannot be searched here. These can: [tiab], [ti], [ab], [au], [ta], [dp], [pt], [ot], "
            "[mh], [pmid], [doi] and [note].",
            field="q",
        )
    return _FIELDS.get(name)


def years_of(text: str) -> tuple[int, int]:
    match = _YEARS.fullmatch(text)
    first_day, last_day = (match[2], match[4] if match[3] else match[2]) if match else ("", "")
    if not match or not re.fullmatch("(/0?1){0,2}", first_day) or last_day not in ("", "/12", "/12/31"):
        raise Refused("Only an article's year is stored. Write 2020[dp], or 2018:2020[dp].", field="q")
    return int(match[1]), int(match[3] or match[1])


def linked_search(text: str) -> str:
    """The search that a link to PubMed's results stands for. Other text is returned as it is."""
    link = _SEARCH_LINK.fullmatch(text.strip())
    return unquote_plus(link[1]) if link else text


def identifier_in(text: str) -> tuple[Field, str] | None:
    """A PMID or a DOI, as it is cited or linked to."""
    text = text.rstrip(".,;")
    if pmid := _PMID.fullmatch(text):
        return Field.PMID, pmid[1] or pmid[2]
    if doi := _DOI.fullmatch(text):
        return Field.DOI, unquote(doi[2].partition("?")[0], errors="ignore") if doi["link"] else doi[2]
    return None


def listed_identifiers(text: str) -> list[tuple[Field, str]]:
    """Return the identifiers in a search that is nothing but a list of them."""
    found = [identifier_in(item) for item in _LISTED.findall(text) if item != "OR"]
    return [identifier for identifier in found if identifier] if all(found) else []
