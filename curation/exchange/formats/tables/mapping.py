"""The role of each column of a table: a field, a 0/1 label column, or none."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from curation.exchange.formats.accessions import bare_number
from curation.exchange.formats.columns import (
    LABEL_FIELDS,
    NAMES,
    AmbiguousColumns,
    field_for,
    find_columns,
    normalized_name,
)
from curation.exchange.formats.evidence import is_evidence
from curation.exchange.formats.options import ReadingOptions
from curation.exchange.formats.record import UnreadableFile
from curation.exchange.formats.tables.yes_no import says_unjudged, yes_or_no

IGNORE = "ignore"
LABEL_COLUMN = "label_column"
DECISION = "decision"  # Only a screening collection has this role.
ROLES = (*NAMES, LABEL_COLUMN, DECISION, IGNORE)
_FEW_LABELS = 100  # Among more, a vendor's column such as Language is likely to share a label's name.
_MISSPELT = 0.8  # How alike two names must be.
_ZERO_OR_ONE = re.compile(r"[01]([.,]0+)?")


@dataclass(eq=False)
class Column:
    name: str  # Empty if it has none.
    key: str  # What a mapping calls it.
    samples: list[str]  # Its values in the first rows.
    choice: str | None  # The role that the caller's mapping gives it.
    role: str = IGNORE

    @property
    def is_dropped(self) -> bool:
        """Tell whether it is ignored, though the caller did not say so."""
        return self.role == IGNORE and self.choice is None


def split_role(role: str) -> tuple[str, str]:
    """Split such as `label_column:Treatment` into the role and the label that the column stands for."""
    kind, _, label = role.partition(":")
    return (kind, label.strip()) if kind == LABEL_COLUMN else (role, "")


def known_label(name: str, options: ReadingOptions) -> str | None:
    """Find the label that a column is named after, by its name or else by its identifier or a synonym."""
    if label := _label_called(name, options):
        return label
    return options.find_alias(name) if name.strip() and not field_for(name) else None


def _label_called(name: str, options: ReadingOptions) -> str | None:
    """Find the label of that name. Punctuation counts only where it tells labels apart: HER2+, HER2-."""
    for key in (str.casefold, normalized_name):
        wanted = key(name.strip())
        if wanted and len(matches := _keyed(options.label_headers, key).get(wanted, [])) == 1:
            return matches[0]
    return None


@lru_cache(maxsize=2)
def _keyed(labels: tuple[str, ...], key: Callable[[str], str]) -> dict[str, list[str]]:
    keyed = defaultdict(list)
    for label in labels:
        keyed[key(label)].append(label)
    return dict(keyed)


def column_keys(names: Sequence[str]) -> list[str]:
    """Name each column for a mapping: by its name, with its number where that is missing or repeated."""
    keys: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        key = " ".join(re.sub(r"[\x00-\x1f\ufeff]", " ", name).split()) or f"column {number}"
        while key in keys:
            key += f" (column {number})"
        keys[key] = None
    return list(keys)


def assign_roles(columns: Sequence[Column], options: ReadingOptions) -> None:
    """Give each column its mapped role, or else the one that its name and first values suggest."""
    chosen = {column: split_role(column.choice)[0] for column in columns if column.choice}
    _check(chosen.values())
    unmapped = [column for column in columns if column not in chosen]
    label_columns = {column for column in unmapped if _is_label_column(column, options)}
    names = tuple("" if column in label_columns else _name_to_match(column, chosen) for column in columns)
    fields = {columns[index]: field for field, index in find_columns(names, labels=options.labels).items()}
    roles = fields | chosen
    if "labels" not in roles.values():
        if not options.known_labels:
            unknown = [column for column in unmapped if column.name and not field_for(column.name)]
            label_columns = _likely_label_columns(unknown)
        roles |= dict.fromkeys(label_columns, LABEL_COLUMN)
    if len(columns) == 1 and not (chosen or columns[0].name) and all(map(bare_number, columns[0].samples)):
        roles = {columns[0]: "pmid"}
    for column, role in roles.items():
        if options.labels or role not in (*LABEL_FIELDS, LABEL_COLUMN):
            column.role = role


def doubtful_label_columns(columns: Sequence[Column], options: ReadingOptions) -> dict[str, str]:
    """Find the columns that seem meant as labels but would be dropped, each with its refusal."""
    if not (options.labels and options.known_labels) or any(column.role == "labels" for column in columns):
        return {}
    doubts = {}
    unknown = [column for column in columns if column.role == IGNORE and not field_for(column.key)]
    has_labels = any(column.role == LABEL_COLUMN for column in columns)
    for column in unknown if has_labels or len(options.known_labels) <= _FEW_LABELS else ():
        if column.is_dropped and _label_called(column.key, options):
            value = next((value for value in column.samples if not _is_label_cell(value)), "")
            doubts[column.key] = (
                f"The column “{column.key[:100]}” has a label's name, but holds values such as "
                f"“{' '.join(value[:40].split())}”, not 0 or 1. Correct them, or map the column to “ignore”."
            )
    unmatched = [column.key for column in _unmatched(columns, unknown, options) if column.is_dropped]
    return doubts | dict.fromkeys(
        unmatched,
        f"The 0/1 columns “{','.join(unmatched)[:200]}” name none of the collection's labels. "
        "Map each to the label that it stands for, or to “ignore”.",
    )


def _unmatched(columns: Sequence[Column], unknown: list[Column], options: ReadingOptions) -> list[Column]:
    """Find the unknown 0/1 columns that seem to be labels, misspelt or another collection's."""
    used = {known_label(column.key, options) for column in columns if _mostly_label_cells(column.samples)}
    used = (used | {_label_called(column.key, options) for column in columns}) - {None}
    has_labels = used or any(column.role == LABEL_COLUMN for column in columns)
    # Those that were mapped count towards the block, or settling one would let the next slip by.
    if not has_labels and (block := _likely_label_columns(unknown)):
        return [column for column in unknown if column in block]
    unused = [normalized_name(label) for label in options.known_labels if label not in used]
    return [
        column
        for column in unknown
        if _mostly_label_cells(column.samples)
        and get_close_matches(normalized_name(column.key), unused, cutoff=_MISSPELT)
    ]


def _check(chosen: Iterable[str]) -> None:
    for role, count in Counter(chosen).items():
        if role not in ROLES:
            raise UnreadableFile(
                f"“{role[:50]}” is not a role for a column. Choose from: {', '.join(ROLES)}."
            )
        if count > 1 and role in (*NAMES, DECISION):
            raise AmbiguousColumns(f"mapped to “{role}” are {count}. Choose one.")


def _name_to_match(column: Column, chosen: dict[Column, str]) -> str:
    """Return the name to find the column's field by. It is empty where the mapping leaves it none."""
    if role := chosen.get(column):
        return role if role in NAMES else ""
    field = field_for(column.name)
    is_taken = field in chosen.values() or (field == "labels" and LABEL_COLUMN in chosen.values())
    means_another_thing = field == "evidence" and not all(map(is_evidence, column.samples))
    return "" if is_taken or means_another_thing else column.name


def _is_label_column(column: Column, options: ReadingOptions) -> bool:
    if not known_label(column.name, options):
        return False
    return _mostly_label_cells(column.samples) if column.samples else not field_for(column.name)


def _mostly_label_cells(values: list[str]) -> bool:
    return sum(map(_is_label_cell, values)) * 2 >= len(values)


@lru_cache(maxsize=16)  # A wide table has thousands of columns of the same few values.
def _is_label_cell(value: str) -> bool:
    """Tell whether a label column can hold the value. Scores count, so that only their rows are rejected."""
    return yes_or_no(value) is not None or says_unjudged(value) or bool(re.fullmatch(r"0[.,]\d+", value))


def is_binary(values: list[str]) -> bool:
    judged = [value for value in values if not says_unjudged(value)]
    return bool(judged) and all(map(_ZERO_OR_ONE.fullmatch, judged))


def _likely_label_columns(unknown: list[Column]) -> set[Column]:
    """Pick the 0/1 columns, if they are most of the unknown ones. Vendors' counts can be 0 or 1 too."""
    binary = {column for column in unknown if is_binary(column.samples)}
    return binary if len(binary) > 1 and len(binary) * 2 > len(unknown) else set()
