from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import slugify

from curation.library.models import Collection, How, Item, Role
from curation.library.schemes import SCHEMES
from curation.library.search import MAX_QUERY_LENGTH, Flag
from curation.web.api import MAX_ID


class LabelLinesField(forms.CharField):
    """One label a line, with its description after a colon and a space."""

    def __init__(self, **options: Any) -> None:
        example = "Randomised trial: Participants are assigned to treatments at random."
        super().__init__(
            widget=forms.Textarea({"rows": 5, "placeholder": example}),
            help_text="One a line, as “Name: description”. The first suggestions come from the descriptions.",
            **options,
        )

    def clean(self, value: Any) -> list[tuple[str, str]]:
        lines = (line.partition(": ") for line in super().clean(value).splitlines() if line.strip())
        return [(name.strip().removesuffix(":"), description.strip()) for name, _, description in lines]


class CollectionForm(forms.Form):
    name = forms.CharField(max_length=200)
    scheme = forms.ChoiceField(
        label="Labels",
        choices=[*((name, scheme.title) for name, scheme in SCHEMES.items()), ("own", "My own labels")],
        initial="litcovid",
        widget=forms.RadioSelect,
    )
    labels = LabelLinesField(label="Your labels", required=False)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.get("scheme") == "own":
            data["scheme"] = ""
        else:
            data["labels"] = []  # The box is hidden while a scheme is chosen.
        return data | {"slug": free_slug(data.get("name", ""))}


def free_slug(name: str) -> str:
    stem = slug = slugify(name)[:40] or "collection"
    number = 1
    while Collection.objects.filter(slug=slug).exists():
        number += 1
        slug = f"{stem}-{number}"
    return slug


class LabelsForm(forms.Form):
    labels = LabelLinesField(label="New labels")


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Role.choices)


class SearchForm(forms.Form):
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=MAX_QUERY_LENGTH,
        widget=forms.SearchInput({"placeholder": 'Words, "a phrase", OR, NOT, a PMID or a DOI'}),
    )
    state = forms.ChoiceField(choices=[("", "Any state"), *Item.State.choices], required=False)
    label = forms.CharField(required=False, widget=forms.Select)
    decided_by = forms.ChoiceField(choices=[("", "Any source"), *How.choices], required=False)
    flag = forms.ChoiceField(choices=[("", "Flagged or not"), *Flag.choices], required=False)
    job = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID, widget=forms.HiddenInput)

    def __init__(self, data: QueryDict, collection: Collection) -> None:
        super().__init__(data)
        self.fields["label"].widget.choices = label_choices(collection, "Any label")


def label_choices(collection: Collection, none: str) -> list[tuple[str, str]]:
    return [("", none), *((name, name) for name in collection.label_names().values())]
