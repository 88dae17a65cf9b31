"""Vocabularies in tables: a row for each term, under headings that say what the columns hold."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import msgspec

from curation.exchange.formats.record import UnreadableFile
from curation.exchange.formats.streams.source import Source
from curation.exchange.formats.tables import delimited
from curation.exchange.formats.tables.layouts import HEADER_WITHIN_ROWS, Row
from curation.exchange.formats.tables.workbook import open_workbook
from curation.exchange.formats.tables.yes_no import yes_or_no
from curation.exchange.formats.vocabularies.terms import Term, Vocabulary

# Without spaces or punctuation. Where a table has two headings for one value, the earlier here is read.
_HEADINGS = {
    "identifier": "identifier id classid termid curie descriptorui meshid meshui ui uniqueid conceptid code",
    "name": "name label preferredlabel preflabel preferredterm preferredname descriptorname termname "
    "labelname term meshheading heading",
    "description": "description definition definitions def scopenote",
    "synonyms": "synonyms synonym entryterms altlabel altlabels aliases",
    "parents": "parents parent parentid parentids parentidentifier parentname parentcode broader isa",
    "other_identifiers": "otheridentifiers altid altids",
    "replaced_by": "replacedby",
    "obsolete": "retired obsolete isobsolete deprecated",
    "group": "group",
    "required": "required grouprequired",
    "key": "key",
    "colour": "colour color",
}
_FIELDS = {heading: field for field, headings in _HEADINGS.items() for heading in headings.split()}
_LISTS = ("synonyms", "parents", "other_identifiers", "replaced_by")
_SEMICOLON = re.compile(r";(?![^()]*\))|\n")  # One in brackets is part of a name, as in t(9;22).
_NO_HEADER = (
    "No row near the top has the heading “name”. A vocabulary's table needs that column, and may have "
    "id, description, synonyms, parents and group."
)


def read_text(source: Source, vocabulary: Vocabulary) -> Iterator[Term]:
    table = delimited.table_under(source, _header_score)
    if table is None:
        raise UnreadableFile(_NO_HEADER)
    return _terms(table.names, table.rows(), vocabulary)


def read_workbook(source: Source, vocabulary: Vocabulary) -> Iterator[Term]:
    """Read the first visible sheet that has a vocabulary's headings."""
    with open_workbook(source) as workbook:
        visible = [sheet for sheet in workbook.sheets if sheet not in workbook.hidden]
        for sheet in visible:
            top = [cells for _, cells in islice(workbook.rows(sheet), HEADER_WITHIN_ROWS)]
            if _header_score(header := max(top, key=_header_score, default=[])):
                if len(visible) > 1:
                    vocabulary.notes.append(f"Only the sheet “{sheet[:100]}” is read.")
                rows = islice(workbook.rows(sheet), top.index(header) + 1, None)
                yield from _terms(header, ((f"row {number}", cells) for number, cells in rows), vocabulary)
                return
    raise UnreadableFile(_NO_HEADER)


def list_cell(items: Sequence[str]) -> str:
    """Write a list as one cell that reads back the same."""
    joined = "; ".join(items)
    return joined if _split(joined) == list(items) else json.dumps(items, ensure_ascii=False)


def _split(cell: str, *, only_bars: bool = False) -> list[str]:
    """Split a cell that is a JSON list, or else at vertical bars or, if it has none, at semicolons."""
    if cell.startswith('["') or cell == "[]":
        with suppress(msgspec.DecodeError):
            return [item.replace("\0", "") for item in msgspec.json.decode(cell, type=list[str])]
    items = cell.split("|") if only_bars or "|" in cell else _SEMICOLON.split(cell)
    return [item.strip() for item in items if item.strip()]


def _heading(cell: str) -> str:
    return re.sub(r"\(s\)|[\W_]|\d+\s*$", "", cell[:100].casefold())


def _header_score(cells: Sequence[str]) -> int:
    fields = {_FIELDS.get(_heading(cell)) for cell in cells} - {None}
    return len(fields) if "name" in fields else 0


def _terms(header: list[str], rows: Iterator[Row], vocabulary: Vocabulary) -> Iterator[Term]:
    headings = list(map(_heading, header))
    columns: dict[str, list[int]] = {}
    for field, known in _HEADINGS.items():
        found = [at for name in known.split() for at, heading in enumerate(headings) if heading == name]
        if found:
            columns[field] = found if field in _LISTS else found[:1]
    used = {at for found in columns.values() for at in found}
    if unread := [f"“{name[:60]}”" for at, name in enumerate(header) if name.strip() and at not in used]:
        more = f" and {len(unread) - 10} more" * (len(unread) > 10)
        vocabulary.notes.append(f"These columns are not read: {', '.join(unread[:10])}{more}.")
    vocabulary.is_table = True
    vocabulary.lists_retired = "retired" in headings
    from_bioportal = "classid" in headings
    for position, cells in rows:
        if any(map(str.strip, cells[len(header) :])):
            raise UnreadableFile(
                f"The row at {position} has more cells than there are headings. "
                "Put quotes around a cell that holds the table's separator."
            )
        cells = [cell.replace("\0", "").strip() for cell in cells] + [""] * (len(header) - len(cells))
        if any(cells[at] for at in used) and (len(header) == 1 or list(map(_heading, cells)) != headings):
            values = {field: [cells[at] for at in found] for field, found in columns.items()}
            yield _term(position, values, from_bioportal)


def _term(position: str, values: dict[str, list[str]], from_bioportal: bool) -> Term:
    term = Term(position, name="")
    for field, cells in values.items():
        if field in _LISTS:
            setattr(term, field, [item for cell in cells for item in _split(cell, only_bars=from_bioportal)])
        elif field in ("obsolete", "required"):
            answer = yes_or_no(cells[0] or "no")
            if answer is None:
                raise UnreadableFile(f"At {position}, “{cells[0][:60]}” must be yes or no, for “{field}”.")
            setattr(term, field, answer)
        else:
            setattr(term, field, cells[0])
    if not term.name and not (from_bioportal and term.identifier):
        raise UnreadableFile(f"The row at {position} has no name.")
    return term
