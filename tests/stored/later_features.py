"""Data of the features that came after release 0.1, and the fields by which a user would see it."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.articles import unlabelled
from tests.promotions import LEAFLET

VOCABULARY = [
    {"name": "Infections", "identifier": "X:1", "synonyms": ["Contagion"]},
    {"name": "Influenza", "identifier": "X:2", "parents": ["X:1"]},
    {"name": "Trial", "group": "Design"},
    {"name": "Cohort", "group": "Design"},
]
SEEN = {
    "review/screening/criteria/": ("question", "reasons"),
    "review/prisma/": ("identified", "screened", "included", "reasons"),
    "tree/labels/": ("id", "name", "identifier", "synonyms", "parents", "group"),
    "tree/decisions/": ("id", "labels", "note", "evidence"),
    "tree/sources/": ("name", "scored"),
    "tree/members/": ("username", "role"),
    "tree/webhooks/": ("id", "url", "events", "waiting"),
    "drug/products/": ("id", "name", "version"),
    "drug/documents/": ("id", "title", "sign_off_status"),
}


def add_later_features(admin, finish):
    add_screening(admin, finish)
    add_vocabulary(admin, finish)
    add_signed_document(admin, finish)
    add_ways_in(admin)


def add_screening(admin, finish):
    admin.post("collections/", slug="review", name="Review", scheme="screening")
    admin.post("collections/review/screening/criteria/", question="Do masks work?", reasons=["No trial"])
    finish("collections/review/imports/", records=unlabelled(4, 501))
    for answer in ({"labels": ["include"]}, {"labels": ["exclude"], "reason": "No trial"}):
        item = admin.post("collections/review/next/")
        admin.post("collections/review/decisions/", item=item["id"], **answer)


def add_vocabulary(admin, finish):
    from curation.accounts.services import ensure_user

    admin.post("collections/", slug="tree", name="Tree", labels=VOCABULARY, audit_share=0)
    finish("collections/tree/imports/", records=unlabelled(3, 601))
    # Its message is left waiting.
    admin.post("collections/tree/webhooks/", url="http://127.0.0.1:1/", events=["item.decided"])
    ensure_user("reader")
    admin.post("collections/tree/members/", username="reader", role="reader")
    item = admin.post("collections/tree/next/")
    scores = [{"item": item["id"], "scores": {"Influenza": 0.9}}]
    admin.post("collections/tree/suggestions/", source="Ours", records=scores)
    evidence = {"Influenza": [{"field": "title", "start": 0, "end": len(item["title"])}]}
    answer = {"labels": ["Influenza", "Trial"], "evidence": evidence, "note": "See the title."}
    admin.post("collections/tree/decisions/", item=item["id"], **answer)


def add_signed_document(admin, finish):
    from curation.demo import demo_file

    admin.post("collections/", slug="drug", name="Drug", scheme="compliance")
    file = SimpleUploadedFile("label.json", demo_file("lorvanex.json").read())
    product = admin.client.post("/api/v1/collections/drug/products/", {"name": "Lorvanex", "file": file})
    job = finish("collections/drug/documents/", text=LEAFLET, product=product.json()["id"])
    path = f"collections/drug/documents/{admin.get(f'jobs/{job}/')['result']['document']}"
    for sentence in admin.post(f"{path}/open/")["sentences"]:
        verdict = {"labels": ["non-compliant"], "reason": "unapproved-use"}
        admin.post("collections/drug/decisions/", item=sentence["id"], **verdict)
    admin.post(f"{path}/sign-off/", name="Admin")


def add_ways_in(admin):
    from curation.accounts.models import User
    from curation.accounts.sign_on.services import Claims, connect
    from curation.browsing.keys import issue_key
    from curation.library.models import Collection

    reader = User.objects.get(username="reader")
    connect(reader, Claims("https://sign-on.example.org", "subject-1"))
    issue_key(Collection.objects.get(slug="tree"), reader, {"label": "Infections"})
    preview = admin.get("collections/tree/publication/preview/")["preview"]
    admin.post("collections/tree/publication/", preview=preview, abstracts=False)
    admin.post("collections/tree/publication/confirm/", abstracts=False)


def later_facts(caller):
    from curation.accounts.models import Identity
    from curation.browsing.models import FeedKey

    found = {
        "identities": list(Identity.objects.values("user__username", "issuer", "subject")),
        "feed keys": list(FeedKey.objects.values("user__username", "digest", "filters")),
    }
    for path, fields in SEEN.items():
        reply = caller.get(f"collections/{path}")
        found[path] = [[row[field] for field in fields] for row in reply.get("results", [reply])]
    return found
