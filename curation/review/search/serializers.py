"""The filters' names and limits. The page's form and the API's schema both follow from these."""

from typing import Any

from rest_framework import serializers

from curation.library.labels.adding import MAX_LABEL_NAME
from curation.library.models import MAX_REASON, Collection, How, Item
from curation.library.search.index import MAX_QUERY_LENGTH
from curation.review.search.filters import EXCLUDE, MOST_LABELS, Flag, Support
from curation.web.api import MAX_ID
from curation.web.wording import worded

SYNTAX = 'Words, "a phrase", stem*, AND, OR, NOT, word[ti], word[note], PMIDs or DOIs'


def _text(label: str, max_length: int, help_text: str) -> Any:
    return serializers.CharField(
        label=label, required=False, allow_blank=True, max_length=max_length, help_text=help_text
    )


def _choice(label: str, choices: Any) -> Any:
    return serializers.ChoiceField(choices, label=label, required=False, allow_blank=True)


def _confidence(label: str) -> Any:
    return serializers.FloatField(
        label=label,
        required=False,
        min_value=0,
        max_value=1,
        help_text="Of `suggested`, or else of the least sure suggested label.",
    )


def _year(label: str) -> Any:
    return serializers.IntegerField(label=label, required=False, min_value=0, max_value=9999)


class ItemSearchSerializer(serializers.Serializer):
    q = _text("Search", MAX_QUERY_LENGTH, f"{SYNTAX}.")
    state = _choice("State", Item.State.choices)
    label = _text(
        "Label",
        MOST_LABELS * (MAX_LABEL_NAME + 1),
        "A final label, or any narrower one. Of several, joined by `;`, each must apply.",
    )
    reason = _text("Reason", MAX_REASON, "Of the final decision, exactly as `items/` gives it.")
    suggested = _text("Suggested label", MAX_LABEL_NAME, "It, or any narrower one, is suggested.")
    narrower = _choice("Narrower labels", [(EXCLUDE, "Left out")])
    min_confidence = _confidence("Confidence from")
    max_confidence = _confidence("Confidence up to")
    decided_by = _choice("How decided", How.choices)
    username = _text("Decided by", 150, "They answered, and the item awaits no other curator.")
    min_year = _year("Year from")
    max_year = _year("Year up to")
    journal = _text("Journal", 1000, "Its whole name, in any letter case.")
    job = serializers.IntegerField(
        label="Import", required=False, min_value=1, max_value=MAX_ID, help_text="The job that brought them."
    )
    flag = _choice("Flag", Flag.choices)
    note = _text("Note", MAX_QUERY_LENGTH, "Words in a decision's note, unless its item is unfinished.")
    evidence = _choice("Evidence", Support.choices)

    def validate(self, filters: dict[str, Any]) -> dict[str, Any]:
        for quantity, largest in (("confidence", 1), ("year", 9999)):
            # Written so that NaN fails too.
            if not filters.get(f"min_{quantity}", 0) <= filters.get(f"max_{quantity}", largest):
                raise serializers.ValidationError(
                    {f"min_{quantity}": "It must not be above the upper limit."}
                )
        return {name: value for name, value in filters.items() if value != ""}


def in_words(filters: dict[str, Any], collection: Collection) -> dict[str, str]:
    """Return each filter, by name, as a page states it."""
    fields: Any = ItemSearchSerializer().fields

    def value_of(name: str) -> str:
        if isinstance(fields[name], serializers.ChoiceField):
            return worded(fields[name].choices[filters[name]], collection.task)
        return collection.reason_title(filters[name]) if name == "reason" else filters[name]

    return {
        name: f"{worded(field.label, collection.task)}: {value_of(name)}"
        for name, field in fields.items()
        if name in filters
    }
