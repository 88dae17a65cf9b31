"""Keeps spreadsheets from running exported text as a formula, reversibly."""

import re

# Text that already looks escaped gets one more apostrophe, so that reading it back is unambiguous.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


# Text too long for a workbook's cell goes on in the cells from this last column on, as "abstract: ...".
OVERFLOW_COLUMN = "continued text"


def escape_cell(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unescape_cell(cell: str) -> str:
    if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2:
        return cell[2:-1]  # How EBSCO and others keep a spreadsheet from reformatting a number.
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
