"""What new prescribing information changed, and the signed documents that it may affect."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Annotated, TypedDict

from classifiers.promotion.reference.labelling import SECTION_KINDS
from classifiers.text.sentences import sentence_offsets
from curation.compliance.models import DocumentProduct, Product, ProductVersion, SentenceCheck
from curation.compliance.products.documents import signed_among
from curation.library.models import Article


class SectionChangeReply(TypedDict):
    kind: str
    title: str
    added: Annotated[list[str], "Sentences, bullets and rows of tables."]
    removed: list[str]


class AffectedDocumentReply(TypedDict):
    id: int
    title: str
    version: int
    replaced: Annotated[bool, "It has a later version, which is not signed off."]
    checked_against: Annotated[int, "The version of the prescribing information."]
    changed_sections: Annotated[list[str], "The titles of those that have changed since."]
    unsupported: Annotated[list[str], "Its sentences whose supporting passage has changed or gone."]


def changes_between(old: ProductVersion, new: ProductVersion) -> list[SectionChangeReply]:
    before, after = _statements(old), _statements(new)
    changes: list[SectionChangeReply] = [
        {
            "kind": kind,
            "title": title,
            "added": [text for words, text in after[kind].items() if words not in before[kind]],
            "removed": [text for words, text in before[kind].items() if words not in after[kind]],
        }
        for kind, title in SECTION_KINDS.items()
    ]
    return [change for change in changes if change["added"] or change["removed"]]


def affected_documents(product: Product) -> list[AffectedDocumentReply]:
    """List each document's newest signed version, if its prescribing information has changed since."""
    versions = {version.pk: version for version in product.versions.all()}
    newest = next(iter(versions.values()))
    rows = DocumentProduct.objects.filter(version__product=product, article__sign_offs__isnull=False)
    edition = dict(rows.values_list("article", "version"))
    documents = Article.objects.filter(pk__in=rows.values("article")).defer("abstract").order_by("version")
    signed = signed_among(product.collection, list(documents))
    last_signed = {each.group: each for each in documents if each.pk in signed and each.superseded}
    current = [each for each in documents if each.pk in signed and not each.superseded]
    for document in current:
        last_signed.pop(document.group, None)
    behind = [each for each in (*current, *last_signed.values()) if edition[each.pk] != newest.pk]
    changed = {
        pk: [change["title"] for change in changes_between(versions[pk], newest)]
        for pk in {edition[each.pk] for each in behind}
    }
    unsupported = _unsupported(behind, newest)
    return [
        {
            "id": document.pk,
            "title": document.title,
            "version": document.version,
            "replaced": document.superseded,
            "checked_against": versions[edition[document.pk]].number,
            "changed_sections": changed[edition[document.pk]],
            "unsupported": unsupported[document.pk],
        }
        for document in sorted(behind, key=lambda each: (not unsupported[each.pk], -each.pk))
        if changed[edition[document.pk]]
    ]


def _unsupported(documents: Iterable[Article], version: ProductVersion) -> dict[int, list[str]]:
    """Return, by document, the sentences that rested on a passage which this version lacks."""
    checks = SentenceCheck.objects.filter(
        item__article__in=documents, item__audit=False, support__isnull=False
    )
    whole = _comparable(" ".join(section["text"] for section in version.sections))
    found: dict[int, list[str]] = defaultdict(list)
    for document, text, support in checks.order_by("pk").values_list(
        "item__article", "item__text", "support"
    ):
        if support and _comparable(support["text"]) not in whole:
            found[document].append(text)
    return found


def _statements(version: ProductVersion) -> dict[str, dict[str, str]]:
    """Return the sentences of each kind of section, by their comparable form."""
    by_kind: dict[str, dict[str, str]] = defaultdict(dict)
    for section in version.sections:
        for line in section["text"].splitlines():
            for start, end in sentence_offsets(line):
                by_kind[section["kind"]][_comparable(line[start:end])] = line[start:end]
    return by_kind


def _comparable(text: str) -> str:
    """Drop case and spacing, in which two exports of one text differ."""
    return "".join(text.casefold().split())
