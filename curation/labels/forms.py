"""The forms that add, edit, group and merge labels."""

from typing import Any

from django import forms
from django.http import QueryDict

from curation.labels.editing import find_label
from curation.library.labels.adding import (
    LABEL_KEYS,
    MAX_DESCRIPTION,
    MAX_GROUP_NAME,
    MAX_IDENTIFIER,
    MAX_LABEL_NAME,
)
from curation.library.models import COLOURS, Collection, Label
from curation.library.services import LabelIndex
from curation.library.views.forms import LabelLinesField
from curation.library.views.label_finder import SEPARATOR, LabelFinder
from curation.web.errors import Refused


class LinesField(forms.CharField):
    """A list, with an entry on each line."""

    widget = forms.Textarea({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class LabelsField(forms.CharField):
    """Labels' names, with semicolons between them."""

    def prepare_value(self, value: Any) -> Any:
        return "".join(f"{name}{SEPARATOR} " for name in value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [name.strip() for name in super().clean(value).split(SEPARATOR) if name.strip()]


class NewLabelsForm(forms.Form):
    labels = LabelLinesField(label="New labels")


class LabelForm(forms.Form):
    name = forms.CharField(
        max_length=MAX_LABEL_NAME, help_text="Decisions and models follow a new name. Files may use either."
    )
    description = forms.CharField(
        required=False,
        max_length=MAX_DESCRIPTION,
        widget=forms.Textarea({"rows": 5}),
        help_text="When it applies. Curators read this, and the first suggestions come from it.",
    )
    identifier = forms.CharField(
        required=False,
        max_length=MAX_IDENTIFIER,
        help_text="Such as MESH:D003920. Exports carry it, and a newer release is matched by it.",
    )
    synonyms = LinesField(required=False, help_text="One per line. Searches, files and the models use them.")
    parents = LabelsField(
        required=False,
        help_text="The broader labels, with semicolons between them. Their filters include this one.",
    )
    group = forms.CharField(
        required=False,
        max_length=MAX_GROUP_NAME,
        widget=forms.TextInput({"list": "groups", "autocomplete": "off"}),
        help_text="An article has at most one label of a group, such as “Study type”.",
    )
    colour = forms.ChoiceField(
        choices=[(name, name.capitalize()) for name in COLOURS], widget=forms.RadioSelect
    )
    key = forms.ChoiceField(required=False, help_text="Ticks the label in review.")

    def __init__(
        self, data: QueryDict | None, label: Label, others: list[Label], names: dict[int, str]
    ) -> None:
        super().__init__(data, initial={name: getattr(label, name) for name in self.base_fields})
        self.initial["parents"] = [names[parent] for parent in label.parents if parent in names]
        self.fields["parents"].widget = LabelFinder(label.collection, several=True)
        swaps = {other.key: f" (swap with {other.name[:60]})" for other in others}
        key: Any = self.fields["key"]
        key.choices = [("", "None"), *((each, each + swaps.get(each, "")) for each in LABEL_KEYS)]
        if label.retired:
            del self.fields["key"]
        if label.collection.task.fixed_labels:  # Its review page has keys of its own.
            self.fields = {name: self.fields[name] for name in ("description", "colour")}

    def clean_description(self) -> str:
        return self.cleaned_data["description"].replace("\r\n", "\n")


class GroupForm(forms.Form):
    name = forms.CharField(max_length=MAX_GROUP_NAME)
    labels = LabelsField(help_text="With semicolons between them. An article can have only one of them.")
    required = forms.BooleanField(
        required=False, help_text="A curator must choose one of them for each article."
    )

    def __init__(self, data: QueryDict | None, collection: Collection, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.fields["labels"].widget = LabelFinder(collection, several=True)


class MergeForm(forms.Form):
    """Asks for the label that stays: by id from a menu or, where there are many, by name."""

    into = forms.ModelChoiceField(
        Label.objects.none(), required=False, label="Merge into", empty_label="Choose a label"
    )
    named = forms.CharField(required=False, label="Merge into")

    def __init__(self, data: QueryDict | None, label: Label) -> None:
        super().__init__(data)
        self.collection = label.collection
        self.fields["named"].widget = LabelFinder(label.collection)
        into: Any = self.fields["into"]
        into.queryset = label.collection.offered_labels().exclude(pk=label.pk).order_by("name")
        into.label_from_instance = lambda other: other.name

    def target(self) -> Label:
        if not self.is_valid() or not any(self.cleaned_data.values()):
            raise Refused("Choose a label that is in use to merge it into.")
        if name := self.cleaned_data["named"]:
            return find_label(self.collection, LabelIndex(self.collection).ids([name], field="named")[0])
        return self.cleaned_data["into"]
