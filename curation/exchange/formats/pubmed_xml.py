"""PubMed XML: efetch replies, and baseline and update files old and new."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, cast

from lxml import etree
from lxml.etree import _Element as Element

from curation.exchange.formats import limits
from curation.exchange.formats.fields import record_from_fields
from curation.exchange.formats.markup import flatten
from curation.exchange.formats.record import Record, Rejection, UnreadableFile
from curation.exchange.formats.source import Source, record_too_long
from curation.exchange.formats.unsupported import refusal

_RECORDS = ("PubmedArticle", "PubmedBookArticle", "MedlineCitation")
_ROOTS = ("PubmedArticleSet", "PubmedBookArticleSet", "MedlineCitationSet", *_RECORDS)
_OTHER_ROOTS = {
    "collection": "in BioC XML format",
    "xml": "in EndNote's XML format",
    "html": "a web page (HTML)",
    "article": "a full-text article (JATS XML)",
    "pmc-articleset": "a set of full-text articles (JATS XML)",
    "eFetchResult": "an error message from PubMed",
    "eSearchResult": "a PubMed search reply, which holds no articles",
}
_SAFE_PARSING: dict[str, Any] = {"resolve_entities": False, "load_dtd": False, "no_network": True}
_Events = Iterator[tuple[str, Element]]


def recognises(source: Source) -> bool:
    return re.match(r"<[?!a-zA-Z]", source.head) is not None


def read(source: Source, *, labels: bool) -> Iterator[Record | Rejection]:
    _check_prolog(source.head)
    for number, element in enumerate(_record_elements(source.chunks()), 1):
        yield record_from_fields(article_fields(element), f"record {number}")


def parse_document(content: bytes) -> Element:
    """Parses a document that is small enough to hold in memory."""
    return etree.fromstring(content, etree.XMLParser(remove_comments=True, **_SAFE_PARSING))


def article_fields(element: Element) -> dict[str, object]:
    """Every path is exact, because reference lists and comments hold other papers' identifiers."""
    if (book := element.find("BookDocument")) is not None:
        return _book_fields(book, element)
    citation = element.find("MedlineCitation")
    if citation is None:
        citation = element
    return {
        "pmid": _first(citation, "PMID"),
        "doi": _first(element, "PubmedData/ArticleIdList/ArticleId[@IdType='doi']")
        or _first(citation, "Article/ELocationID[@EIdType='doi']"),
        "title": _title(citation, "Article/ArticleTitle", "Article/VernacularTitle"),
        "abstract": _abstract(
            citation, "Article/Abstract", "OtherAbstract[@Language='eng']", "OtherAbstract"
        ),
        "journal": _first(
            citation,
            "MedlineJournalInfo/MedlineTA",
            "Article/Journal/ISOAbbreviation",
            "Article/Journal/Title",
        ),
        "year": _first(
            citation,
            "Article/Journal/JournalIssue/PubDate/Year",
            "Article/Journal/JournalIssue/PubDate/MedlineDate",
            "Article/ArticleDate/Year",
        ),
        "authors": _authors(citation.iterfind("Article/AuthorList")),
        "keywords": _all(citation, "KeywordList/Keyword"),
        "publication_types": _all(citation, "Article/PublicationTypeList/PublicationType"),
    }


def _book_fields(book: Element, element: Element) -> dict[str, object]:
    return {
        "pmid": _first(book, "PMID"),
        "doi": _first(element, "PubmedBookData/ArticleIdList/ArticleId[@IdType='doi']")
        or _first(book, "ArticleIdList/ArticleId[@IdType='doi']"),
        "title": _title(book, "ArticleTitle", "VernacularTitle", "Book/BookTitle"),
        "abstract": _abstract(book, "Abstract"),
        "journal": _first(book, "Book/BookTitle"),
        "year": _first(book, "ContributionDate/Year", "Book/PubDate/Year", "Book/PubDate/MedlineDate"),
        "authors": _authors(book.iterfind("AuthorList")) or _authors(book.iterfind("Book/AuthorList")),
        "keywords": _all(book, "KeywordList/Keyword"),
        "publication_types": _all(book, "PublicationType"),
    }


def _first(parent: Element, *paths: str) -> str:
    return next((text for path in paths if (text := flatten(parent.find(path)))), "")


def _all(parent: Element, path: str) -> list[str]:
    return [flatten(element) for element in parent.iterfind(path)]


def _title(parent: Element, *paths: str) -> str:
    titles = [title for path in paths if (title := flatten(parent.find(path)))]
    # PubMed's placeholder for an untranslated title gives way to the original.
    return min(titles, key=lambda title: title.startswith("[Not Available]"), default="")


def _abstract(parent: Element, *paths: str) -> list[str]:
    for path in paths:
        abstract = parent.find(path)
        if abstract is not None and any(sections := list(map(_section, abstract.iterfind("AbstractText")))):
            return sections
    return []


def _section(element: Element) -> str:
    heading = element.get("Label", "").strip().rstrip(": ")
    text = flatten(element)
    return f"{heading}: {text}" if heading and heading != "UNLABELLED" else text


def _authors(lists: Iterable[Element]) -> list[str]:
    return [
        _author(author)
        for authors in lists
        if authors.get("Type") != "editors"
        for author in authors
        if author.get("ValidYN") != "N"
    ]


def _author(author: Element) -> str:
    names = {part.tag: part for part in author}
    parts = (names.get("LastName", names.get("CollectiveName")), names.get("ForeName", names.get("Initials")))
    return ", ".join(filter(None, map(flatten, parts)))


def _check_prolog(head: str) -> None:
    # Lenient, because the head is only the document's start. The real parse reports its faults.
    parser = etree.XMLPullParser(events=["start"], encoding="utf-8", recover=True, **_SAFE_PARSING)
    parser.feed(head.encode())
    _, root = next(cast(_Events, parser.read_events()), ("", None))
    if root is None:
        raise UnreadableFile("The XML is cut off, or has no element near its start.")
    declarations: Any = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise UnreadableFile("The XML declares entities, which are never expanded. PubMed's XML has none.")
    if root.tag not in _ROOTS:
        name = str(root.tag).rpartition("}")[2]
        raise refusal(_OTHER_ROOTS.get(name, f"XML with the root <{name[:50]}>, not PubMed's"))


def _record_elements(chunks: Iterator[str]) -> Iterator[Element]:
    """Each record's element, which is freed as soon as the caller asks for the next."""
    parser = etree.XMLPullParser(
        tag=(*_RECORDS, "DeleteCitation", "DeleteDocument"),
        encoding="utf-8",  # The text is decoded already, and an editor may have left the declaration stale.
        remove_comments=True,
        remove_pis=True,
        **_SAFE_PARSING,
    )
    held = 0
    line = 1
    try:
        for number, chunk in enumerate(chunks):
            parser.feed((chunk if number else chunk.lstrip()).encode())
            held += len(chunk)
            for _, element in cast(_Events, parser.read_events()):
                parent = element.getparent()
                if parent is not None and parent.tag == "PubmedArticle":
                    continue  # The citation within a record that is still being read.
                if element.tag in _RECORDS:
                    yield element
                element.clear()
                while parent is not None and element.getprevious() is not None:
                    del parent[0]
                held = 0
            line += chunk.count("\n")
            if held > limits.MAX_RECORD_CHARACTERS:
                raise record_too_long(f"line {line}")
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? (use XML_PARSE_HUGE.*|line \d+, column.*)", "", error.msg, flags=re.DOTALL)
        raise UnreadableFile(f"The XML is not valid at line {error.lineno}: {cause.strip()}.") from error
    try:
        parser.close()
    except etree.XMLSyntaxError as error:
        raise UnreadableFile(f"The XML is cut off or not valid at its end, on line {line}.") from error
