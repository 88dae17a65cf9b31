"""Finding a product, and the prescribing information that a document is checked against."""

from classifiers.promotion.reference.labelling import Labelling, Section
from curation.compliance.models import Product, ProductVersion
from curation.library.models import Article, Collection
from curation.web.errors import Refused


def find_product(collection: Collection, product_id: int) -> Product:
    product = collection.products.filter(pk=product_id).first()
    if product is None:
        raise Refused(f"This collection has no product {product_id}.", field="product")
    return product


def product_choices(collection: Collection) -> list[tuple[int, str]]:
    return sorted(collection.products.values_list("pk", "name"), key=lambda choice: choice[1].casefold())


def newest_version(product: Product) -> ProductVersion:
    return product.versions.latest("number")


def version_of(document: Article) -> ProductVersion | None:
    """Return the prescribing information that a document is checked against. Its sections load on demand."""
    versions = ProductVersion.objects.select_related("product").defer("sections")
    return versions.filter(documents__article=document).first()


def labelling_of(version: ProductVersion) -> Labelling:
    name = version.drug_name or version.product.name
    return Labelling(name, tuple(Section(**section) for section in version.sections))
