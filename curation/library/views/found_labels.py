"""How a reply shows a label together with its place in the tree."""

from typing import Annotated, TypedDict

from curation.library.labels.hierarchy import Hierarchy
from curation.library.models import Label


class FoundLabelReply(TypedDict):
    id: int
    name: str
    identifier: str
    description: str
    key: str
    colour: str
    hue: Annotated[int, "The colour, in degrees of OKLCH."]
    group: str
    retired: bool
    synonym: Annotated[str, "The synonym or former name that matched, if the name itself did not."]
    path: Annotated[list[str], "The labels above it, from the top down, by way of each one's first parent."]
    parents: list[str]
    narrower: Annotated[int, "How many children it has."]


def found_label(label: Label, tree: Hierarchy, synonym: str = "") -> FoundLabelReply:
    names = tree.snapshot.names
    return {
        "id": label.pk,
        "name": label.name,
        "identifier": label.identifier,
        "description": label.description,
        "key": label.key,
        "colour": label.colour,
        "hue": label.hue,
        "group": label.group,
        "retired": label.retired,
        "synonym": synonym,
        "path": [names[pk] for pk in tree.path(label.pk)],
        "parents": [names[pk] for pk in label.parents],
        "narrower": len(tree.narrower(label.pk)),
    }
