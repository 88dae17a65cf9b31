"""JSON Lines, a JSON array of records, or an object that holds such an array under "records"."""

import re
from collections.abc import Iterator
from itertools import islice, starmap

from curation.exchange.formats.columns import TEXT_FIELDS, field_for, is_overlooked_text
from curation.exchange.formats.fields import record_from_json
from curation.exchange.formats.json_stream import DECODER, JsonStream, explain
from curation.exchange.formats.options import Options
from curation.exchange.formats.record import Record, Rejection, UnreadableFile
from curation.exchange.formats.source import Source

NAME = "JSON"
_Entries = Iterator[tuple[str, object]]  # A position, and a JSON value or a Rejection.


def recognises(source: Source) -> bool:
    # A table's title can start with a bracket too.
    return re.match(r'\{|\[\s*([\[\]{"]|null|[\d.]+\s*(,|\]\s*\Z)|\Z)', source.head) is not None


def read(source: Source, options: Options) -> Iterator[Record | Rejection]:
    found_any = found_text = found_pmid = overlooks_text = False
    for position, value in _lines(source) if _is_json_lines(source) else _documents(source):
        found_any = True
        if isinstance(value, dict) and not found_text:
            fields = set(map(field_for, value))
            found_text, found_pmid = not fields.isdisjoint(TEXT_FIELDS), found_pmid or "pmid" in fields
            overlooks_text = overlooks_text or any(starmap(is_overlooked_text, value.items()))
        yield (
            value
            if isinstance(value, Rejection)
            else record_from_json(value, position, labels=options.labels)
        )
    if not found_any:
        raise UnreadableFile("The file holds no records.")
    if not found_text and (overlooks_text or not found_pmid):
        raise UnreadableFile(
            "No record in the file has a key named title, abstract or text. The file must hold an array of "
            'records, {"records": [...]}, or one record on each line.'
        )


def _is_json_lines(source: Source) -> bool:
    """Whether the first line is a whole record, or is a broken one before a whole one."""
    if not source.head.startswith("{") or re.search(r'"records"\s*:\s*\[', source.head, re.IGNORECASE):
        return False
    for line in islice(filter(str.strip, source.head.split("\n")), 2):
        try:
            return isinstance(DECODER.decode(line), dict)
        except (ValueError, RecursionError):
            continue
    return False


def _lines(source: Source) -> _Entries:
    for number, line in enumerate(source.lines(), 1):
        if not (text := line.lstrip("\ufeff").strip()):
            continue
        position = f"line {number}"
        try:
            yield position, DECODER.decode(text)
        except (ValueError, RecursionError) as error:
            if not line.endswith("\n"):
                raise UnreadableFile(f"The file seems cut off: {position} is not complete JSON.") from error
            yield position, Rejection(position, f"It is not valid JSON: {explain(error)}.")


def _documents(source: Source) -> _Entries:
    for number, value in enumerate(_values(JsonStream(source.chunks())), 1):
        yield f"record {number}", value


def _values(stream: JsonStream) -> Iterator[object]:
    while first := stream.peek():
        if first == "[":
            yield from stream.array()
        else:
            yield from stream.unwrap(("records",), stream.array)
