"""Asking the full-text index, which the search migration makes. Only words ever reach its query languages."""

from collections.abc import Sequence
from functools import reduce
from operator import and_, or_
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from curation.library.models import Collection
from curation.library.search.fields import identified, with_note, with_value
from curation.library.search.syntax import Group, Identifier, Not, Query, Term, Years, parse
from curation.library.search.tags import Field, listed_identifiers

type Sql = tuple[str, Sequence[Any]]

MAX_QUERY_LENGTH = 1000
ROWIDS_PER_COLLECTION = 1 << 40
IN_TITLE = "litcurate_words(article.title) @@ to_tsquery('simple', litcurate_plain(%s))"
IN_ABSTRACT = "litcurate_words(article.abstract) @@ to_tsquery('simple', litcurate_plain(%s))"
ITS_ARTICLE = (
    "FROM library_article article JOIN library_item item ON item.article_id = article.id "
    "WHERE item.id = item_id"
)


def matching(collection: Collection, text: str, noted: QuerySet[Any]) -> Q:
    """Return a search as a condition on items. A list of known PMIDs or DOIs means their articles.

    `noted` are the decisions whose notes may be searched.
    """
    if articles := identified(collection, listed_identifiers(text)):
        return Q(article__in=articles)
    query = parse(text)
    return Q(pk__in=[]) if query is None else satisfying(collection, query, noted)


def in_notes(collection: Collection, text: str, noted: QuerySet[Any]) -> Q:
    """Return a search in which each word without a tag is looked for in the notes."""
    query = parse(text, Field.NOTE)
    return Q(pk__in=[]) if query is None else satisfying(collection, query, noted)


def hits_in_index(collection: Collection, text: str) -> Sql | None:
    """A query for the ids of the same items, if the index can tell without reading them."""
    if listed_identifiers(text) or (query := parse(text)) is None or not _is_plain(query):
        return None
    hits, negated = _hits(collection, query)
    return None if negated else hits


def _is_plain(query: Query) -> bool:
    match query:
        case Not(part):
            return _is_plain(part)
        case Group(_, parts):
            return all(map(_is_plain, parts))
    return isinstance(query, Term) and query.field == Field.TEXT


def _is_in_title(query: Query) -> bool:
    """Say whether it only wants words in the title. All its hits are then hits in the whole text too."""
    if isinstance(query, Group):
        return all(map(_is_in_title, query.parts))
    return isinstance(query, Term) and query.field == Field.TITLE


def satisfying(collection: Collection, query: Query, noted: QuerySet[Any]) -> Q:
    """Return a parsed search as a condition on items."""
    if _is_plain(query):
        hits, negated = _hits(collection, query)
        return ~Q(pk__in=RawSQL(*hits)) if negated else Q(pk__in=RawSQL(*hits))
    if _is_in_title(query):
        return _in_part(collection, query, Field.TITLE)
    match query:
        case Not(part):
            return ~satisfying(collection, part, noted)
        case Group(needs_all, parts):
            # The index answers the plain parts together, and likewise those in the title.
            plain, in_title = tuple(filter(_is_plain, parts)), tuple(filter(_is_in_title, parts))
            operands = [part for part in parts if part not in plain + in_title]
            operands += [Group(needs_all, alike) for alike in (plain, in_title) if alike]
            conditions = (satisfying(collection, part, noted) for part in operands)
            return reduce(and_ if needs_all else or_, conditions)
        case Identifier(field, value):
            return Q(article__in=identified(collection, [(field, value)]))
        case Years(first, last):
            return Q(article__in=collection.articles.filter(year__range=(first, last)).values("pk"))
        case Term(field=Field.NOTE):
            return with_note(noted, query)
        case Term(field=Field.ABSTRACT):
            return _in_part(collection, query, Field.ABSTRACT)
        case Term():
            return with_value(collection, query)


def _in_part(collection: Collection, query: Query, field: Field) -> Q:
    """Return the condition for words in the title alone, or the abstract. A sentence is wholly in one."""
    hits, values = _hits(collection, query)[0]
    if collection.by_sentence:
        return Q(field=field.value, pk__in=RawSQL(hits, values))
    if connection.vendor == "postgresql":  # Its index does not tell the title from the abstract.
        # Most hits are not in the title, which is far quicker to read than the abstract.
        in_part = IN_TITLE if field == Field.TITLE else f"(NOT {IN_TITLE} OR {IN_ABSTRACT})"
        hits += f" AND (SELECT {in_part} {ITS_ARTICLE})"
        values = [*values, *[_tsquery(query)] * in_part.count("%s")]
    else:
        first, expression, *stretch = values
        values = [first, f"{'title' if field == Field.TITLE else 'body'}: {expression}", *stretch]
    return Q(pk__in=RawSQL(hits, values))


def _hits(collection: Collection, query: Query) -> tuple[Sql, bool]:
    if connection.vendor == "postgresql":
        sql = (
            "SELECT item_id FROM library_search "
            "WHERE collection_id = %s AND words @@ to_tsquery('simple', litcurate_plain(%s))"
        )
        return (sql, [collection.pk, _tsquery(query)]), False
    expression, negated = _fts5(query)
    first = collection.pk * ROWIDS_PER_COLLECTION
    sql = "SELECT rowid - %s FROM library_search WHERE library_search MATCH %s AND rowid >= %s AND rowid < %s"
    return (sql, [first, expression, first, first + ROWIDS_PER_COLLECTION]), negated


def _tsquery(query: Query) -> str:
    match query:
        case Term(spellings, truncated):
            phrases = (" <-> ".join(words) + ":*" * truncated for words in spellings)
            return f"({' | '.join(phrases)})"
        case Not(part):
            return f"!({_tsquery(part)})"
        case Group(needs_all, parts):
            return f"({(' & ' if needs_all else ' | ').join(map(_tsquery, parts))})"
    raise TypeError(query)


def _fts5(query: Query) -> tuple[str, bool]:
    """Return an FTS5 query, and whether it is the other items that are wanted: it has only "a NOT b"."""
    match query:
        case Term(spellings, truncated):
            return _joined("OR", [f'"{" ".join(words)}"' + "*" * truncated for words in spellings]), False
        case Not(part):
            expression, negated = _fts5(part)
            return expression, not negated
        case Group(needs_all, parts):
            # "a OR b" is the opposite of "NOT a AND NOT b", so one case serves both.
            compiled = [_fts5(part) for part in parts]
            having = [expression for expression, negated in compiled if negated != needs_all]
            lacking = [expression for expression, negated in compiled if negated == needs_all]
            if not having:
                return _joined("OR", lacking), needs_all
            excluded = [_joined("OR", lacking)] if lacking else []
            return _joined("NOT", [_joined("AND", having), *excluded]), not needs_all
    raise TypeError(query)


def _joined(operator: str, expressions: list[str]) -> str:
    return expressions[0] if len(expressions) == 1 else f"({f' {operator} '.join(expressions)})"
