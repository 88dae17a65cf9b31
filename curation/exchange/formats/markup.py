"""Flattens inline markup and MathML to text that means the same."""

import re
from html.entities import html5

from curation.exchange.formats.streams.xml_stream import Element, find_all, local_name
from curation.exchange.formats.superscripts import raised

_BLOCKS = {"p", "br", "li", "DispFormula", "break", "list-item", "disp-formula"}


def flatten(element: Element | None) -> str:
    """Return all the text inside the element, on one line."""
    text = "" if element is None else _inline(element)
    # Most text has only single spaces, and finding that out is far quicker than splitting it.
    return text.strip() if "  " not in text and text.isprintable() else " ".join(text.split())


def text_at(parent: Element, *paths: str) -> str:
    """Flatten the element at the first of these XPaths that has any text."""
    for path in paths:
        if (found := find_all(parent, path)) and (text := flatten(found[0])):
            return text
    return ""


def _inline(element: Element) -> str:
    text = element.text or ""
    for child in element:
        name = local_name(child)
        if name == "math":
            text += _math(child)
        elif not name:  # Journals' DTDs declare the same entities as HTML.
            text += html5.get((child.text or "").removeprefix("&"), child.text or "")
        elif name == "sup":
            text += raised(_inline(child), after=text[-1:])
        elif name in _BLOCKS:
            text += f" {_inline(child)} "
        else:
            text += _inline(child)
        text += child.tail or ""
    return text


def _math(element: Element) -> str:
    """Write MathML as a line of text. Whitespace between its elements is only indentation."""
    parts = [_math(child) for child in element]
    match local_name(element), parts:
        case "annotation" | "annotation-xml", _:
            return ""
        case "mspace", _:
            return " "
        case "mtext", []:
            return element.text or ""
        case "msup", [base, exponent]:
            return base + raised(_grouped(exponent), after=base)
        case "msubsup", [base, index, exponent]:
            return base + index + raised(_grouped(exponent), after=base + index)
        case "mfrac", [numerator, denominator]:
            return f"{_grouped(numerator)}/{_grouped(denominator)}"
        case "msqrt", _:
            return "√" + _grouped("".join(parts))
        case "mroot", [base, degree]:
            return f"{_grouped(base)}^(1/{degree})"
        case "mfenced", _:
            return element.get("open", "(") + ",".join(parts) + element.get("close", ")")
        case "mtable" | "mtr", _:
            return " ".join(parts)
    tails = [(child.tail or "").strip() for child in element]
    return (element.text or "").strip() + "".join(
        part + tail for part, tail in zip(parts, tails, strict=True)
    )


def _grouped(term: str) -> str:
    return term if re.fullmatch(r"[-−+]?[\w.]*", term) else f"({term})"
