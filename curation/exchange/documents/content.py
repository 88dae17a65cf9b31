"""What every document reader returns, and how it is put together."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from classifiers.sentences import sentence_offsets
from curation.exchange.documents import limits
from curation.exchange.documents.characters import BULLETS, GLYPH, clean
from curation.exchange.formats.record import UnreadableFile

Kind = Literal["heading", "paragraph", "bullet", "row", "note", "box"]

_BETWEEN_BULLETS = re.compile(f"[^{BULLETS}]+")
_WORD = re.compile(r"[^\W_]")


class Block(NamedTuple):
    kind: Kind
    start: int
    end: int


@dataclass
class Content:
    text: str  # The blocks, joined by line feeds. A row's cells are joined by tabs.
    blocks: list[Block]
    sentences: list[tuple[int, int]]  # None crosses a block or a cell, and every word is in one.
    unread: list[str]  # What a person must look at in the original: images, charts, scanned pages.
    title: str


class Passage(NamedTuple):
    """A block before it has offsets. Only a row has several cells, or several paragraphs in a cell."""

    kind: Kind
    cells: list[list[str]]


def passage(kind: Kind, text: str) -> Passage:
    return Passage(kind, [[text]])


def table_row(cells: list[list[Passage]]) -> list[Passage]:
    """A row of one cell only frames its content, as in most emails, so that keeps its own blocks."""
    if len(cells) == 1:
        return cells[0]
    return [
        Passage("row", [[text for _, inner in cell for texts in inner for text in texts] for cell in cells])
    ]


def unread_line(what: str, name: str = "", page: int | None = None) -> str:
    place = f" on page {page}" if page else ""
    return f"{what}{place}: {name}" if (name := clean(name)) else f"{what}{place}"


def assemble(passages: Iterable[Passage], unread: Sequence[str] = ()) -> Content:
    limits.check(len(unread), limits.MAX_UNREAD, "images and embedded objects")
    lines: list[str] = []
    blocks: list[Block] = []
    sentences: list[tuple[int, int]] = []
    start = 0
    for kind, raw_cells in passages:
        cells = [[text for text in map(clean, cell) if text] for cell in raw_cells]
        if not any(cells):
            continue
        line = "\t".join(" ".join(cell) for cell in cells)
        limits.check(start + len(line), limits.MAX_CHARACTERS, "characters")
        position = start
        for cell in cells:
            for text in cell or [""]:
                sentences += [(position + first, position + last) for first, last in _sentences(text)]
                position += len(text) + 1
        limits.check(len(sentences), limits.MAX_SENTENCES, "sentences")
        lines.append(line)
        blocks.append(Block(kind, start, start + len(line)))
        start += len(line) + 1
    if not sentences:
        advice = " Text in images is not read: type or paste it instead." if unread else ""
        raise UnreadableFile(f"The document has no text.{advice}")
    title = next((line for line, block in zip(lines, blocks, strict=True) if block.kind == "heading"), "")
    return Content("\n".join(lines), blocks, sentences, list(unread), title)


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    glyph = GLYPH.match(text)
    for part in _BETWEEN_BULLETS.finditer(text, glyph.end() if glyph else 0):
        for start, end in sentence_offsets(part[0]):
            for span in _short_enough(text, part.start() + start, part.start() + end):
                if _WORD.search(text, *span):
                    yield span


def _short_enough(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cuts an over-long sentence where a clause ends, or else between words, and leaves no scrap."""
    longest = limits.MAX_SENTENCE_CHARACTERS
    while end - start > longest:
        first, last = start + longest // 4, min(start + longest, end - longest // 4)
        gaps = (text.rfind(mark, first, last) + len(mark) - 1 for mark in (". ", "; ", ": ", ", ", " "))
        cut = next((gap for gap in gaps if gap > start), last)
        yield start, cut
        start = cut + (text[cut] == " ")
    yield start, end
