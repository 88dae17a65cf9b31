"""The control by which a form asks for a label: a menu of a few labels, or a box that finds one of many."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString

from curation.library.models import Collection
from curation.library.services import LabelIndex
from curation.web.errors import Refused

MOST_IN_A_MENU = 50
SEPARATOR = ";"  # No label's name holds one.


def has_many_labels(collection: Collection) -> bool:
    return len(collection.label_snapshot().labels) > MOST_IN_A_MENU


class LabelFinder(forms.TextInput):
    """A box that offers the labels whose name, synonym or identifier is being typed."""

    def __init__(self, collection: Collection, *, retired: bool = False, several: bool = False) -> None:
        address = reverse("api-label-search", args=[collection.slug])
        super().__init__(
            {
                "data-label-search": f"{address}?retired=true" if retired else address,
                "data-several": several,
                "placeholder": "Type to find a label",
                "autocomplete": "off",
                "spellcheck": "false",
                "role": "combobox",
                "aria-autocomplete": "list",
                "aria-expanded": "false",
            }
        )

    def render(self, *args: Any, **options: Any) -> SafeString:
        return render_to_string("parts/label_finder.html", {"box": super().render(*args, **options)})


def offer_labels(field: forms.Field, collection: Collection, *, none: str = "None") -> None:
    """Make a text field ask for one of the labels in use."""
    index = LabelIndex(collection)
    if len(index.names) > MOST_IN_A_MENU:
        field.widget = LabelFinder(collection)
    else:
        names = [name for label, name in index.names.items() if label in index.offered]
        field.widget = forms.Select(choices=[("", none), *as_choices(names)])

    def check(name: str) -> None:
        try:
            index.ids_to_add([name])
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None

    field.validators = [*field.validators, check]


def as_choices(names: Sequence[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in names]
