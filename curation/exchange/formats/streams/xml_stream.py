"""Streams XML in bounded memory. No DTD is loaded and no entity expanded."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, cast

from lxml import etree

from curation.exchange.formats import limits
from curation.exchange.formats.record import UnreadableFile
from curation.exchange.formats.streams.source import record_too_long

Element = etree._Element  # lxml's public name for the type, despite the underscore.
_SAFE_PARSING: dict[str, Any] = {"resolve_entities": False, "load_dtd": False, "no_network": True}
type _Events = Iterator[tuple[str, Element]]


def parse_document(content: bytes) -> Element:
    """Parse a document that is small enough to hold in memory."""
    return etree.fromstring(content, etree.XMLParser(remove_comments=True, remove_pis=True, **_SAFE_PARSING))


def local_name(element: Element) -> str:
    """Give the tag without its namespace. An entity reference, which is never expanded, has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def find_all(parent: Element, path: str) -> list[Element]:
    """Find the elements at an XPath, in half the time of `findall`."""
    return cast(list[Element], _compiled(path)(parent))


@cache
def _compiled(path: str) -> etree.XPath:
    return etree.XPath(path, regexp=False)


def root_name(head: str) -> str:
    """Name the root, from a document's start. Empty if that is not XML."""
    return local_name(_root(head)) if re.match(r"<[?!a-zA-Z]", head) else ""


def elements(chunks: Iterator[str], *tags: str) -> Iterator[Element]:
    """Yield each element of those tags, and free it as soon as the caller asks for the next."""
    parser = etree.XMLPullParser(
        tag=tags,
        encoding="utf-8",  # The text is decoded already, and an editor may have left the declaration stale.
        remove_comments=True,
        remove_pis=True,
        **_SAFE_PARSING,
    )
    held = 0
    line = 1
    try:
        for number, chunk in enumerate(chunks):
            if number == 0:
                chunk = chunk.lstrip("\ufeff \t\r\n")
                _root(chunk)
            parser.feed(chunk.encode())
            held += len(chunk)
            for _, element in cast(_Events, parser.read_events()):
                parent = element.getparent()
                if parent is not None and parent.tag in tags:
                    continue  # Part of an element that is still being read.
                yield element
                element.clear()
                while parent is not None and element.getprevious() is not None:
                    del parent[0]
                held = 0
            line += chunk.count("\n")
            if held > limits.MAX_RECORD_CHARACTERS:
                raise record_too_long(f"line {line}")
    except etree.XMLSyntaxError as error:
        if error.msg.startswith(("XML declaration allowed only", "Extra content at the end")):
            raise UnreadableFile(
                f"The XML is not valid at line {error.lineno}, where another file seems to begin. "
                "XML files cannot be joined end to end, so import them separately."
            ) from error
        cause = re.sub(r",? (use XML_PARSE_HUGE.*|line \d+, column.*)", "", error.msg, flags=re.DOTALL)
        raise UnreadableFile(f"The XML is not valid at line {error.lineno}: {cause.strip()}.") from error
    try:
        parser.close()
    except etree.XMLSyntaxError as error:
        raise UnreadableFile(f"The XML is cut off or not valid at its end, on line {line}.") from error


def _root(head: str) -> Element:
    # Lenient, because the head is only the document's start. The real parse reports its faults.
    parser = etree.XMLPullParser(events=["start"], encoding="utf-8", recover=True, **_SAFE_PARSING)
    parser.feed(head.encode())
    _, root = next(cast(_Events, parser.read_events()), ("", None))
    if root is None:
        raise UnreadableFile("The XML is cut off, or has no element near its start.")
    declarations: Any = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise UnreadableFile("The XML declares entities, which are never expanded. Real exports have none.")
    return root
