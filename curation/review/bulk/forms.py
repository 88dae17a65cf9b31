"""The form for a new batch, and the grid's choice of label."""

from typing import Any

from django import forms
from django.http import QueryDict

from curation.library.models import Collection
from curation.library.views.label_finder import SEPARATOR, LabelFinder, has_many_labels, offer_labels
from curation.review.models import Batch
from curation.review.views.serializers import MAX_NOTE
from curation.web.wording import worded


class _SeveralLabels(forms.Field):
    def to_python(self, value: str | None) -> list[str]:
        return [name for part in (value or "").split(SEPARATOR) if (name := part.strip())]


class GridForm(forms.Form):
    label = forms.CharField(required=False)

    def __init__(self, collection: Collection, label: str) -> None:
        super().__init__(auto_id=True, initial={"label": label})
        offer_labels(self.fields["label"], collection, none="Choose a label")
        self.fields["label"].widget.attrs["autocomplete"] = "off"


class BatchForm(forms.Form):
    action = forms.ChoiceField(
        label="What to do", choices=Batch.Action.choices, initial=Batch.Action.ADD, widget=forms.RadioSelect
    )
    label = forms.CharField(
        required=False, widget=forms.Select, help_text="The other labels stay as they are."
    )
    labels = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="The ticked ones apply and the rest do not, so the articles count as decided.",
    )
    reason = forms.CharField(required=False, widget=forms.Select)
    note = forms.CharField(required=False, max_length=MAX_NOTE, help_text="It is saved with each decision.")

    def __init__(self, data: QueryDict | None, collection: Collection) -> None:
        super().__init__(data)
        labels = [label for label in collection.all_labels() if not label.merging_into_id]
        offered = [(label.name, label.name) for label in labels if not label.retired]
        retired = [(label.name, label.name) for label in labels if label.retired]
        fields: dict[str, Any] = self.fields
        fields["labels"].choices = offered
        fields["label"].widget.choices = [("", worded("Choose a label", collection.task)), *offered]
        fields["label"].label = worded("Label", collection.task)
        fields["reason"].widget.choices = [("", "None"), *collection.reason_titles.items()]
        fields["reason"].help_text = f"Only with “{collection.task.label_with_reason}”."
        if not collection.reason_titles:
            del fields["reason"]
        if retired:
            fields["label"].widget.choices.append(("Retired, so only to remove", retired))
        if has_many_labels(collection):
            fields["label"].widget = LabelFinder(collection, retired=True)
            fields["labels"] = _SeveralLabels(
                required=False,
                widget=LabelFinder(collection, several=True),
                help_text="These apply and the rest do not, so the articles count as decided.",
            )
        if collection.task.binary:  # One verdict settles both of its labels.
            del fields["labels"]
            fields["label"].help_text = ""
            fields["action"].widget = forms.HiddenInput()
            fields["action"].initial = Batch.Action.SET
        elif collection.evidence_required:
            fields["action"].initial = Batch.Action.REMOVE
            fields["action"].widget.choices = [(Batch.Action.REMOVE.value, Batch.Action.REMOVE.label)]
            fields["action"].help_text = "Each label here needs evidence, so labels can only be removed."

    def clean(self) -> dict[str, Any]:
        action = self.cleaned_data.get("action")
        label = self.cleaned_data.get("label")
        shared = {"action": action, "note": self.cleaned_data.get("note", "")}
        if action == Batch.Action.SET and "labels" in self.fields:
            return shared | {"labels": self.cleaned_data.get("labels")}
        if not label:
            self.add_error("label", "Choose a label.")
        return shared | {"labels": [label], "reason": self.cleaned_data.get("reason", "")}
