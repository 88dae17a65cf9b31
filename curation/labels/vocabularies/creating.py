"""Creating a collection whose labels are a vocabulary."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from django.db import transaction

from curation.exchange.formats.vocabularies.terms import Term, Vocabulary
from curation.labels.editing import present_new_labels
from curation.labels.places import refuse_if_labels_are_flat
from curation.labels.vocabularies import uploads
from curation.labels.vocabularies.applying import apply_plan
from curation.labels.vocabularies.planning import Choices, plan_import
from curation.labels.vocabularies.term_tree import TermTree
from curation.library.locking import writing
from curation.library.models import Collection
from curation.library.services import create_collection, new_collection
from curation.web.errors import Refused

PLACE_FIELDS = ("identifier", "synonyms", "parents", "group")
PRESENTATION = frozenset(("colour", "key", "retired"))


def read_upload(file: IO[bytes]) -> Vocabulary:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "upload"
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        return uploads.read(path)


def create_from_vocabulary(
    vocabulary: Vocabulary, choices: Choices, *, slug: str, name: str, kind: str = ""
) -> tuple[Collection, list[str]]:
    """Create the collection, or nothing if the vocabulary is refused. Return it, and notes on the file."""
    tree = TermTree(vocabulary)
    with transaction.atomic():
        collection = new_collection(slug=slug, name=name, kind=kind or Collection.Kind.TOPICS)
        return collection, vocabulary.notes + _lay_over(collection, tree, choices)


@transaction.atomic
def create_from_labels(labels: Sequence[dict[str, Any]], **fields: str) -> Collection:
    """Create a collection with a built-in scheme, or with labels that may have places in a vocabulary."""
    collection = create_collection(labels=[(each["name"], each["description"]) for each in labels], **fields)
    if any(each.get(field) for each in labels for field in PLACE_FIELDS):
        terms = [
            Term(f"label {number}", **{field: each[field] for field in each.keys() - PRESENTATION})
            for number, each in enumerate(labels, 1)
        ]
        try:
            _lay_over(collection, TermTree(Vocabulary("JSON", terms, is_table=True)), Choices())
        except Refused as refusal:
            raise Refused(str(refusal), field="labels") from None
        collection.labels.update(edited=[])  # They are as they were made, so a release may update them.
    if any(PRESENTATION & each.keys() for each in labels):
        present_new_labels(collection, labels)
    return collection


def _lay_over(collection: Collection, tree: TermTree, choices: Choices) -> list[str]:
    refuse_if_labels_are_flat(collection)
    with writing(collection) as locked:
        plan = plan_import(collection, tree, choices)
        apply_plan(plan, locked, confirm=False)
    return plan.findings.notes
