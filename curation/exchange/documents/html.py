"""HTML: the text that a page can show. Nothing is fetched and nothing is run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from lxml import etree

from curation.exchange.documents import limits
from curation.exchange.documents.characters import raised
from curation.exchange.documents.content import Content, Kind, Passage, assemble, table_row, unread_line
from curation.exchange.documents.plain import broken_paragraph
from curation.exchange.formats.record import UnreadableFile

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading"),
    "li": "bullet",
    "footer": "note",
    "title": "note",
    "aside": "box",
}
# Any other element, a custom one included, starts a block.
_INLINE = re.compile(
    "a|abbr|acronym|b|bdi|bdo|big|br|cite|code|data|del|dfn|em|font|i|img|ins|kbd|mark|nobr|picture|q|s|samp"
    r"|small|source|span|strike|strong|sub|sup|time|tspan|tt|u|var|wbr|script|style|svg|path|\w+:\w+"
)
_NOT_SHOWN = {"script", "style", "xml", "iframe", "noembed", "noframes", "metadata"}
_UNREAD = {
    **dict.fromkeys(("img", "svg", "canvas"), "Image"),
    **dict.fromkeys(("object", "embed"), "Embedded object"),
    **dict.fromkeys(("iframe", "frame"), "Embedded page"),
    "video": "Video",
    "audio": "Audio",
}
_RAISED = re.compile(r"vertical-align:\s*(?:super|text-top)")
_BLOCK = re.compile(r"display:\s*(?:block|flex)")
_BACKGROUND = re.compile(r"url\(\s*['\"]?([^'\"()]*)")


def read_html(markup: str) -> Content:
    limits.check(markup.count("<"), limits.MAX_TAGS, "tags")
    if re.fullmatch(r"</?[a-zA-Z][^>]*", markup[max(markup.rfind("<"), 0) :]):
        raise UnreadableFile("The HTML file is cut off in the middle of a tag. Save or copy it again.")
    page = _Page()
    # Events, because a tree silently drops what is nested too deeply or follows the closing tag.
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    parser.feed(markup.replace("\0", "").encode() or b" ")
    parser.close()
    return assemble(page.passages + page.about, page.unread)


@dataclass(frozen=True)
class _Element:
    """An open element, with what it inherits."""

    out: list[Passage]
    kind: Kind = "paragraph"
    inline: bool = False
    shown: bool = True
    raised: bool = False
    keeps_lines: bool = False
    cells: list[list[Passage]] | None = None  # Those of the row that it is in.


class _Page:
    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self.about: list[Passage] = []  # The title and description, which search engines show.
        self.unread: list[str] = []
        self._open = [_Element(self.passages)]
        self._text: list[str] = []
        self._characters = 0
        self._after_element = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        limits.check(len(self._open), limits.MAX_NESTING, "elements inside each other")
        parent = self._open[-1]
        style = attributes.get("style", "").lower()
        element = replace(
            parent,
            kind=_KINDS.get(tag, parent.kind),
            inline=bool(_INLINE.fullmatch(tag)) and not _BLOCK.search(style),
            shown=parent.shown and tag not in _NOT_SHOWN,
            keeps_lines=parent.keeps_lines or tag in ("pre", "textarea"),
        )
        if not element.inline:
            self._end_block()
        if tag == "sup" or (element.inline and _RAISED.search(style)):
            element = replace(element, raised=True)
        if tag == "tr":
            element = replace(element, cells=[])
        elif tag == "table":
            element = replace(element, cells=None)
        elif tag in ("td", "th") and parent.cells is not None:
            element = replace(element, out=[], cells=None)
            parent.cells.append(element.out)
        elif tag == "title":
            element = replace(element, out=self.about)
        elif tag == "br":
            self._text.append("\n")
        elif tag == "a" and self._after_element:  # Style sheets set links apart that touch in the markup.
            self._text.append(" ")
        self._open.append(element)
        self._after_element = False
        if parent.shown:
            self._read_attributes(tag, attributes)

    def end(self, tag: str) -> None:
        if not self._open[-1].inline:
            self._end_block()
        element = self._open.pop()
        if tag == "tr" and element.cells:
            element.out.extend(table_row(element.cells))
        self._after_element = tag == "a"

    def data(self, text: str) -> None:
        element = self._open[-1]
        if not element.shown:
            return
        self._after_element = False
        self._characters += len(text.strip())
        limits.check(self._characters, limits.MAX_CHARACTERS, "characters")
        if not element.keeps_lines:
            text = re.sub(r"\s+", " ", text)
        self._text.append(raised(text) if element.raised else text)

    def close(self) -> None:
        self._end_block()

    def _end_block(self) -> None:
        text, self._text = "".join(self._text), []
        if text.strip():
            self._open[-1].out.extend(broken_paragraph(self._open[-1].kind, text))

    def _read_attributes(self, tag: str, attributes: Mapping[str, str]) -> None:
        kind = attributes.get("type", "").lower()
        if what := _UNREAD.get("img" if tag == "input" and kind == "image" else tag):
            names = (attributes.get(name, "").strip() for name in ("alt", "aria-label", "title"))
            address = attributes.get("src") or attributes.get("data", "")
            self.unread.append(unread_line(what, next(filter(None, names), _file_name(address))))
        elif tag == "input" and kind not in ("hidden", "checkbox", "radio", "password"):
            self.data(attributes.get("value") or attributes.get("placeholder", ""))
        elif tag == "meta" and attributes.get("name", "").lower() == "description":
            self.about += broken_paragraph("note", attributes.get("content", ""))
        background = _BACKGROUND.search(attributes.get("style", ""))
        if address := background[1] if background else attributes.get("background", ""):
            self.unread.append(unread_line("Background image", _file_name(address)))


def _file_name(address: str) -> str:
    return "" if address.startswith("data:") else address.partition("?")[0].rstrip("/").rpartition("/")[2]
