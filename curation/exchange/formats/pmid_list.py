"""A list of PMIDs: one or several on each line."""

import re
from collections.abc import Iterator

from curation.exchange.formats.fields import BadValue, clean_pmid, record_from_fields
from curation.exchange.formats.options import Options
from curation.exchange.formats.record import Record, Rejection
from curation.exchange.formats.source import Source

NAME = "List of PMIDs"
_HEADING = re.compile(r"#|(?!.*[,;\t|]\s*[^\s,;|])(?!.*\d{3}).*\b(pmid|pubmed)", re.IGNORECASE)
_THOUSANDS = re.compile(r"\d\d?([,. ']\d{3}){1,2}")
_ITEM = re.compile(r"""(?:pmid ?:? ?)?[^\s,;"']+""", re.IGNORECASE)
_LINES_TO_RECOGNISE = 50


def recognises(source: Source) -> bool:
    """It starts with a PMID and holds little else. Several on a line are never 0 or 1, as in a table."""
    lines = [_items(line) for line in source.head.splitlines()[:_LINES_TO_RECOGNISE] if not _is_heading(line)]
    lines = list(filter(None, lines))
    if not lines or any(len(items) > 1 and "0" in items for items in lines):
        return False
    good = [all(map(_is_pmid, items)) for items in lines]
    items = [_is_pmid(item) for items in lines for item in items]
    return items[0] and (sum(good) * 2 > len(good) or sum(items) > 0.6 * len(items))


def read(source: Source, options: Options) -> Iterator[Record | Rejection]:
    for number, line in enumerate(source.lines(), 1):
        if not _is_heading(line):
            for item in _items(line):
                yield record_from_fields({"pmid": item}, f"line {number}", pmid_suffices=True)


def _is_heading(line: str) -> bool:
    return _HEADING.match(line[:200].strip("\ufeff \t\n")) is not None


def _items(line: str) -> list[str]:
    line = line.strip('\ufeff \t\n"')
    return [line] if _THOUSANDS.fullmatch(line) else _ITEM.findall(line)


def _is_pmid(item: str) -> bool:
    try:
        return bool(clean_pmid(item))
    except BadValue:
        return False
