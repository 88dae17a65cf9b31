"""Finding what the labelling gives for a table's cell, going by the cell's row and column."""

import re
from dataclasses import dataclass

import numpy as np

from classifiers.promotion.document.terms import Terms
from classifiers.promotion.figures import Figure, figures_in
from classifiers.promotion.phrases import Words
from classifiers.promotion.reference.passages import Index
from classifiers.promotion.vocabulary import vocabulary

_CELLS = " | "  # Between a labelling's cells, and between the parts of a sentence's context.
_NOTE_MARK = re.compile(r"\[\w{1,3}\]")
_WORD = re.compile(r"(?i)\b(?!(?:ci|vs|to|in|of|out|percent)\b)[^\W\d_]{2,}")
_CONTROL = re.compile(r"(?i)\b(?:placebo|vehicle)\b")
_LIST_ITEM_END = re.compile(r"(?<=\))(?:,| and\b)|;")
_LONGEST_CELL = 80  # Characters.
_LONGEST_HEADER = 200
_MOST_WORDS = 0.6  # The share of a row's words that a row of the labelling must have.
_ALL_WORDS = 0.99


@dataclass(frozen=True, slots=True)
class Cell:
    headers: str
    stated: dict[int, list[Figure]]  # The figures for its row and column, by passage, the closest first.

    def passage_with(self, figures: list[Figure]) -> int | None:
        """Return the passage that gives all these figures for the cell."""
        for at, stated in self.stated.items():
            if all(any(map(figure.agrees_with, stated)) for figure in figures):
                return at
        return None


def results_in(text: str) -> list[Figure]:
    """Return a text's percentages, or else its plain numbers, if it has no words to say what they are of."""
    if len(text) > _LONGEST_CELL:
        return []
    text = _NOTE_MARK.sub(lambda mark: " " * len(mark[0]), text)
    figures = [] if _WORD.search(text) else figures_in(text)
    return [each for each in figures if each.unit == "%"] or figures


def cell_of(text: str, context: str, index: Index) -> Cell | None:
    """Read a bare figure with the last two things that it stands under. Either may name the outcome."""
    if not (figures := results_in(text)):
        return None
    headers = [part[-_LONGEST_HEADER:] for part in context.split(_CELLS)[-2:] if part]
    outcomes = [each for each in headers if not (index.is_named_in(each) or _CONTROL.search(each))]
    cells = []
    for outcome in filter(_is_specific, outcomes):
        arm = " ".join(each for each in headers if each != outcome)
        stated, is_exact = _stated(outcome, arm, index)
        cell = Cell(", ".join(headers), stated)
        if is_exact:
            return cell
        if stated:
            cells.append(cell)
    if figures[0].unit != "%":  # A plain number may be anything, unless its row and column are found.
        return None
    if cells:
        return max(cells, key=lambda cell: cell.passage_with(figures) is not None)
    is_under_arm = len(headers) == 2 and outcomes == headers[:1]
    return Cell(", ".join(headers), {}) if is_under_arm else None


def _is_specific(header: str) -> bool:
    """Tell an outcome from a header such as "Patients" or "Results"."""
    return bool(Terms("").of(header) or vocabulary().conditions.find(Words(header)))


def _stated(outcome: str, arm: str, index: Index) -> tuple[dict[int, list[Figure]], bool]:
    """Return the figures given for an outcome, and whether they are from a row and column of those names."""
    words = Words(outcome)
    overlaps = index.overlaps(words)
    about = {at: index.passages[at].text for at in np.flatnonzero(overlaps >= _MOST_WORDS).tolist()}
    rows = {at: text.split(_CELLS) for at, text in about.items() if _CELLS in text}
    most = max((overlaps[at] for at in rows), default=0)
    rows = {at: row for at, row in rows.items() if overlaps[at] >= most * _ALL_WORDS}
    exact = {
        at: row
        for at, row in rows.items()
        if overlaps[at] >= _ALL_WORDS and 0 < len(Words(row[0]).content) <= len(words.content)
    }
    same = {at: row for at, row in exact.items() if Words(row[0]).stems == words.stems}
    stated, has_column = {}, False
    for at, row in (same or exact or rows).items():
        named = _under(arm, row[1:], index)
        has_column = has_column or bool(named)
        stated[at] = [figure for cell in named or row[1:] for figure in figures_in(cell.rpartition(": ")[2])]
    stated = {at: figures for at, figures in stated.items() if figures}
    if exact and has_column and stated:
        return stated, True
    for at, text in about.items():
        if _CELLS not in text and overlaps[at] >= _ALL_WORDS:
            stated[at] = _percentages(text, words)
    return {at: figures for at, figures in stated.items() if figures}, False


def _under(arm: str, cells: list[str], index: Index) -> list[str]:
    """Return the cells whose column's heading has most of these words, if any has one."""
    words = Words(index.unnamed(arm)).content
    shared = [len(words & Words(index.unnamed(cell.rpartition(": ")[0])).content) for cell in cells]
    return [cell for cell, count in zip(cells, shared, strict=True) if 0 < count == max(shared)]


def _percentages(text: str, outcome: Words) -> list[Figure]:
    """Return a sentence's percentages. Of a list, as in "nausea (9%) and rash (6%)", only the outcome's."""
    items = [
        item for item in _LIST_ITEM_END.split(text) if "%" in item and outcome.content <= Words(item).content
    ]
    return [figure for item in items or [text] for figure in figures_in(item) if figure.unit == "%"]
