"""A document's report: one row for each sentence, for the printable page and the CSV alike."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from curation.compliance.sheet import Sheet, Status
from curation.library.models import Item
from curation.review.suggestions import current_suggestion, snapshot

DISCLAIMER = "Litcurate assists a legal and regulatory review. It does not replace one."
COLUMNS = (
    *(
        "sentence",
        "text",
        "verdict",
        "reason",
        "note",
        "other_verdicts",
        "decided_by",
        "reviewer",
        "decided_at",
    ),
    *("model_flagged", "model_risk", "model_version", "change", "document", "version", "sha256"),
    *("signed_off_by", "signed_off_at"),
)


def sentence_rows(sheet: Sheet) -> Iterator[dict[str, Any]]:
    for number, sentence in enumerate(sheet.sentences, 1):
        decision = sheet.deciding.get(sentence.pk)
        yield {
            "sentence": number,
            "text": sentence.text,
            "verdict": sheet.status(sentence),
            "reason": sentence.get_reason_display(),
            "note": sentence.note,
            "other_verdicts": " | ".join(sheet.dissent(sentence)),
            "decided_by": sentence.decided_by,
            "reviewer": decision.user.username if decision and decision.user else "",
            "decided_at": decision.created_at if decision else None,
            "change": "added" if sentence.pk in sheet.changes.added else "",
            **_model_fields(sheet, sentence),
        }


def table_rows(sheet: Sheet) -> Iterator[list[Any]]:
    """After the sentences come what was removed and what could not be read, which a reader must know too."""
    signed = sheet.standing_sign_off
    shared = {"document": sheet.article.title, "version": sheet.article.version, "sha256": sheet.sha256}
    shared |= {"signed_off_by": signed.name, "signed_off_at": signed.created_at} if signed else {}
    removed = [{"text": old.text, "change": "removed"} for old, _ in sheet.changes.removed]
    unread = [{"text": line, "verdict": "unread"} for line in (sheet.upload.unread if sheet.upload else [])]
    for row in (*sentence_rows(sheet), *removed, *unread):
        values = ((shared | row).get(column) for column in COLUMNS)
        yield [
            value.isoformat(timespec="seconds") if isinstance(value, datetime) else value for value in values
        ]


def _model_fields(sheet: Sheet, sentence: Item) -> dict[str, Any]:
    """What the reviewer was shown or, where nobody has decided, what the model says now."""
    if sheet.status(sentence) in (Status.CLEARED, Status.NON_COMPLIANT):
        shown = sheet.deciding[sentence.pk].shown
    else:
        shown = snapshot(suggestion) if (suggestion := current_suggestion(sentence)) else None
    if not shown:
        return {}
    return {
        "model_flagged": sheet.non_compliant in shown["labels"],
        "model_risk": shown["scores"][str(sheet.non_compliant)],
        "model_version": "+".join(str(shown[key]) for key in ("quick_version", "deep_version") if shown[key]),
    }
