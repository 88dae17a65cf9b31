from django import forms

from classifiers.augmentation.copies import METHODS
from classifiers.encoders import ENCODERS


class TrainingForm(forms.Form):
    model = forms.ChoiceField(
        required=False,
        choices=[("lwan", "LWAN"), ("quick", "Quick"), ("tfidf", "TF-IDF baseline")],
        help_text="A TF-IDF or an augmented quick model is measured for comparison, and does not go live.",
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
        "By default, pubmedbert on a GPU and minilm on a CPU.",
    )

    def clean_model(self) -> str:
        return self.cleaned_data["model"] or "lwan"
