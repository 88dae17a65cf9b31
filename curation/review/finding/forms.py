from django import forms
from django.http import QueryDict

from curation.library.forms import label_choices
from curation.library.models import Collection, How, Item
from curation.library.search import MAX_QUERY_LENGTH, Flag
from curation.web.api import MAX_ID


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
