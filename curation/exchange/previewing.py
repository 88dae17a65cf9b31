"""How an import would begin."""

from collections.abc import Mapping
from typing import Any

from curation.exchange.formats.reading import preview
from curation.exchange.formats.record import UnreadableFile
from curation.exchange.importing_documents import is_document
from curation.exchange.models import StagedFile
from curation.library.services import LabelIndex
from curation.web.errors import Refused

DOCUMENT = "Document"


def preview_staged(staged: StagedFile, mapping: Mapping[str, str] | None = None) -> dict[str, Any]:
    about = {"upload": staged.pk, "name": staged.name}
    if staged.collection.is_compliance and is_document(staged.path, staged.name):
        empty: dict[str, Any] = {"columns": [], "mapping": {}, "records": [], "rejections": [], "error": None}
        return about | empty | {"format": DOCUMENT, "unknown_labels": []}
    index = LabelIndex(staged.collection)
    try:
        found = preview(
            staged.path,
            mapping=mapping,
            known_labels=list(index.names.values()),
            other_names=index.other_names,
        )
    except UnreadableFile as error:
        raise Refused(str(error), field="file") from error
    used = {name for record in found["records"] for name in record["labels"] or ()}
    return about | found | {"unknown_labels": sorted(name for name in used if name not in index)}
