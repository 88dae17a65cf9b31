"""Reading a search: words, "phrases", stem*, AND, OR, NOT and brackets. Slips of syntax are forgiven."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from curation.library.spelling import Words, with_greek, with_plurals, words_of
from curation.web.errors import Refused

MAX_DEPTH = 10  # SQLite's own parser gives up at about twice that.
SHORT_STEM = re.compile("[a-z]{1,2}")  # It begins so many words that SQLite takes seconds to gather them.
QUOTES = '"“”„«»'
TOKEN = re.compile(rf"[{QUOTES}][^{QUOTES}]*[{QUOTES}]?\*?|[()]|[^\s(){QUOTES}]+")


@dataclass(frozen=True)
class Term:
    spellings: tuple[Words, ...]  # Each a phrase, of which any will do.
    truncated: bool  # The last word may go on.


@dataclass(frozen=True)
class Not:
    part: "Query"


@dataclass(frozen=True)
class Group:
    needs_all: bool
    parts: tuple["Query", ...]


Query = Term | Not | Group


def parse(text: str) -> Query | None:
    """None if there is no word in it. NOT binds most tightly, then AND, which a space also means, then OR."""
    return _read(iter(TOKEN.findall(text)), 0)


def wanted_terms(query: Query | None, negated: bool = False) -> list[Term]:
    match query:
        case Term() if not negated:
            return [query]
        case Not(part):
            return wanted_terms(part, not negated)
        case Group(_, parts):
            return [term for part in parts for term in wanted_terms(part, negated)]
    return []


def _read(tokens: Iterator[str], depth: int) -> Query | None:
    if depth > MAX_DEPTH:
        raise Refused(f"A search has at most {MAX_DEPTH} levels of brackets.", field="q")
    alternatives: list[list[Query | None]] = [[]]
    negated = False
    for token in tokens:
        if token == ")" and depth:
            break
        if token == "OR":
            alternatives.append([])
            negated = False
        elif token == "NOT":
            negated = not negated
        elif token != "AND" and (part := _read(tokens, depth + 1) if token == "(" else _term(token)):
            alternatives[-1].append(Not(part) if negated else part)
            negated = False
    return _group([_group(parts, needs_all=True) for parts in alternatives], needs_all=False)


def _group(parts: list[Query | None], *, needs_all: bool) -> Query | None:
    distinct = tuple(dict.fromkeys(filter(None, parts)))
    return Group(needs_all, distinct) if len(distinct) > 1 else next(iter(distinct), None)


def _term(token: str) -> Term | None:
    if not (words := words_of(token)):
        return None
    truncated = token.rstrip(f"{QUOTES},; ").endswith("*")
    if truncated and SHORT_STEM.fullmatch(words[-1]):
        raise Refused(f"“{words[-1]}*” is too short. Give at least 3 letters before a *.", field="q")
    exact = truncated or (token[0] in QUOTES and len(words) == 1)
    spellings = with_greek(words)
    if not exact:
        spellings = {form for spelling in spellings for form in with_plurals(spelling)}
    return Term(tuple(sorted(spellings)), truncated)
