"""The search form."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import QueryDict
from rest_framework import serializers

from curation.accounts.models import User
from curation.library.models import Collection, How, Item
from curation.library.views.label_finder import LabelFinder, as_choices, has_many_labels
from curation.review.search.filters import reasons_to_find
from curation.review.search.serializers import SYNTAX, ItemSearchSerializer
from curation.web.wording import worded

RECENT_IMPORTS = 50


class SearchForm(forms.Form):
    """The filters as controls. The API's serializer checks them, so the two cannot drift apart."""

    def __init__(self, data: QueryDict, collection: Collection) -> None:
        super().__init__(data, label_suffix="")
        self.search = ItemSearchSerializer(data=data)
        many = has_many_labels(collection)
        labels = [] if many else as_choices(list(collection.label_names().values()))
        imports = collection.jobs.filter(kind="import").order_by("-pk")[:RECENT_IMPORTS]
        offered: dict[str, Any] = {
            "state": _worded(Item.State.choices, collection),
            "decided_by": _worded(How.choices, collection),
            "label": labels,
            "reason": reasons_to_find(collection).items(),
            "suggested": labels,
            "username": _people(collection).values_list("username", "username"),
            "job": [(job.pk, f"{job.created_at:%Y-%m-%d}: {job.title}") for job in imports.defer("result")],
        }
        self.has_tree = bool(collection.label_snapshot().parents)
        filters: dict[str, Any] = dict(self.search.fields)
        for name, field in filters.items():
            widget = _widget(field, offered.get(name), data.get(name, ""))
            if many and name in ("label", "suggested"):
                widget = LabelFinder(collection, retired=True)
            elif name == "narrower":
                widget = forms.Select(choices=[("", "Included"), *field.choices.items()])
            self.fields[name] = forms.Field(
                label=worded(str(field.label), collection.task), required=False, widget=widget
            )
        self.fields["q"].widget.attrs["placeholder"] = SYNTAX

    def clean(self) -> dict[str, Any]:
        self.search.is_valid()
        for name, problems in self.search.errors.items():
            self.add_error(name, problems)
        others = {name: value for name, value in self.cleaned_data.items() if name not in self.search.fields}
        return others | self.search.validated_data


def _people(collection: Collection) -> QuerySet[User]:
    """Return the members who curate, and the readers and admins who have reviewed here."""
    curates = Q(pk__in=collection.curating_members().values("user"))
    has_access = Q(pk__in=collection.members.values("user")) | Q(is_superuser=True)
    has_reviewed = Exists(collection.decisions.filter(user=OuterRef("pk")))
    return User.objects.filter(curates | Q(has_access, has_reviewed)).order_by("username")


def _worded(choices: Iterable[tuple[str, Any]], collection: Collection) -> list[tuple[str, str]]:
    """Return the states, or the ways of deciding, that can occur in the collection, in its task's words."""
    occurs: dict[str, bool] = {
        Item.State.OUT_OF_SCOPE: collection.task.allows_out_of_scope,
        Item.State.SUPERSEDED: collection.by_sentence,
        How.AUTOMATIC: not collection.task.seeks_positives,
    }
    return [(value, worded(words, collection.task)) for value, words in choices if occurs.get(value, True)]


def _widget(field: Any, choices: Any, value: str) -> forms.Widget:
    if choices is None and isinstance(field, serializers.ChoiceField):
        choices = field.choices.items()
    if choices is not None:
        shown = {"": "Any"} | {str(key): text for key, text in choices}
        shown.setdefault(value, value)  # A link may name one that is not on offer, such as a former member.
        return forms.Select(choices=list(shown.items()))
    if isinstance(field, serializers.CharField):
        return forms.SearchInput({"maxlength": field.max_length})
    step = "any" if isinstance(field, serializers.FloatField) else 1
    return forms.NumberInput({"min": field.min_value, "max": field.max_value, "step": step})
