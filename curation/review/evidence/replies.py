"""Evidence as the REST calls take and give it."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypedDict

from rest_framework import serializers

from curation.library.limits import MAX_LENGTH
from curation.library.models import Item
from curation.review.evidence.marking import MAX_MARKS
from curation.review.evidence.marks import Mark, Status, marks_in, shown_marks
from curation.review.models import Decision

STATUSES = [status.value for status in Status]


class MarkReply(TypedDict):
    field: str
    start: Annotated[
        int | None, "In Unicode code points. Null in the log, if the article has lost the words."
    ]
    end: int | None
    text: str
    status: Annotated[str, serializers.ChoiceField(STATUSES)]
    chosen_by: Annotated[str, serializers.ChoiceField(["person", "model"])]


type EvidenceReply = dict[str, list[MarkReply]]  # By label.


def evidence_fields(marks: Iterable[Mark], names: Mapping[int, str]) -> dict[str, list[MarkReply]]:
    """Return marks that have been placed in their article's present text."""
    by_label: dict[str, list[MarkReply]] = {}
    for mark in marks:
        by_label.setdefault(names[mark.label], []).append(_mark_fields(mark))
    return by_label


def logged_evidence(decision: Decision, item: Item, names: Mapping[int, str]) -> dict[str, list[MarkReply]]:
    """Return all of a decision's marks. One whose words the article has lost keeps them, without offsets."""
    by_label = evidence_fields(shown_marks(decision, item), names)
    for mark in marks_in(decision.evidence):
        if mark.is_shown_on(item) and not mark.placed(item.article):
            by_label.setdefault(names[mark.label], []).append(
                {**_mark_fields(mark), "start": None, "end": None}
            )
    return by_label


def _mark_fields(mark: Mark) -> MarkReply:
    return {
        "field": mark.field,
        "start": mark.start,
        "end": mark.end,
        "text": mark.text,
        "status": str(mark.status),
        "chosen_by": "model" if mark.by_model else "person",
    }


def evidence_in(decision: Decision) -> dict[str, list[MarkReply]]:
    """Return all of a decision's marks that its article still has the words of."""
    if not decision.evidence:
        return {}
    return evidence_fields(shown_marks(decision, decision.item), decision.collection.label_snapshot().names)


class SentenceSerializer(serializers.Serializer):
    field = serializers.ChoiceField(["title", "abstract"], required=False)
    start = serializers.IntegerField(required=False, min_value=0, help_text="In Unicode code points.")
    end = serializers.IntegerField(required=False, min_value=1, max_value=MAX_LENGTH["abstract"])
    text = serializers.CharField(
        required=False,
        trim_whitespace=False,
        max_length=MAX_LENGTH["abstract"],
        help_text="The sentence's words. Without offsets, they are looked for in the article.",
    )
    rejected = serializers.BooleanField(default=False, help_text="It does not support the label.")
    status = serializers.ChoiceField(
        STATUSES,
        required=False,
        help_text="So that a reply's sentence can be sent back: `suggested` and `rejected` stay so.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        has_offsets = "start" in attrs or "end" in attrs
        if not (attrs.keys() >= {"field", "start", "end"} if has_offsets else "text" in attrs):
            raise serializers.ValidationError("Give a sentence's field, start and end, or its text.")
        if has_offsets and attrs["start"] >= attrs["end"]:
            raise serializers.ValidationError("A sentence's end comes after its start.")
        return attrs


class EvidenceField(serializers.DictField):
    """A decision's sentences, by label."""

    child = SentenceSerializer(many=True)

    def to_internal_value(self, data: Any) -> Any:
        lists = data.values() if isinstance(data, dict) else ()
        if sum(len(each) or 1 for each in lists if isinstance(each, list)) > MAX_MARKS:
            raise serializers.ValidationError(f"A decision's evidence is at most {MAX_MARKS} sentences.")
        for name in data if isinstance(data, dict) else ():
            serializers.CharField().run_validation(name)
        return super().to_internal_value(data)
