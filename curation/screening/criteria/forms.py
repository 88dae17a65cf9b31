"""The form for a review's criteria."""

import re
from typing import Any

from django import forms
from django.http import QueryDict

from curation.library.models import Collection
from curation.screening.criteria.services import (
    MAX_CRITERIA,
    MAX_QUESTION,
    MAX_REASONS,
    MAX_TERMS,
    criteria_of,
)

TERM_BREAK = r"[\r\n]|[,;]\s"  # A comma within a word, as in 2,4-D, is part of the term.


def _box(label: str, rows: int, example: str, help_text: str = "") -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "placeholder": example})
    return forms.CharField(label=label, required=False, widget=widget, help_text=help_text)


class CriteriaForm(forms.Form):
    question = _box(
        "Question",
        2,
        "Which drugs reduce the symptoms of ADHD in children?",
        f"At most {MAX_QUESTION:,} characters.",
    )
    inclusion = _box(
        "Inclusion criteria",
        5,
        "Randomised trials of methylphenidate, amphetamine or atomoxetine in children with ADHD",
        f"Use the words that a relevant abstract would use. At most {MAX_CRITERIA:,} characters.",
    )
    exclusion = _box(
        "Exclusion criteria",
        5,
        "Animal studies, case reports and editorials",
        f"At most {MAX_CRITERIA:,} characters.",
    )
    reasons = _box(
        "Exclusion reasons",
        8,
        "",
        f"One per line, at most {MAX_REASONS}, for the keys 1 to 9 and 0. Earlier decisions keep the words "
        "that they were given.",
    )
    include_terms = _box(
        "Terms that suggest inclusion",
        4,
        "randomi*\ndouble blind",
        f"One per line, at most {MAX_TERMS}. End a term with * for any ending, as in randomi*.",
    )
    exclude_terms = _box(
        "Terms that suggest exclusion",
        4,
        "rats\ncase report",
        "Terms are only highlighted. They change neither the order nor a decision.",
    )
    screeners = forms.TypedChoiceField(
        label="Screeners for each article",
        choices=[(1, "One"), (2, "Two, who do not see each other's answers. A reviewer settles conflicts.")],
        coerce=int,
        empty_value=None,
        required=False,
        widget=forms.RadioSelect,
        help_text="What has been screened already is not screened again.",
    )

    def __init__(self, data: QueryDict | None, collection: Collection) -> None:
        saved = criteria_of(collection).items()
        super().__init__(data, initial={name: _as_typed(value) for name, value in saved})
        for field in self.fields.values():
            field.show_hidden_initial = True

    def clean_reasons(self) -> list[str]:
        return self.cleaned_data["reasons"].splitlines()

    def clean_include_terms(self) -> list[str]:
        return re.split(TERM_BREAK, self.cleaned_data["include_terms"])

    def clean_exclude_terms(self) -> list[str]:
        return re.split(TERM_BREAK, self.cleaned_data["exclude_terms"])

    def changes(self) -> dict[str, Any]:
        """Return only what they changed, so that a page left open does not undo another manager's work."""
        return {name: self.cleaned_data[name] for name in self.changed_data}


def _as_typed(value: object) -> object:
    return "\n".join(value) if isinstance(value, list) else value
