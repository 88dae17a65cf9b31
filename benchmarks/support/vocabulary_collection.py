"""A collection of abstracts under a large vocabulary, made by dividing each of the MeSH corpus's headings.

Its definitions and embeddings are random, so it shows what a fit costs and not how well it does.
"""

import json
import random
from itertools import batched, islice

import numpy as np
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.management import call_command

from benchmarks.support import corpora
from benchmarks.support.articles import articles
from curation.accounts.services import ensure_user
from curation.exchange.imports import services as imports
from curation.exchange.imports.staging import stage
from curation.jobs.models import Job, JobKind
from curation.jobs.running import run_job
from curation.learning.datasets import VECTOR_TYPE
from curation.learning.inference import refresh
from curation.learning.models import ItemEmbedding, LabelEmbedding
from curation.library.bulk import insert, upsert
from curation.library.locking import note_change, writing
from curation.library.models import Collection, How, Label
from curation.library.selectors import open_items
from curation.library.services import create_collection
from curation.review.decisions.final_labels import decisions_by_item, settle
from curation.review.models import Decision, Pick

SLUG = "vocabulary"
OPEN = 1000
DIMENSIONS = 384


def build(labels: int, examples: int) -> None:
    call_command("migrate", verbosity=0)
    if Collection.objects.filter(slug=SLUG).exists():
        return
    rng = random.Random(0)
    headings = [label.name for label in corpora.mesh_labels()][:labels]
    kinds = -(-labels // len(headings))
    names = [f"{heading} {kind}" for kind in range(kinds) for heading in headings][:labels]
    texts = list(islice(articles("mesh"), examples + OPEN))
    sentences = [sentence[:300] for text in texts[:5000] for sentence in text.abstract.split(". ")]
    collection = create_collection(
        slug=SLUG, name=SLUG, labels=[(name, rng.choice(sentences)) for name in names]
    )
    stored = list(collection.labels.all())
    for number, label in enumerate(stored):
        label.synonyms = [" ".join(rng.choice(sentences).split()[-3:]) for _ in range(5)]
        label.parents = [stored[number // 6].pk] if number >= 6 else []
    Label.objects.bulk_update(stored, ["synonyms", "parents"], batch_size=200)

    known = set(names)
    records = [
        {"pmid": text.pmid, "title": f"{text.title} {text.pmid}", "abstract": text.abstract} for text in texts
    ]
    for record, text in zip(records[:examples], texts, strict=False):
        given = {f"{heading} {rng.randrange(kinds)}" for heading in text.labels}
        record["label"] = ";".join(sorted(given & known) or names[:1])
    admin = ensure_user("admin", admin=True)
    file = ContentFile("\n".join(map(json.dumps, records)).encode())
    run_job(imports.import_staged(stage(collection, admin, file, "articles.jsonl"), admin).pk)
    upsert([LabelEmbedding(label=label, **_embedding(label.pk)) for label in stored])
    for ids in batched(list(collection.items.values_list("pk", flat=True)), 2000, strict=False):
        upsert([ItemEmbedding(item_id=pk, revision=1, **_embedding(pk)) for pk in ids])


def rebuild() -> None:
    Collection.objects.filter(slug=SLUG).update(
        quick_version=0
    )  # Or a second run would keep the first's model.
    _run(JobKind.REBUILD)


def decide_and_update() -> None:
    """Decide one article, and update the model and the suggestions that come next."""
    collection = Collection.objects.get(slug=SLUG)
    item = open_items(collection, audit=False).earliest("pk")
    ids = list(collection.label_names())
    answer = {"labels": ids[:3], "judged": ids, "revision": 1, "how": How.BLIND, "pick": Pick.RANDOM}
    with writing(collection):
        insert([Decision(collection=collection, item=item, user=ensure_user("admin"), **answer)])
        settle([item], decisions_by_item([item]))
        note_change(collection)
    refresh.TIME_SLICE = 0
    _run(JobKind.UPDATE)


def _run(kind: JobKind) -> None:
    job = Job.objects.create(collection=Collection.objects.get(slug=SLUG), kind=kind, params={"inputs": []})
    run_job(job.pk)
    job.refresh_from_db()
    assert job.state == Job.State.DONE, job.error


def _embedding(seed: int) -> dict[str, object]:
    vector = 1 + np.random.default_rng(seed).standard_normal(DIMENSIONS)
    return {
        "embedder": settings.EMBEDDER,
        "vector": (vector / np.linalg.norm(vector)).astype(VECTOR_TYPE).tobytes(),
    }
