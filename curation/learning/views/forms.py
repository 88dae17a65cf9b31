"""The forms of the Models pages."""

from typing import Any

from django import forms
from django.utils.text import capfirst

from classifiers.kinds import KINDS, kinds_for
from classifiers.neural.encoders import ENCODERS
from classifiers.neural.hyperparameters import OFFERED_PRESETS
from classifiers.text.augmentation.copies import METHODS
from curation.learning.models import Policy
from curation.learning.views.serializers import MAX_DECISIONS, MAX_HOURS, policy_fields
from curation.library.models import Collection
from curation.library.views.label_finder import offer_labels
from curation.web.filters import model_name


class TrainingForm(forms.Form):
    preset = forms.ChoiceField(
        required=False, label="Speed or accuracy", choices=[(name, name) for name in OFFERED_PRESETS]
    )
    model = forms.ChoiceField(
        required=False,
        help_text="The quick model updates itself. Choose it only to accept an update that was held back.",
    )
    augment = forms.MultipleChoiceField(
        required=False,
        label="Add reworded copies for rare labels",
        help_text="A quick model that is trained with these is only measured, and does not go live.",
        choices=[(method, method.capitalize()) for method in METHODS],
        widget=forms.CheckboxSelectMultiple,
    )
    warm_start = forms.BooleanField(required=False, label="Continue from the live deep model")
    encoder = forms.CharField(
        required=False,
        max_length=500,
        label="Language model",
        help_text=f"One of {', '.join(ENCODERS)}, a name on Hugging Face, or a folder on the server. "
        "Leave it empty for the one that is named above.",
    )

    def __init__(self, data: Any, collection: Collection) -> None:
        super().__init__(data)
        deep = [
            kind for kind in kinds_for(collection.task) if KINDS[kind].blendable and not KINDS[kind].baseline
        ]
        model: Any = self.fields["model"]
        model.choices = [(kind, capfirst(model_name(kind))) for kind in (*deep, "quick")]
        if collection.task.binary:
            del self.fields["warm_start"], self.fields["augment"]

    def clean(self) -> dict[str, Any]:
        answers = self.cleaned_data
        if not answers.get("preset") or answers.get("model") == "quick":  # That has no presets.
            answers["preset"] = "default"
        return answers


class PolicyForm(forms.Form):
    strategy = forms.ChoiceField(
        label="Show curators first",
        choices=[
            ("balanced", "What teaches the model most"),
            ("most-likely", "The likeliest for one label"),
            ("newest", "The newest"),
            ("random", "At random"),
        ],
    )
    label = forms.CharField(required=False, label="That label")
    after_decisions = forms.IntegerField(
        min_value=0,
        max_value=MAX_DECISIONS,
        label="Retrain after this many new decisions",
        help_text="Enter 0 for never.",
    )
    every_hours = forms.IntegerField(
        min_value=0,
        max_value=MAX_HOURS,
        label="Retrain every so many hours",
        help_text="Enter 24 for daily, or 0 for never.",
    )

    def __init__(self, data: Any, collection: Collection) -> None:
        super().__init__(data, initial=policy_fields(Policy.of(collection)))
        offer_labels(self.fields["label"], collection)


class ArchiveForm(forms.Form):
    file = forms.FileField(label="A downloaded version", help_text="It starts making suggestions at once.")


class NameForm(forms.Form):
    name = forms.CharField(max_length=200, label="The new collection's name")
