"""Reading a search: words, "phrases", stem*, [tags], AND, OR, NOT and brackets. Slips are forgiven."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from curation.library.search.spelling import Words, with_greek, with_plurals, words_of
from curation.library.search.tags import Field, field_of, identifier_in, linked_search, years_of
from curation.web.errors import Refused

MAX_DEPTH = 10  # SQLite's own parser gives up at about twice that.
SHORT_STEM = re.compile("[a-z]{1,2}")  # It begins so many words that SQLite takes seconds to gather them.
QUOTES = '"“”„«»'
OPERATORS = {"AND": "AND", "&": "AND", "OR": "OR", "|": "OR", "NOT": "NOT"}
# As PubMed's search builder writes a period.
PERIOD = re.compile(r'"?(\d{4}[\d/]*)"? ?(?:\[[^\[\]]+\])? ?: ?"?(\d{4}[\d/]*)"?(?= ?\[)')
TAG = re.compile(r"\[([^\[\]]{1,40})\]")
PHRASE = rf"[{QUOTES}][^{QUOTES}]*[{QUOTES}]?\*?"
OPEN_TAG = re.compile(r"\[[^\[\]]{1,40}$")
SHORTEST_BARE_PMID = 7  # Digits. Among other words, a shorter number is only a word.
# Before any other number, as in "IL -6", a minus is punctuation.
NEGATABLE = rf"[^\W\d_]|[({QUOTES}]|\d{{{SHORTEST_BARE_PMID}}}|10\.\d+/|[\d/:]+ ?\["
SIGN = re.compile(rf"{PHRASE}|{TAG.pattern}|(?P<minus>(?<![^\s(])[-−–](?={NEGATABLE}))")
TOKEN = re.compile(
    rf"{PHRASE}|[()]|\[[^\[\]]*\]"
    rf"|(?i:pmid:? ?\d+|(?:doi:? ?|[\w:/.]*doi\.org/)?10\.\d+/(?:[^\s()\[{QUOTES}]|\([^\s()]*\))+)"
    rf"|[^\s()\[{QUOTES}]+"
)
IN_TEXT = (Field.TEXT, Field.TITLE, Field.ABSTRACT)
IN_PROSE = (*IN_TEXT, Field.NOTE)


@dataclass(frozen=True)
class Term:
    spellings: tuple[Words, ...]  # Each a phrase, of which any will do.
    truncated: bool  # The last word may go on.
    field: Field = Field.TEXT


@dataclass(frozen=True)
class Identifier:
    field: Field
    value: str


@dataclass(frozen=True)
class Years:
    first: int
    last: int


@dataclass(frozen=True)
class Not:
    part: Query


@dataclass(frozen=True)
class Group:
    needs_all: bool
    parts: tuple[Query, ...]


Query = Term | Identifier | Years | Not | Group


def parse(text: str, untagged: Field | None = None) -> Query | None:
    """Parse a search, or return None if it has no word. `untagged` is the field of words without a tag.

    NOT binds most tightly, then AND, which a space also means, then OR.
    """
    text = OPEN_TAG.sub(r"\g<0>]", linked_search(text))
    tokens = TOKEN.findall(SIGN.sub(_spelled_out, PERIOD.sub(r"\1:\2", text)))
    return _read(((token, field or untagged) for token, field in _tagged(tokens)), 0)


def wanted_terms(query: Query | None, negated: bool = False) -> list[Term]:
    """Return the terms that are looked for in the text."""
    match query:
        case Term() if not negated and query.field in IN_TEXT:
            return [query]
        case Not(part):
            return wanted_terms(part, not negated)
        case Group(_, parts):
            return [term for part in parts for term in wanted_terms(part, negated)]
    return []


def _spelled_out(sign: re.Match[str]) -> str:
    """Rewrite a minus as NOT, and square brackets that hold no tag as punctuation. Phrases stay."""
    if sign["minus"]:
        return " NOT "
    before, after = sign.string[: sign.start()][-1:], sign.string[sign.end() :][:1]
    if sign[1] and not field_of(sign[1], ends_word=bool(before.strip()) and not after.isalnum()):
        return f"-{sign[1]}-"
    return sign[0]


def _tagged(tokens: list[str]) -> Iterator[tuple[str, Field | None]]:
    """Gives each token its field. As in PubMed, a tag covers the words since the last operator or quote."""
    tagged: list[tuple[str, Field | None]] = []
    for token in tokens:
        tag = TAG.fullmatch(token)
        if not (field := tag and field_of(tag[1])):
            tagged.append((token, None))
            continue
        start = _start_of_operand(tagged, one_word=field in (Field.YEAR, Field.PMID, Field.DOI))
        covered, tagged = tagged[start:], tagged[:start]
        if field not in IN_PROSE and all(_is_word(word) for word, _ in covered):  # One name, or one heading.
            covered = [(" ".join(word for word, _ in covered), None)] if covered else []
        elif len(covered) > 1 and tagged[-1:] == [("NOT", None)]:
            covered = [("(", None), *covered, (")", None)]
        tagged += [(word, own or field) for word, own in covered]
    return iter(tagged)


def _start_of_operand(tagged: list[tuple[str, Field | None]], *, one_word: bool) -> int:
    start = len(tagged)
    depth = 0
    while start:
        token, field = tagged[start - 1]
        is_last = start == len(tagged)
        if depth or (token == ")" and is_last):
            depth += (token == ")") - (token == "(")
            if not depth:
                return start - 1
        elif field or not _is_word(token) or one_word:
            return start - (is_last and not field and token not in (*OPERATORS, "("))
        start -= 1
    return start


def _is_word(token: str) -> bool:
    return token not in OPERATORS and token[0] not in f"(){QUOTES}"


def _read(tokens: Iterator[tuple[str, Field | None]], depth: int) -> Query | None:
    if depth > MAX_DEPTH:
        raise Refused(f"A search has at most {MAX_DEPTH} levels of brackets.", field="q")
    alternatives: list[list[Query | None]] = [[]]
    negated = False
    for token, field in tokens:
        operator = OPERATORS.get(token)
        if token == ")" and depth:
            break
        if operator == "OR":
            alternatives.append([])
            negated = False
        elif operator == "NOT":
            negated = not negated
        elif not operator and (part := _read(tokens, depth + 1) if token == "(" else _operand(token, field)):
            alternatives[-1].append(Not(part) if negated else part)
            negated = False
    return _group([_all_of(parts) for parts in alternatives], needs_all=False)


def _all_of(parts: list[Query | None]) -> Query | None:
    """Join the parts with AND, but identifiers with OR, since an article has only one PMID."""
    listed: list[Query | None] = [part for part in parts if isinstance(part, Identifier)]
    others = [part for part in parts if not isinstance(part, Identifier)]
    return _group([_group(listed, needs_all=False), *others], needs_all=True)


def _group(parts: list[Query | None], *, needs_all: bool) -> Query | None:
    distinct = tuple(dict.fromkeys(filter(None, parts)))
    return Group(needs_all, distinct) if len(distinct) > 1 else next(iter(distinct), None)


def _operand(token: str, field: Field | None) -> Query | None:
    if field == Field.YEAR:
        return Years(*years_of(token))
    if field in (Field.PMID, Field.DOI):
        return Identifier(*identifier_in(token.strip(QUOTES)) or (field, token))
    if field == Field.SUBJECT:
        return _heading(token)
    term = _term(token, field or Field.TEXT)
    identifier = None if field else identifier_in(token)
    if identifier and not token[0].isdigit():
        return Identifier(*identifier)
    if identifier and term and len(identifier[1]) >= SHORTEST_BARE_PMID:
        return Group(False, (Identifier(*identifier), term))
    return term


def _heading(token: str) -> Query | None:
    """Search for a MeSH heading without its subheading, and for "Diabetes, Type 2" in any order."""
    heading = token.partition("/")[0]
    in_text = _group([_term(part, Field.TEXT) for part in heading.split(", ")], needs_all=True)
    return _group([in_text, _term(heading, Field.KEYWORD)], needs_all=False)


def _term(token: str, field: Field) -> Term | None:
    if not (words := words_of(token)):
        return None
    truncated = token.rstrip(f"{QUOTES},; ").endswith("*")
    if truncated and field in IN_TEXT and SHORT_STEM.fullmatch(words[-1]):
        raise Refused(f"“{words[-1]}*” is too short. Give at least 3 letters before a *.", field="q")
    is_name = field not in (*IN_PROSE, Field.KEYWORD)
    exact = truncated or is_name or (token[0] in QUOTES and len(words) == 1)
    spellings = with_greek(words)
    if not exact:
        spellings = {form for spelling in spellings for form in with_plurals(spelling)}
    return Term(tuple(sorted(spellings)), truncated, field)
