"""Prescribing information that is laid out for reading, as in PDF and Word, where only headings divide it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from classifiers.promotion.reference.labelling import SECTION_KINDS, Labelling, Section
from curation.exchange.formats.documents.content import Content
from curation.exchange.formats.labelling.lines import CELLS, lines_of
from curation.exchange.formats.labelling.titles import (
    HIGHLIGHTS,
    NUMBER,
    kind_of,
    mixes_kinds,
    opening_title,
    product_name,
    words_of,
)
from curation.exchange.formats.record import UnreadableFile

_RULED = re.compile(r"(?<![-–—_])[-–—_]{3,} ?([A-Z][A-Z &/]{5,50}?) ?[-–—_]{3,}")  # Titles in the highlights.
_HIGHLIGHTS = re.compile(r"HIGHLIGHTS OF PRESCRIBING INFORMATION", re.I)
_CONTENTS = re.compile(r"FULL PRESCRIBING INFORMATION: ?CONTENTS", re.I)
_FULL = re.compile(r"(?i:FULL PRESCRIBING INFORMATION)$|FULL PRESCRIBING INFORMATION (?=WARNING|1 )")
_END_OF_CONTENTS = re.compile(r"Sections or subsections omitted", re.I)
_BOX_TITLE = re.compile(r"(?:BOXED )?WARNINGS? ?[:–—-] ?\S|WARNING(?:$| (?!AND ))|(?:Boxed )?Warning: ")
_SEE_BOX = re.compile(r"[(\[]see (?:also )?(?:the )?box(?:ed)? warning", re.I)
_NAMES = re.compile(r"(?:^|\. )([A-Z][\w®™ -]{1,40}?) ?\(([a-z][a-zA-Z ,/-]{4,80})\)")
_NEEDED_TO_USE = re.compile(r"needed to use (.{2,80}?) safely")
_MAIN_KINDS = ("indication", "contraindications", "warnings", "adverse-reactions")
_IN_PRECAUTIONS = ("interactions", "populations", "patient-information")
_LEAFLETS = ("medication guide", "patient information", "instructions for use")
_LONGEST_TITLE = 150
_SHORTEST_BOX = 150  # Characters.


class _Line(NamedTuple):
    text: str
    block: str  # The kind of block that it is from.


@dataclass
class _Draft:
    kind: str
    title: str
    lines: list[str]


def read(content: Content) -> Labelling:
    lines = list(_lines(content))
    last = max((place for place, line in enumerate(lines) if line.block != "note"), default=-1) + 1
    highlights, full = _parts(lines[:last])
    drafts = _drafts(highlights)
    for draft in drafts:
        draft.title = HIGHLIGHTS + draft.title
    drafts += [*_drafts(full), _Draft("other", "Notes", [line.text for line in lines[last:]])]
    sections = tuple(Section(d.kind, d.title, "\n".join(d.lines)) for d in drafts if d.lines)
    _refuse_incomplete(sections, content)
    return Labelling(_name(lines), sections)


def _lines(content: Content) -> Iterator[_Line]:
    """Yield the lines, with a title parted from any text that the layout has joined to it."""
    for block, text in lines_of(content):
        kind: str = block.kind
        if kind == "row" and re.fullmatch(r"[\d.]{1,5} \| [^|\d]+", text):  # A tab follows its number.
            text, kind = text.replace(CELLS, " "), "paragraph"
        for place, part in enumerate(_RULED.split(text)):
            part = part.strip(" |")
            title = marker[0] if (marker := _FULL.match(part)) else opening_title(part)
            if title and kind != "row" and not _BOX_TITLE.match(part):
                yield _Line(title.strip(": "), "heading")
                part = part[len(title) :].lstrip()
            if part:
                yield _Line(part, "heading" if place % 2 else kind)


def _parts(lines: list[_Line]) -> tuple[list[_Line], list[_Line]]:
    """Part the highlights from the full prescribing information, and drop the contents between them."""

    def first(found: Callable[[str], object], start: int = 0) -> int | None:
        return next((place for place in range(start, len(lines)) if found(lines[place].text)), None)

    contents = first(_CONTENTS.search)
    marker = first(_FULL.match, contents or 0)
    if marker is None and contents is not None:
        marker = first(_END_OF_CONTENTS.search, contents)
    if marker is not None:
        return lines[: marker if contents is None else contents], lines[marker + 1 :]
    if first(_HIGHLIGHTS.match) is None:
        return [], lines
    start = first(lambda text: text.startswith("1") and kind_of(text) == "indication")
    return lines[:start], [] if start is None else lines[start:]


def _title_style(lines: list[_Line]) -> Callable[[_Line], bool]:
    """Find what sets the main titles apart from subheadings that have the same words."""
    styles: list[Callable[[_Line], bool]] = [
        lambda line: bool(NUMBER.match(line.text)),
        lambda line: line.text.isupper(),
        lambda line: line.block == "heading",
    ]
    kinds = [(line, kind) for line in lines if (kind := kind_of(line.text)) in _MAIN_KINDS]
    for style in styles:
        if len({kind for line, kind in kinds if style(line)}) >= len(_MAIN_KINDS) - 1:
            return style
    return lambda line: line.block != "bullet"


def _drafts(lines: list[_Line]) -> list[_Draft]:
    is_main = _title_style(lines)
    main = opening = _Draft("other", "Opening text", [])
    drafts = [opening]
    for place, line in enumerate(lines):
        text = line.text
        kind = None if CELLS in text or text.endswith((".", ")", "]", ",")) else kind_of(text)
        number, main_number = NUMBER.match(text), NUMBER.match(main.title)
        within = bool(
            number and main_number and number[2] and not main_number[2] and number[1] == main_number[1]
        )
        in_leaflet = words_of(main.title) in _LEAFLETS and not main_number and not is_main(line)
        is_warning = kind == "populations" and words_of(main.title) == "warnings"  # As on pregnancy.
        if (main is opening or line.block == "box") and _opens_box(lines, place):
            main = _Draft("boxed-warning", text[:_LONGEST_TITLE], [] if _is_title(text) else [text])
            drafts.append(main)
        elif kind and mixes_kinds(main.title) and not (is_main(line) and kind not in _IN_PRECAUTIONS):
            drafts.append(_Draft(kind if kind in _IN_PRECAUTIONS else main.kind, text, []))
        elif (
            kind
            and not (within or in_leaflet or is_warning)
            and (is_main(line) or words_of(text) in _LEAFLETS)
        ):
            main = _Draft(kind, text, [])
            drafts.append(main)
        elif within and _is_title(text) and line.block != "row":
            drafts.append(_Draft(main.kind, text, []))
        else:
            drafts[-1].lines.append(text)
    for draft in drafts:
        if (
            not draft.lines
            and (number := NUMBER.match(draft.title))
            and number[2]
            and not kind_of(draft.title)
        ):
            draft.lines.append(draft.title[number.end() :])  # A statement may be all title.
    # Older boxed warnings have only a title of their own, such as "Suicidality".
    boxed = any(draft.kind == "boxed-warning" for draft in drafts)
    is_long = len("".join(opening.lines)) > _SHORTEST_BOX
    if not boxed and is_long and any(_SEE_BOX.search(line.text) for line in lines):
        opening.kind, opening.title = "boxed-warning", SECTION_KINDS["boxed-warning"]
    return drafts


def _is_title(text: str) -> bool:
    return len(text) <= _LONGEST_TITLE and not text.endswith(".")


def _opens_box(lines: list[_Line], place: int) -> bool:
    text = lines[place].text
    if text == "WARNINGS":  # An older label's box, if the section of that name is still to come.
        return any(words_of(line.text) == "warnings" for line in lines[place + 1 :])
    return kind_of(text) == "boxed-warning" or bool(_BOX_TITLE.match(text))


def _refuse_incomplete(sections: tuple[Section, ...], content: Content) -> None:
    """Refuse what would be checked against in silence, with part of its risks unknown."""
    kinds = {section.kind for section in sections}
    absent = [SECTION_KINDS[kind] for kind in _MAIN_KINDS if kind not in kinds]
    scanned = any("has no text" in line for line in content.unread)
    is_copy = re.search(r"(?im)^important (?:safety|risk) information", content.text)
    if len(absent) > 2 or (is_copy and kinds.isdisjoint(("description", "pharmacology"))):
        raise UnreadableFile(
            "The file does not have the sections of prescribing information, such as Indications and Usage, "
            "Warnings and Description. If it is a promotional piece, add it as a document instead."
        )
    if absent and (scanned or len(absent) > 1 or "description" in kinds):
        cause = "Some of its pages are scans, which are not read." if scanned else "Is it complete?"
        raise UnreadableFile(
            f"No section was found for {' or '.join(absent)}. {cause} The SPL XML from DailyMed reads best."
        )
    if "boxed-warning" not in kinds and _SEE_BOX.search(content.text):
        raise UnreadableFile(
            "The text refers to a boxed warning, but none was found. Give it a heading that begins "
            "with “WARNING:”, or send the SPL XML from DailyMed."
        )


def _name(lines: list[_Line]) -> str:
    opening = list(takewhile(lambda text: not kind_of(text), (line.text for line in lines[:12])))
    if names := next(filter(None, map(_NAMES.search, opening)), None):
        return product_name(names[1], names[2])
    if name := _NEEDED_TO_USE.search(" ".join(opening)):
        return product_name(name[1], "")
    title = opening[0] if opening else ""
    return "" if _BOX_TITLE.match(title) or not _is_title(title) else product_name(title, "")
