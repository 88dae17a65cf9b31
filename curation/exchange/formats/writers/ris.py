"""Articles as RIS, for reference managers."""

from collections.abc import Iterable, Iterator, Sequence

from curation.exchange.formats.readers.ris import OWN_NOTE
from curation.exchange.formats.writers.items import ItemRow, decision_fields, with_suggested_labels
from curation.exchange.formats.writers.text import as_json, in_blocks

_TAGS = {
    "ID": "local_id",
    "TI": "title",
    "AU": "authors",
    "T2": "journal",
    "PY": "year",
    "AB": "abstract",
    "KW": "keywords",
    "M3": "publication_types",
    "DO": "doi",
}
_FOR_PEOPLE = {"decision": "Screening decision", "reason": "Exclusion reason", "note": "Screening note"}


def write(rows: Iterable[ItemRow], labels: Sequence[str]) -> Iterator[bytes]:
    return in_blocks(_record(with_suggested_labels(row)) for row in rows)


def _record(row: ItemRow) -> str:
    fields = [("TY", "JOUR")]
    for tag, key in _TAGS.items():
        values = row[key] if isinstance(row.get(key), list) else [row.get(key)]
        fields += [(tag, str(value)) for value in values if value]
    if pmid := row.get("pmid"):
        fields += [("AN", str(pmid)), ("DB", "PubMed"), ("UR", f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/")]
    # One note, so that no tool keeps the labels and drops how they were decided.
    note = {key: row.get(key) for key in ("id", *decision_fields(row), "retracted", "deleted")}
    fields.append(("N1", OWN_NOTE + as_json(note)))
    for_people = _FOR_PEOPLE if "decision" in row else {"note": "Note"}
    fields += [("N1", f"{title}: {row[key]}") for key, title in for_people.items() if row.get(key)]
    fields.append(("ER", ""))
    # Further lines are indented, so that text can never pass for a tag.
    return (
        "".join(f"{tag}  - " + "\r\n      ".join(text.splitlines()) + "\r\n" for tag, text in fields) + "\r\n"
    )
