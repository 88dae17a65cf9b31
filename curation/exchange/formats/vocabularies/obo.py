"""OBO ontologies, a stanza at a time.

fastobo holds a file to all of version 1.4, which some published ontologies break in their cross-references.
So it is given only the clauses that a label needs, with those of version 1.2 brought up to date.
"""

import re
from collections.abc import Iterator
from typing import Any

lazy import fastobo

from curation.exchange.formats import limits
from curation.exchange.formats.record import UnreadableFile
from curation.exchange.formats.streams.source import Source, record_too_long
from curation.exchange.formats.vocabularies.terms import Term, Vocabulary

NAME = "OBO"
_PLAIN_TAGS = ("name", "is_a", "alt_id", "is_obsolete", "replaced_by")
_SYNONYM_TAGS = ("synonym", "exact_synonym", "narrow_synonym", "related_synonym")
_QUOTED = re.compile(r'("(?:[^"\\]|\\.)*+")\s*(BROAD\b)?')
_STANZA = re.compile(r"\[\w+\]")
_STRAY_BRACE = re.compile(r"(?<!\\)\{(?!\s*[^\s=]+=\")")  # As in the names of chemicals.

type _Clauses = list[tuple[int, str, str]]  # Line number, tag and value.


def recognises(source: Source) -> bool:
    return re.search(r"^(format-version:|\[Term\]\s*$)", source.head, re.MULTILINE) is not None


def read(source: Source, vocabulary: Vocabulary) -> Iterator[Term]:
    passed_over = set()
    for number, kind, clauses in _stanzas(source):
        if kind == "[Term]":
            passed_over |= {tag for _, tag, _ in clauses} & {"relationship"}
            yield _term(number, clauses)
        elif not kind:
            passed_over |= {tag for _, tag, _ in clauses} & {"import"}
            vocabulary.release = next((text[:200] for _, tag, text in clauses if tag == "data-version"), "")
    if "relationship" in passed_over:
        vocabulary.notes.append("Parents come from is_a. Other relations, such as part_of, are not read.")
    if "import" in passed_over:
        vocabulary.notes.append("The ontologies that this one imports are not fetched.")


def _stanzas(source: Source) -> Iterator[tuple[int, str, _Clauses]]:
    """Yield each stanza's line number, kind and clauses. The header comes first, and has no kind."""
    start, kind, size = 1, "", 0
    clauses: _Clauses = []
    for number, raw in enumerate(source.lines(), 1):
        line = raw.replace("\0", "").strip().lstrip("\ufeff")
        if heading := _STANZA.match(line):
            yield start, kind, clauses
            start, kind, size, clauses = number, heading[0], 0, []
        elif line and not line.startswith("!"):
            tag, colon, value = line.partition(":")
            if not colon and kind == "[Term]":
                raise _invalid(number, line)
            clauses.append((number, tag.strip(), value.strip()))
            if (size := size + len(line)) > limits.MAX_RECORD_CHARACTERS:
                raise record_too_long(f"line {start}")
    yield start, kind, clauses


def _term(number: int, clauses: _Clauses) -> Term:
    lines = [(at, f"id: {value}") for at, tag, value in clauses if tag == "id"]
    if len(lines) != 1:
        raise UnreadableFile(f"The term at line {number} has {'several ids' if lines else 'no id'}.")
    lines += [(at, text) for at, tag, value in clauses if (text := _needed_clause(at, tag, value))]
    try:
        (frame,) = fastobo.loads("[Term]\n" + "".join(f"{text}\n" for _, text in lines), threads=1)
    except SyntaxError as error:
        raise _invalid(*lines[min(max((error.lineno or 2) - 2, 0), len(lines) - 1)]) from error
    found: dict[str, list[Any]] = {tag: [] for tag in (*_PLAIN_TAGS, "def", "synonym")}
    for clause in frame:
        found[clause.raw_tag()].append(clause)
    return Term(
        position=f"line {number}",
        identifier=str(frame.id),
        name=found["name"][0].name if found["name"] else "",
        description=found["def"][0].definition if found["def"] else "",
        synonyms=[clause.synonym.desc for clause in found["synonym"]],
        parents=[str(clause.term) for clause in found["is_a"]],
        other_identifiers=[str(clause.alt_id) for clause in found["alt_id"]],
        obsolete=any(clause.obsolete for clause in found["is_obsolete"]),
        replaced_by=[str(clause.term) for clause in found["replaced_by"]],
    )


def _needed_clause(number: int, tag: str, value: str) -> str:
    if tag in _PLAIN_TAGS and value:
        return f"{tag}: " + _STRAY_BRACE.sub(r"\\{", value)
    if tag != "def" and tag not in _SYNONYM_TAGS:
        return ""
    if not (quoted := _QUOTED.match(value)):
        raise _invalid(number, f"{tag}: {value}")
    if tag == "def":
        return f"def: {quoted[1]} []"
    # A broad synonym names something wider, so a file that uses it does not mean this term.
    return "" if quoted[2] else f"synonym: {quoted[1]} EXACT []"


def _invalid(number: int, line: str) -> UnreadableFile:
    return UnreadableFile(f"The OBO file is not valid, or is cut off, at line {number}: {line[:100]}")
