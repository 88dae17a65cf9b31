from typing import Any

from django import forms

from classifiers.augmentation.copies import METHODS
from classifiers.encoders import ENCODERS
from classifiers.kinds import kinds_for
from curation.learning.services import NAMES
from curation.library.models import Collection


class TrainingForm(forms.Form):
    model = forms.ChoiceField(
        required=False,
        help_text="A baseline or an augmented quick model is measured for comparison, and does not go live.",
    )
    augment = forms.MultipleChoiceField(
        required=False,
        label="Add reworded copies for rare labels",
        choices=[(method, method.capitalize()) for method in METHODS],
        widget=forms.CheckboxSelectMultiple,
    )
    warm_start = forms.BooleanField(required=False, label="Start from the live LWAN")
    encoder = forms.CharField(
        required=False,
        max_length=500,
        help_text=f"One of {', '.join(ENCODERS)}, a hub name, or a folder on the server. "
        "By default, minilm on a CPU. On a GPU, pubmedbert for topics and biobert for compliance.",
    )

    def __init__(self, data: Any, collection: Collection) -> None:
        super().__init__(data)
        model: Any = self.fields["model"]
        model.choices = [(kind, kind) for kind in NAMES if kind in kinds_for(collection.kind)]
        if collection.is_compliance:
            del self.fields["warm_start"], self.fields["augment"]
