"""Finding the product for a page or call."""

from django.db.models import Max, QuerySet
from django.http import Http404, HttpRequest

from curation.compliance.access import compliance_collection
from curation.compliance.models import Product
from curation.library.models import Collection, Role


def collection_to_change(request: HttpRequest, slug: str) -> Collection:
    """Return the collection. Every curator may read its products and rules, and a manager may change them."""
    return compliance_collection(
        request, slug, Role.CURATOR if request.method in ("GET", "HEAD") else Role.MANAGER
    )


def product_for(request: HttpRequest, slug: str, product_id: int) -> Product:
    product = collection_to_change(request, slug).products.filter(pk=product_id).first()
    if product is None:
        raise Http404("This collection has no such product.")
    return product


def version_number(product: Product, number: int | None) -> int | None:
    if number is not None and not product.versions.filter(number=number).exists():
        raise Http404("This product has no such version.")
    return number


def with_newest_number(collection: Collection) -> QuerySet[Product]:
    return collection.products.annotate(version=Max("versions__number"))
