"""Reads a record's evidence: by label, its sentences, as Litcurate's own exports write them."""

from collections.abc import Callable, Mapping
from typing import Any

from curation.exchange.formats.record import Sentence
from curation.exchange.formats.streams.json_stream import DECODER
from curation.library.limits import MAX_LENGTH

CONFIRMED = ("picked", "accepted")  # By a person.
_STATUSES = (*CONFIRMED, "suggested", "rejected")
_SHAPE = "Each sentence of the evidence needs its text, or else its field, start and end in the record."


class BadEvidence(ValueError):
    """The message is the reason for rejecting the record."""


def is_evidence(cell: str) -> bool:
    """Tell a cell of ours from what other tables call evidence, such as a code."""
    return cell.lstrip().startswith("{")


def read_evidence(
    value: object, fields: Mapping[str, object], tidy: Callable[[str], str]
) -> dict[str, list[Sentence]]:
    """Return the sentences by label. `fields` are the record's raw values, which any offsets count in."""
    if isinstance(value, str) and is_evidence(value):
        try:
            value = DECODER.decode(value)
        except (ValueError, RecursionError) as error:
            raise BadEvidence("The field “evidence” is not valid JSON.") from error
    if not isinstance(value, dict) or not any(isinstance(each, list) for each in value.values()):
        return {}  # Another program's key of the same name.
    if not all(isinstance(each, list) for each in value.values()):
        raise BadEvidence("The field “evidence” must give each label a list of sentences.")
    return {
        tidy(str(label)): [_sentence(each, fields, tidy) for each in given]
        for label, given in value.items()
        if given
    }


def _sentence(given: Any, fields: Mapping[str, object], tidy: Callable[[str], str]) -> Sentence:
    given = {"text": given} if isinstance(given, str) else given
    if not isinstance(given, dict):
        raise BadEvidence(_SHAPE)
    field, start, end = given.get("field", "abstract"), given.get("start", 0), given.get("end", 0)
    if field not in ("title", "abstract") or not all(
        type(each) is int and 0 <= each <= MAX_LENGTH[field] for each in (start, end)
    ):
        raise BadEvidence(_SHAPE)
    text = given.get("text")
    whole = fields.get(field) or (field == "abstract" and fields.get("text"))
    if text is None and isinstance(whole, str) and end <= len(whole):
        text = whole[start:end]
    if not isinstance(text, str) or not (text := tidy(text)):
        raise BadEvidence(_SHAPE)
    status, chosen_by = _origin(given)
    return Sentence(field=field, start=start, end=end, text=text, status=status, chosen_by=chosen_by)


def _origin(given: dict[str, Any]) -> tuple[str, str]:
    """Return a sentence's status and who chose it. It is a person's, unless the file says otherwise."""
    status = "rejected" if given.get("rejected") is True else given.get("status") or "picked"
    chosen_by = given.get("chosen_by") or "person"
    if status not in _STATUSES or chosen_by not in ("person", "model"):
        raise BadEvidence(
            f"A sentence's status is one of {', '.join(_STATUSES)}, and it is chosen by a person or a model."
        )
    if status == "picked" and chosen_by == "model":  # The file names no person who looked at it.
        status = "suggested"
    return status, "model" if status in ("accepted", "suggested") else chosen_by
