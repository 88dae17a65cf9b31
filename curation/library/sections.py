"""The sections of a structured abstract."""

import re
from typing import NamedTuple

USUAL = (
    "Background|Introduction|Objectives?|Aims?|Purpose|(?:Materials? and [Mm]|M)ethods?|Results?|Conclusions?"
)
# Capitals, or a usual heading, may follow any sentence. Other words make one only at the start of a line.
HEADING = re.compile(
    r"^[A-Z][a-z]+(?:[ ,/&-]+[A-Za-z]+){0,4}:(?=\s)"
    rf"|(?:^|(?<=[.!?)] ))(?:\(\d\) )?(?:[A-Z]{{3,}}(?:[ ,/&-]+[A-Z]+){{0,6}}|{USUAL}):(?=\s)",
    re.MULTILINE,
)


class Section(NamedTuple):
    """Offsets into the abstract. The heading, if any, runs from `start` to `body`."""

    start: int
    body: int
    end: int


def sections_of(abstract: str) -> list[Section]:
    headings = {match.start(): match.end() for match in HEADING.finditer(abstract)}
    if len(headings) < 2:  # One alone is more often an abbreviation, or a sentence with a colon.
        headings = {}
    starts = sorted({0, *headings, *(match.end() for match in re.finditer(r"\n+(?=.)", abstract))})
    return [
        Section(start, headings.get(start, start), end)
        for start, end in zip(starts, [*starts[1:], len(abstract)], strict=True)
    ]
