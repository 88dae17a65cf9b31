"""PubMed XML: efetch replies, and baseline and update files old and new."""

from collections.abc import Iterable

from curation.exchange.formats.fields import record_from_fields
from curation.exchange.formats.markup import flatten, text_at
from curation.exchange.formats.options import ReadingOptions
from curation.exchange.formats.record import Entries, Record
from curation.exchange.formats.streams.source import Source
from curation.exchange.formats.streams.xml_stream import Element, elements, find_all, root_name

NAME = "PubMed XML"
_RECORDS = ("PubmedArticle", "PubmedBookArticle", "MedlineCitation")
_DELETIONS = ("DeleteCitation", "DeleteDocument")
_ROOTS = ("PubmedArticleSet", "PubmedBookArticleSet", "MedlineCitationSet", *_RECORDS)


def recognises(source: Source) -> bool:
    return root_name(source.head) in _ROOTS


def read(source: Source, options: ReadingOptions) -> Entries:
    records = deletions = 0
    for element in elements(source.chunks(), *_RECORDS, *_DELETIONS):
        if element.tag in _RECORDS:
            records += 1
            yield record_from_fields(article_fields(element), f"record {records}")
        elif options.deletions:
            for pmid in _all(element, "PMID"):
                deletions += 1
                entry = record_from_fields({"pmid": pmid}, f"deletion {deletions}", pmid_suffices=True)
                if isinstance(entry, Record):
                    entry.deleted = True
                yield entry


def article_fields(element: Element) -> dict[str, object]:
    """Take the fields by exact paths, because references and comments hold other papers' identifiers."""
    if books := find_all(element, "BookDocument"):
        return _book_fields(books[0], element)
    citation = next(iter(find_all(element, "MedlineCitation")), element)
    return {
        "pmid": text_at(citation, "PMID"),
        "doi": text_at(element, "PubmedData/ArticleIdList/ArticleId[@IdType='doi']")
        or text_at(citation, "Article/ELocationID[@EIdType='doi']"),
        "title": _title(citation, "Article/ArticleTitle", "Article/VernacularTitle"),
        "abstract": _abstract(
            citation, "Article/Abstract", "OtherAbstract[@Language='eng']", "OtherAbstract"
        ),
        "journal": text_at(
            citation,
            "MedlineJournalInfo/MedlineTA",
            "Article/Journal/ISOAbbreviation",
            "Article/Journal/Title",
        ),
        "year": text_at(
            citation,
            "Article/Journal/JournalIssue/PubDate/Year",
            "Article/Journal/JournalIssue/PubDate/MedlineDate",
            "Article/ArticleDate/Year",
        ),
        "authors": _authors(find_all(citation, "Article/AuthorList")),
        "keywords": _all(citation, "KeywordList/Keyword"),
        "publication_types": _all(citation, "Article/PublicationTypeList/PublicationType"),
        "retracted": bool(find_all(citation, "CommentsCorrectionsList/*[@RefType='RetractionIn']")),
    }


def _book_fields(book: Element, element: Element) -> dict[str, object]:
    return {
        "pmid": text_at(book, "PMID"),
        "doi": text_at(element, "PubmedBookData/ArticleIdList/ArticleId[@IdType='doi']")
        or text_at(book, "ArticleIdList/ArticleId[@IdType='doi']"),
        "title": _title(book, "ArticleTitle", "VernacularTitle", "Book/BookTitle"),
        "abstract": _abstract(book, "Abstract"),
        "journal": text_at(book, "Book/BookTitle"),
        "year": text_at(book, "ContributionDate/Year", "Book/PubDate/Year", "Book/PubDate/MedlineDate"),
        "authors": _authors(book.iterfind("AuthorList")) or _authors(book.iterfind("Book/AuthorList")),
        "keywords": _all(book, "KeywordList/Keyword"),
        "publication_types": _all(book, "PublicationType"),
    }


def _all(parent: Element, path: str) -> list[str]:
    return [flatten(element) for element in find_all(parent, path)]


def _title(parent: Element, *paths: str) -> str:
    titles = [title for path in paths if (title := text_at(parent, path))]
    # PubMed's placeholder for an untranslated title gives way to the original.
    return min(titles, key=lambda title: title.startswith("[Not Available]"), default="")


def _abstract(parent: Element, *paths: str) -> list[str]:
    for path in paths:
        if any(sections := list(map(_section, find_all(parent, f"({path})[1]/AbstractText")))):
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
