"""Searching what the full-text index does not hold: authors, journals, keywords, identifiers and notes."""

import json
import re
from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet, TextField
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast

from curation.library.identity.matching import hashed
from curation.library.models import Collection
from curation.library.search.spelling import Words, words_of
from curation.library.search.syntax import Term
from curation.library.search.tags import Field

_COLUMNS = {
    Field.AUTHOR: "authors",
    Field.FIRST_AUTHOR: "authors",
    Field.LAST_AUTHOR: "authors",
    Field.JOURNAL: "journal",
    Field.PUBLICATION_TYPE: "publication_types",
    Field.KEYWORD: "keywords",
    Field.NOTE: "note",
}
_NOT_IN_ABBREVIATIONS = frozenset(("the", "of", "and", "for", "in", "on"))
_LETTERS_COMPARED = 12


def identified(collection: Collection, identifiers: Sequence[tuple[Field, str]]) -> list[int]:
    """The articles that have any of them, or had before a merge."""
    if not identifiers:
        return []
    pmids = [value for field, value in identifiers if field == Field.PMID]
    dois = [hashed(value.casefold()) for field, value in identifiers if field == Field.DOI]
    key = Q(pmid__in=pmids) | Q(doi_key__in=dois)
    merged = collection.aliases.filter(key).values_list("article", flat=True)
    return list(collection.articles.filter(key).values_list("pk", flat=True).union(merged))


def with_value(collection: Collection, term: Term) -> Q:
    """Return the condition on items for a term in a field of their articles."""
    return Q(article__in=_found(collection.articles.all(), "pk", term))


def with_note(decisions: QuerySet[Any], term: Term) -> Q:
    """Return the condition on items for a term in the note of one of these decisions."""
    return Q(pk__in=_found(decisions, "item", term))


def _found(rows: QuerySet[Any], key: str, term: Term) -> RawSQL:
    """Return the keys of the rows that have the term. The database only narrows them down."""
    column = _COLUMNS[term.field]
    likely = rows.alias(written=Cast(column, TextField())).filter(written__iregex=_likely(term))
    verdicts: dict[str, bool] = {}

    def matches(value: str) -> bool:
        if value not in verdicts:
            verdicts[value] = any(_says(term, words, value) for words in term.spellings)
        return verdicts[value]

    return listed(
        [pk for pk, stored in likely.values_list(key, column) if any(map(matches, _values(term, stored)))]
    )


def listed(ids: list[int]) -> RawSQL:
    """Return a subquery for any number of ids, as one parameter."""
    if connection.vendor == "postgresql":
        return RawSQL("SELECT unnest(%s::bigint[])", [ids])
    return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(ids)])


def _likely(term: Term) -> str:
    """A pattern for a word that every match has. Any word of a journal's name may be cut short."""
    if term.field == Field.JOURNAL:
        return "."
    is_name = _COLUMNS[term.field] == "authors"
    needed = (word for words in term.spellings for word in (words if is_name else [max(words, key=len)]))
    return "|".join({_roughly(word) for word in needed if len(word) > 1 or not word.isascii()}) or "."


def _roughly(word: str) -> str:
    """Return a pattern for the word with any accents, which JSON may write as escapes."""
    letters = (letter if letter.isascii() else "[^ -~]" for letter in word[:_LETTERS_COMPARED])
    return "".join(rf"(?:{letter}|[^ -~]|(?:\\u[0-9a-f]{{4}}){{1,2}})" for letter in letters)


def _values(term: Term, stored: Any) -> list[str]:
    if term.field == Field.NOTE:
        return [stored]
    if term.field == Field.JOURNAL:
        return [re.split(r" [(:]", stored)[0], stored]  # "Lancet (London, England)" is also "Lancet".
    return {Field.FIRST_AUTHOR: stored[:1], Field.LAST_AUTHOR: stored[-1:]}.get(term.field, stored)


def _says(term: Term, wanted: Words, value: str) -> bool:
    words = words_of(value)
    if term.truncated:
        words = tuple(wanted[-1] if word.startswith(wanted[-1]) else word for word in words)
    if _COLUMNS[term.field] == "authors":
        return _is_author(wanted, words)
    if term.field == Field.JOURNAL:
        return _is_journal(wanted, words[: len(wanted)] if term.truncated else words)
    if term.field == Field.PUBLICATION_TYPE:  # "Clinical Trial, Phase II" is a clinical trial.
        return words[: len(wanted)] == wanted or words[-len(wanted) :] == wanted
    return f" {' '.join(wanted)} " in f" {' '.join(words)} "


def _is_author(wanted: Words, name: Words) -> bool:
    """Whether the names match. Either may have initials for given names, and in either order."""
    shared = {word for word in wanted if word in name and (len(word) > 1 or not word.isascii())}
    rest, given = ([word for word in words if word not in shared] for words in (wanted, name))
    return bool(shared) and _same_given_names(rest, given)


def _same_given_names(wanted: list[str], given: list[str]) -> bool:
    if not wanted:
        return True
    spellings = ("".join(given), "".join(word[0] for word in given))
    if len(short := "".join(wanted)) <= 3:
        return any(spelling.startswith(short) for spelling in spellings)
    return len(spellings[0]) <= 3 and spellings[0].startswith("".join(word[0] for word in wanted))


def _is_journal(wanted: Words, name: Words) -> bool:
    """Whether the names match. Either may be abbreviated, as in "N Engl J Med", unless it is one word."""
    wanted, name = (
        tuple(word for word in words if word not in _NOT_IN_ABBREVIATIONS) for words in (wanted, name)
    )
    if len(wanted) != len(name) or len(name) < 2:
        return wanted == name
    return all(
        one.startswith(other) or other.startswith(one) for one, other in zip(wanted, name, strict=True)
    )
