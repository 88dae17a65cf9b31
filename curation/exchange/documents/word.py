"""Word documents (.docx), as they read with all tracked changes accepted."""

from collections.abc import Iterator
from itertools import islice

from curation.exchange.documents import limits
from curation.exchange.documents.characters import in_font, raised
from curation.exchange.documents.content import Content, Kind, Passage, assemble, table_row, unread_line
from curation.exchange.documents.plain import broken_paragraph
from curation.exchange.documents.word_package import Element, Package, attribute, name_of
from curation.exchange.formats.record import UnreadableFile

_SKIPPED = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "tblPr", "trPr", "tcPr", "sectPr", "rt"}
_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_GRAPHICS = {
    "pic": "Image",
    "imagedata": "Image",
    "chart": "Chart",
    "relIds": "Diagram",
    "contentPart": "Drawing",
}
_STYLE_DEPTH = 20  # Styles can be based on each other in a circle.


def read_word(package: Package, main: str) -> Content:
    document = package.parse(main)
    if name_of(document) != "document":
        raise UnreadableFile("The file is not a Word document. Save it as .docx or PDF.")
    related = package.related(main)
    reader = _Reader([style for part in related.get("styles", []) for style in package.parse(part)])
    passages = reader.blocks(document)
    notes = {
        (name_of(note), attribute(note, "id")): note
        for part in related.get("footnotes", []) + related.get("endnotes", [])
        for note in package.parse(part)
    }
    for key, mark in list(reader.marks.items()):
        if key in notes:
            reader.own_mark = mark
            passages += reader.blocks(notes[key], "note")
    # Sections, and first and even pages, mostly repeat one header.
    margins = [package.parse(part) for part in related.get("header", []) + related.get("footer", [])]
    passages += {str(found): found for margin in margins for found in reader.blocks(margin, "note")}.values()
    return assemble(passages, reader.unread)


def _children(element: Element) -> Iterator[Element]:
    if name_of(element) == "AlternateContent":  # The same thing twice, for new programs and for old ones.
        return islice(element, 1)
    return (child for child in element if name_of(child) not in _SKIPPED)


def _nearest(element: Element, *names: str) -> Iterator[Element]:
    """Looks through whatever wraps them: content controls, links, insertions and the like."""
    for child in _children(element):
        if name_of(child) in names:
            yield child
        else:
            yield from _nearest(child, *names)


class _Reader:
    def __init__(self, styles: list[Element]) -> None:
        self.unread: list[str] = []
        self.marks: dict[tuple[str, str], str] = {}
        self.own_mark = ""
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self._inherited: dict[tuple[str, str], dict[str, Element]] = {}
        self._characters = 0

    def blocks(self, container: Element, kind: Kind | None = None) -> list[Passage]:
        passages: list[Passage] = []
        parts: list[str] = []
        boxes: list[Passage] = []
        for element in _nearest(container, "p", "tr", "altChunk"):
            if name_of(element) == "altChunk":
                self.unread.append("Embedded document")
            elif name_of(element) == "tr":
                if element.find("{*}trPr/{*}del") is None:
                    passages += table_row([self.blocks(cell, kind) for cell in _nearest(element, "tc")])
            else:
                parts += self._paragraph(element, boxes)
                if element.find("{*}pPr/{*}rPr/{*}del") is None:  # Else it runs on into the next one.
                    passages += broken_paragraph(kind or self._kind(element), "".join(parts)) + boxes
                    parts, boxes = [], []
        return passages + broken_paragraph(kind or "paragraph", "".join(parts)) + boxes

    def _paragraph(self, paragraph: Element, boxes: list[Passage]) -> Iterator[str]:
        for element in _nearest(paragraph, "r", "sup", "den"):
            if name_of(element) != "r":  # An equation's exponent or denominator.
                text = "".join(self._paragraph(element, boxes))
                yield raised(text) if name_of(element) == "sup" else f"/{text}"
                continue
            settings = self._settings(element, "rPr", "rStyle")
            lifted = attribute(settings.get("position"))
            is_raised = attribute(settings.get("vertAlign")) == "superscript" or lifted[:1] in set(
                "123456789"
            )
            for child in _children(element):
                if name_of(child) == "t":
                    text = in_font(child.text or "", attribute(settings.get("rFonts"), "ascii"))
                    self._characters += len(text)
                    limits.check(self._characters, limits.MAX_CHARACTERS, "characters")
                    yield raised(text) if is_raised else text
                else:
                    yield self._sign(child, boxes)

    def _sign(self, element: Element, boxes: list[Passage]) -> str:
        """What stands in the text for a part of a run that is not text."""
        name = name_of(element)
        if name in ("footnoteReference", "endnoteReference"):
            key = (name.removesuffix("Reference"), attribute(element, "id"))
            own = attribute(element, "customMarkFollows") in ("1", "true")
            return self.marks.setdefault(key, "" if own else f"[{len(self.marks) + 1}]")
        if name in ("footnoteRef", "endnoteRef"):
            return f"{self.own_mark} "
        if name == "sym":
            return in_font(
                chr(int(attribute(element, "char")[-4:] or "FFFD", 16)), attribute(element, "font")
            )
        if name == "ruby":
            return "".join(self._paragraph(element, boxes))
        if name == "object":
            self.unread.append(
                unread_line("Embedded object", attribute(element.find(".//{*}OLEObject"), "ProgID"))
            )
        elif len(element):
            self._drawing(element, boxes)
        return _SIGNS.get(name, "")

    def _drawing(self, drawing: Element, boxes: list[Passage]) -> None:
        label = ""
        for element in _nearest(drawing, "docPr", "txbxContent", "textpath", "blipFill", *_GRAPHICS):
            name = name_of(element)
            if name == "docPr":
                label = element.get("descr") or element.get("title") or element.get("name", "")
            elif name == "txbxContent":
                boxes += self.blocks(element, "box")
            elif name == "textpath":  # WordArt and watermarks.
                boxes += broken_paragraph("box", element.get("string", ""))
            else:
                own = attribute(element.getparent(), "alt") or attribute(element, "title")
                self.unread.append(unread_line(_GRAPHICS.get(name, "Image"), label or own))

    def _kind(self, paragraph: Element) -> Kind:
        settings = self._settings(paragraph, "pPr", "pStyle")
        style = self._styles.get(attribute(settings.get("pStyle")))
        name = "" if style is None else attribute(style.find("{*}name")).lower()
        if name.startswith(("heading", "title")) or attribute(settings.get("outlineLvl")) not in ("", "9"):
            return "heading"
        listed = "numPr" in settings and attribute(settings["numPr"].find("{*}numId")) != "0"
        return "bullet" if listed else "paragraph"

    def _settings(self, element: Element, group: str, style_tag: str) -> dict[str, Element]:
        """A paragraph's or run's own settings, over those of its style."""
        own = {name_of(setting): setting for setting in element.iterfind(f"{{*}}{group}/*")}
        key = (attribute(own.get(style_tag)), group)
        if key not in self._inherited:
            inherited = self._inherited[key] = {}
            style = self._styles.get(key[0]) if key[0] else None
            for _ in range(_STYLE_DEPTH):
                if style is None:
                    break
                for setting in style.iterfind(f"{{*}}{group}/*"):
                    inherited.setdefault(name_of(setting), setting)
                style = self._styles.get(attribute(style.find("{*}basedOn")) or "-")
        return self._inherited[key] | own
