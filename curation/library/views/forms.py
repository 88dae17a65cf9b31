"""The forms for a new collection and a new member."""

from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.text import slugify

from classifiers.tasks.registry import TASKS
from curation.library.labels.adding import BRANCH_HELP, MAX_BRANCH
from curation.library.labels.schemes import SCHEMES
from curation.library.models import Collection, Role

VOCABULARY_HELP = (
    "OBO, MeSH's descriptors in XML, or a CSV or Excel table with the column “name” and perhaps "
    "“id”, “description”, “synonyms”, “parents”, “group” and “obsolete”. It may be gzipped."
)
JOBS = {
    Collection.Kind.TOPICS: ("Tag topics", "Say what each article is about, with labels that you choose."),
    Collection.Kind.SCREENING: (
        "Screen for relevance",
        "Include or exclude each article, as in a systematic review. The likeliest come first.",
    ),
    Collection.Kind.COMPLIANCE: (
        "Review promotional copy",
        "Check each sentence of a document against FDA and FTC rules, and sign it off.",
    ),
}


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
    kind = forms.ChoiceField(
        label="What do you want to do?",
        choices=[
            (kind, format_html('<strong>{}</strong> <span class="muted">{}</span>', *words))
            for kind, words in JOBS.items()
        ],
        initial=Collection.Kind.TOPICS,
        required=False,
        widget=forms.RadioSelect,
    )
    scheme = forms.ChoiceField(
        label="Labels",
        choices=[
            *((name, scheme.title) for name, scheme in SCHEMES.items() if name not in TASKS),
            ("own", "My own labels"),
            ("file", "A vocabulary from a file, such as MeSH or an ontology"),
        ],
        initial="litcovid",
        required=False,
        widget=forms.RadioSelect,
    )
    labels = LabelLinesField(label="Your labels", required=False)
    file = forms.FileField(label="Vocabulary", required=False, help_text=VOCABULARY_HELP)
    branch = forms.CharField(required=False, max_length=MAX_BRANCH, help_text=BRANCH_HELP)
    upload = forms.UUIDField(required=False, widget=forms.HiddenInput)  # A file that has been read already.

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        # Their labels have the last word: whoever types Include and Exclude means to screen.
        if (kind := data.pop("kind", "")) and TASKS[kind].fixed_labels:
            data |= {"scheme": kind, "labels": []}
        elif data.get("scheme") == "own":
            data["scheme"] = ""
        else:
            data["labels"] = []  # The box is hidden while a scheme is chosen.
        if data.get("scheme") == "file" and not (
            data.get("file") or data.get("upload") or self.has_error("file")
        ):
            self.add_error("file", "Choose the vocabulary's file.")
        return data | {"slug": free_slug(data.get("name", ""))}


def free_slug(name: str) -> str:
    stem = slug = slugify(name)[:40] or "collection"
    number = 1
    while Collection.objects.filter(slug=slug).exists():
        number += 1
        slug = f"{stem}-{number}"
    return slug


class MemberForm(forms.Form):
    username = forms.CharField(
        max_length=150, widget=forms.TextInput({"list": "candidates", "autocomplete": "off"})
    )
    role = forms.ChoiceField(choices=Role.choices, initial=Role.CURATOR)
