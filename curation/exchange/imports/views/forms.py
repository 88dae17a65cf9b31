"""The forms of the import pages."""

from collections.abc import Container, Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from curation.exchange.formats.columns import NAMES
from curation.exchange.formats.streams.encodings import ENCODINGS
from curation.exchange.formats.tables.mapping import DECISION, IGNORE, LABEL_COLUMN, split_role
from curation.exchange.imports.params import MAX_SOURCE_NAME
from curation.exchange.imports.previewing import ColumnReply
from curation.library.models import Collection
from curation.library.views.label_finder import LabelFinder, has_many_labels, offer_labels
from curation.review.search.forms import SearchForm
from curation.web.api import MAX_ID

MOST_LABEL_COLUMNS = 50
ROLE_NAMES = {
    IGNORE: "Ignore",
    **{role: role.replace("_", " ").capitalize() for role in NAMES},
    "local_id": "Your file's id",
    "pmid": "PMID",
    "doi": "DOI",
    "text": "Sentence or whole text",
    "labels": "Labels, separated by ;",
    LABEL_COLUMN: "One label, as 0 or 1",
}


class LabelForAllForm(forms.Form):
    label = forms.CharField(
        label="Give every record this label",
        required=False,
        help_text="For a list of articles known to have one label. They are still reviewed for the others.",
    )

    def __init__(self, data: QueryDict | None, collection: Collection) -> None:
        super().__init__(data)
        field: Any = self.fields["label"]
        offer_labels(field, collection)
        if collection.task.has_criteria:
            field.label = "Give every record this decision"
            field.help_text = "For a list that has been screened already, such as one of Covidence's."


class FileOptionsForm(LabelForAllForm):
    field_order = ["source_name"]

    source_name = forms.CharField(
        label="Source",
        required=False,
        max_length=MAX_SOURCE_NAME,
        help_text="Its name in the flow diagram, such as Embase. Files with the same name count together.",
    )
    decisions = forms.BooleanField(
        required=False, label="Bring these decisions, with their reasons and notes"
    )
    ignore_labels = forms.BooleanField(
        required=False, label="Ignore this file's labels", help_text="Its records then wait for review."
    )
    fetch_abstracts = forms.BooleanField(
        required=False,
        label="Fetch missing abstracts from PubMed",
        help_text="For records that have a PMID and no abstract.",
    )
    encoding = forms.ChoiceField(
        required=False,
        choices=[("", "Detect it"), *ENCODINGS.items()],
        help_text="Choose another if accents or symbols look wrong.",
    )

    def __init__(self, data: QueryDict | None, collection: Collection) -> None:
        super().__init__(data, collection)
        if not collection.task.has_criteria:
            del self.fields["source_name"], self.fields["decisions"]

    def show_encoding(self, detected: str | None) -> None:
        """Name the encoding that the file was read in. A workbook has none to choose."""
        field: Any = self.fields["encoding"]
        if detected is None:
            del self.fields["encoding"]
        elif not self["encoding"].value():
            field.choices = [("", f"Detected: {ENCODINGS[detected]}"), *ENCODINGS.items()]


def column_roles(collection: Collection) -> dict[str, str]:
    return ROLE_NAMES | ({DECISION: "Screening decision"} if collection.task.has_criteria else {})


def column_controls(
    collection: Collection, columns: Sequence[ColumnReply], chosen: Container[str]
) -> dict[str, Any]:
    """Lay out a preview's columns, with the means to give a 0/1 column to a label of another name.

    Of the columns that are named after a label, the first few stand for the rest.
    """
    finder = LabelFinder(collection) if has_many_labels(collection) else None
    named = [each["name"] for each in columns if each["role"] == LABEL_COLUMN and each["name"] not in chosen]
    left_out = set(named[MOST_LABEL_COLUMNS:])
    controls = []
    for number, column in enumerate(columns):
        if column["name"] in left_out:
            continue
        role, label = split_role(column["role"])
        takes_label = role in ("", LABEL_COLUMN) or column["name"] in chosen
        control = {**column, "number": number, "takes_label": takes_label}
        if finder and takes_label:
            attributes = {"id": f"label-{number}", "aria-label": f"Label for the column {column['name']}"}
            control |= {"role": role, "finder": finder.render(f"label-{number}", label, attributes)}
        controls.append(control)
    offered = [] if finder else collection.offered_labels().values_list("name", flat=True)
    return {
        "columns": controls,
        "more_label_columns": len(left_out),
        "label_roles": [(f"{LABEL_COLUMN}:{name}", name) for name in offered],
    }


def chosen_mapping(data: QueryDict, names: list[str]) -> dict[str, str]:
    """Return the roles that the user changed. The page sends each column's beside the one it offered."""
    roles = {}
    for number, name in enumerate(names):
        role = data.get(f"column-{number}", "")
        if role in ("", LABEL_COLUMN) and (label := data.get(f"label-{number}", "").strip()):
            role = f"{LABEL_COLUMN}:{label}"
        if role and role != data.get(f"offered-{number}"):
            roles[name] = role
    return roles


class SendForm(SearchForm):
    to = forms.SlugField()
    item = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)
