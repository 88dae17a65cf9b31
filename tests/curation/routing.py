"""Every route, with something for it to show."""

import re
import uuid
from pathlib import Path

from classifiers.promotion.rules import built_in_rules
from curation.compliance.products.services import add_product
from curation.demo import demo_file
from curation.exchange.pubmed.queries.services import save_query
from curation.jobs.models import Job
from curation.library.models import Collection
from curation.library.services import create_collection, set_member
from curation.review.bulk.batches import propose
from curation.webhooks.services import add_webhook, send_test
from tests.curation.labelling import import_vocabulary
from tests.curation.publications import publish

PREFIXES = {"page": "collections/<slug:slug>/", "call": "api/v1/collections/<slug:slug>/"}
# Each line of a file in routes/ names the least visitor who is allowed, a method and a route.
RULES = [
    (method, route.format(**PREFIXES).lstrip("/"), least, file.stem)
    for file in sorted(Path(__file__).with_name("routes").glob("*.txt"))
    for least, method, route in map(str.split, file.read_text().splitlines())
]


def screening_beside(collection):
    """A screening collection with the same team."""
    review = Collection.objects.filter(slug="review").first()
    review = review or create_collection(slug="review", name="Review", kind="screening")
    for member in collection.members.all():
        set_member(review, username=member.user.username, role=member.role)
    return review


def addresses(collection, copy, admin, peer, visitor):
    """Each rule's method, least visitor and route, and an address. The collection needs a model."""
    admin.slug = copy.slug
    job = admin.finish(admin.post("documents/", text="It cures gout."))
    admin.slug, sentence = collection.slug, copy.items.earliest("pk")
    product = add_product(copy, admin.user, name=f"Drug {job['id']}", file=demo_file("lorvanex.json"))
    in_copy = {
        "slug": "copy",
        "job_id": job["id"],
        "document_id": sentence.article_id,
        "item_id": sentence.pk,
        "product_id": product.pk,
        "key": built_in_rules()[0].key,
    }
    first, second = collection.articles.order_by("pk")[:2]
    values = {
        "slug": "covid",
        "extension": "csv",
        "job_id": Job.objects.earliest("pk").pk,
        "item_id": collection.items.earliest("pk").pk,
        "username": peer.user.username,
        "member_id": collection.members.get(user=peer.user).pk,
        "person_id": peer.user.pk,
        "label_id": collection.labels.first().pk,
        "import_id": import_vocabulary(admin, f"name,synonyms\nTreatment,Care {job['id']}\n")["id"],
        "number": collection.versions.first().number,
        "upload": uuid.uuid4(),
        "pair_id": collection.duplicates.get_or_create(first=first, second=second)[0].pk,
        "query_id": save_query(collection, admin.user, query=f"masks {job['id']}", paused=True).pk,
        "batch_id": propose(collection, visitor, {}, action="set", labels=[]).pk,
        "source_id": collection.outside_sources.get_or_create(name="Ours")[0].pk,
        "token_id": visitor.tokens.get().pk,
        "scope": "abstracts",
    }
    publish(collection, admin)  # Which must open nothing but its own routes.
    collection.label_snapshot()  # Or the first route would pay for reading the changed labels.
    by_area = {"compliance": in_copy, "screening": {"slug": screening_beside(collection).slug}}
    # Not in `collection`, whose decisions are counted without a webhook.
    webhook, _ = add_webhook(copy, admin.user, url="http://127.0.0.1:1/", events=["job.finished"])
    by_area["webhooks"] = {"slug": "copy", "webhook_id": webhook.pk, "delivery_id": send_test(webhook).pk}
    for method, route, least, area in RULES:
        ids = by_area.get(area.partition("_")[0], values)
        yield (
            method,
            least,
            route,
            "/" + re.sub(r"<\w+:(\w+)>", lambda match, ids=ids: str(ids.get(match[1], 1)), route),
        )
