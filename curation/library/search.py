"""Asking the full-text index, which the search migration makes. Only words ever reach its query languages."""

import re
from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Q
from django.db.models.expressions import RawSQL

from curation.library.identity import hashed
from curation.library.models import Collection
from curation.library.search_syntax import Group, Not, Query, Term, parse

Sql = tuple[str, Sequence[Any]]

MAX_QUERY_LENGTH = 1000
ROWIDS_PER_COLLECTION = 1 << 40
IDENTIFIER = re.compile(r"(?i)(?:pmid:?\s*|doi:?\s*|https?://(?:dx\.)?doi\.org/)?(\d{1,12}|10\.\d+/\S+)")


def matching(collection: Collection, text: str) -> Q:
    """The condition on items. A PMID or DOI that the collection has stands for its article alone."""
    if identified := _identified(collection, text):
        return Q(article__in=identified)
    if (query := parse(text)) is None:
        return Q(pk__in=[])
    hits, negated = _hits(collection, query)
    return ~Q(pk__in=RawSQL(*hits)) if negated else Q(pk__in=RawSQL(*hits))


def hits_in_index(collection: Collection, text: str) -> Sql | None:
    """A query for the ids of the same items, if the index can tell without reading them."""
    if IDENTIFIER.fullmatch(text.strip()) or (query := parse(text)) is None:
        return None
    hits, negated = _hits(collection, query)
    return None if negated else hits


def _hits(collection: Collection, query: Query) -> tuple[Sql, bool]:
    if connection.vendor == "postgresql":
        sql = (
            "SELECT item_id FROM library_search "
            "WHERE collection_id = %s AND words @@ to_tsquery('simple', litcurate_plain(%s))"
        )
        return (sql, [collection.pk, _tsquery(query)]), False
    (expression, negated), first = _fts5(query), collection.pk * ROWIDS_PER_COLLECTION
    sql = "SELECT rowid - %s FROM library_search WHERE library_search MATCH %s AND rowid >= %s AND rowid < %s"
    return (sql, [first, expression, first, first + ROWIDS_PER_COLLECTION]), negated


def _identified(collection: Collection, text: str) -> list[int]:
    if not (match := IDENTIFIER.fullmatch(text.strip())):
        return []
    key = Q(pmid=match[1]) if match[1].isdigit() else Q(doi_key=hashed(match[1].casefold()))
    merged = collection.aliases.filter(key).values_list("article", flat=True)
    return list(collection.articles.filter(key).values_list("pk", flat=True).union(merged))


def _tsquery(query: Query) -> str:
    match query:
        case Term(spellings, truncated):
            phrases = (" <-> ".join(words) + ":*" * truncated for words in spellings)
            return f"({' | '.join(phrases)})"
        case Not(part):
            return f"!({_tsquery(part)})"
        case Group(needs_all, parts):
            return f"({(' & ' if needs_all else ' | ').join(map(_tsquery, parts))})"


def _fts5(query: Query) -> tuple[str, bool]:
    """Also says whether it is the other items that are wanted: FTS5 has only "this NOT that"."""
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


def _joined(operator: str, expressions: list[str]) -> str:
    return expressions[0] if len(expressions) == 1 else f"({f' {operator} '.join(expressions)})"
