"""What an installation holds, as its users would see it. `python -m tests.stored.facts TOKEN` prints it."""

import hashlib
import json
import os
import sys

import django

from tests.stored.later_features import later_facts

PASSWORD = "plum-orbit-7"
ITEM_FIELDS = ("id", "pmid", "title", "abstract", "text", "authors", "year", "labels", "decided_by", "audit")
DECISION_FIELDS = ("id", "item", "user", "action", "how", "labels", "created_at")


class Caller:
    def __init__(self, token):
        from rest_framework.test import APIClient

        self.client = APIClient(headers={"Authorization": f"Token {token}", "Host": "localhost"})

    def post(self, path, **body):
        reply = self.client.post(f"/api/v1/{path}", body, format="json")
        assert reply.status_code < 300, reply.content
        return reply.json()

    def get(self, path):
        reply = self.client.get(f"/api/v1/{path}")
        assert reply.status_code == 200, reply.content
        return reply.json()

    def rows(self, path, fields, **query):
        rows = self.client.get(f"/api/v1/{path}", {"limit": 1000, **query}).json()["results"]
        return sorted(([row.get(field) for field in fields] for row in rows), key=lambda row: row[0])


def facts(token):
    """It ends by carrying on with the work, so it changes the data."""
    from classifiers.kinds import load_model
    from curation.accounts.models import User
    from curation.exchange.models import StagedFile
    from curation.jobs.models import Job
    from curation.jobs.running import run_job
    from curation.learning.datasets import documents_of, for_models
    from curation.library.models import Collection

    caller = Caller(token)
    found = {"password works": User.objects.get(username="admin").check_password(PASSWORD)}
    if Collection.objects.filter(slug="review").exists():
        found |= later_facts(caller)
    for collection in Collection.objects.filter(slug__in=["covid", "copy"]):
        path = f"collections/{collection.slug}"
        documents = documents_of(for_models(collection, collection.items.order_by("pk")))
        model = load_model(collection.model_folder(collection.quick_version))
        found[collection.slug] = {
            "items": caller.rows(f"{path}/items/", ITEM_FIELDS),
            "decisions": caller.rows(f"{path}/decisions/", DECISION_FIELDS),
            "hits": caller.rows(f"{path}/items/", ["id"], q="masks OR cancer OR Ménière"),
            "embeddings": hashlib.sha256(
                b"".join(each.embedding.tobytes() for each in documents)
            ).hexdigest(),
            "likeliest labels": model.scores(documents).argmax(axis=1).tolist(),
        }
    found["staged"] = [staged.path.read_text() for staged in StagedFile.objects.all()]
    queued = Job.objects.get(state="queued")
    run_job(queued.pk)
    found["imported since"] = caller.rows("collections/covid/items/", ["id", "pmid"], q="301 OR 302")
    return found


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "curation.settings"
    django.setup()
    print(json.dumps(facts(sys.argv[1])))
