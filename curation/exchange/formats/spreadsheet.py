"""Keeps spreadsheets from running exported text as a formula, reversibly."""

import re

# Text that already looks escaped gets one more apostrophe, so that reading it back is unambiguous.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def escape_cell(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unescape_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
