"""What the pages and REST calls say about products."""

from datetime import datetime
from typing import Annotated, TypedDict

from classifiers.promotion.reference.labelling import SECTION_KINDS
from curation.compliance.models import Product, ProductVersion
from curation.compliance.products.changes import (
    AffectedDocumentReply,
    SectionChangeReply,
    affected_documents,
    changes_between,
)
from curation.compliance.products.claims import Claim
from curation.compliance.products.lookup import version_of
from curation.library.models import Article

EXPECTED_SECTIONS = (
    *("boxed-warning", "indication", "dosage", "contraindications"),
    *("warnings", "adverse-reactions", "populations", "studies"),
)


class DocumentProductReply(TypedDict):
    id: int
    name: str
    version: Annotated[int, "Of the prescribing information that the document is checked against."]
    newest_version: int


class LabellingSectionReply(TypedDict):
    kind: str
    title: str
    text: str


class ProductVersionReply(TypedDict):
    number: int
    drug_name: Annotated[str, "As the file gives it."]
    file_name: str
    sha256: str
    created_by: str
    created_at: datetime


class ProductSummaryReply(TypedDict):
    id: int
    name: str
    version: Annotated[int, "Of the prescribing information."]


class ProductReply(ProductSummaryReply):
    sections: list[LabellingSectionReply]
    sections_not_found: Annotated[
        list[str], "The kinds that were looked for. Many drugs have no boxed warning."
    ]
    changes: Annotated[list[SectionChangeReply], "Since the version before."]
    versions: Annotated[list[ProductVersionReply], "Newest first."]
    affected: Annotated[list[AffectedDocumentReply], "Signed documents, checked against an older version."]


class ClaimReply(TypedDict):
    item: int
    text: str
    document: int
    cleared_at: datetime
    outdated: Annotated[
        bool, "It was cleared without the newest prescribing information, so checks ignore it."
    ]


def document_product(document: Article) -> DocumentProductReply | None:
    version = version_of(document)
    if version is None:
        return None
    product = version.product
    return {
        "id": product.pk,
        "name": product.name,
        "version": version.number,
        "newest_version": product.versions.count(),
    }


def product_fields(product: Product, number: int | None = None) -> ProductReply:
    """Describe a product with one version of its prescribing information, by default the newest."""
    versions = list(product.versions.select_related("created_by").defer("sections"))
    shown, *earlier = (each for each in versions if number is None or each.number <= number)
    found = {section["kind"] for section in shown.sections}
    return {
        "id": product.pk,
        "name": product.name,
        "version": shown.number,
        "sections": shown.sections,
        "sections_not_found": [
            kind for kind in SECTION_KINDS if kind in EXPECTED_SECTIONS and kind not in found
        ],
        "changes": changes_between(earlier[0], shown) if earlier else [],
        "versions": [_version_fields(each) for each in versions],
        "affected": affected_documents(product) if len(versions) > 1 else [],
    }


def claim_fields(claim: Claim) -> ClaimReply:
    return {
        "item": claim.item_id,
        "text": claim.text,
        "document": claim.document_id,
        "cleared_at": claim.cleared_at,
        "outdated": claim.outdated,
    }


def _version_fields(version: ProductVersion) -> ProductVersionReply:
    return {
        "number": version.number,
        "drug_name": version.drug_name,
        "file_name": version.file_name,
        "sha256": version.sha256,
        "created_by": version.created_by.username,
        "created_at": version.created_at,
    }
