"""The job that gives each item and label its sentence embedding, once."""

import hashlib
from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef

from classifiers.data import Document, Floats
from classifiers.model import Progress
from curation.jobs.running import Run
from curation.learning.chunked_jobs import process_in_chunks
from curation.learning.datasets import VECTOR_TYPE, as_model_label, documents_of, for_models, trainable_items
from curation.learning.inference.loading import cached_embedder
from curation.learning.job_state import Cursor
from curation.learning.models import ItemEmbedding, LabelEmbedding
from curation.library.bulk import upsert
from curation.library.models import Collection, Item
from curation.review.queue.head import head_of_queue
lazy from classifiers.neural.embedding import Embedder, label_document

FIRST_EXAMPLES = 200


def run_embedding(run: Run) -> Cursor:
    collection = run.job.collection
    run.report(0, "Loading the language model")
    embedder = cached_embedder(settings.EMBEDDER)
    _embed_labels(run, embedder)

    def embed(items: list[Item], progress: Progress) -> list[ItemEmbedding]:
        vectors = zip(items, embedder.documents(documents_of(items), progress), strict=True)
        return [
            ItemEmbedding(item=item, revision=item.revision, **_stored(vector)) for item, vector in vectors
        ]

    current = ItemEmbedding.objects.filter(
        item=OuterRef("pk"), revision=OuterRef("revision"), embedder=settings.EMBEDDER
    )
    pending = for_models(collection, collection.items.exclude(Exists(current)))
    return process_in_chunks(run, pending, embed, urgent=_urgent)


def _urgent(collection: Collection) -> list[int]:
    """Return the head of the queue, and some examples from which to learn what its embeddings mean."""
    examples = trainable_items(collection).order_by("draw").values_list("pk", flat=True)
    return [*head_of_queue(collection), *examples[:FIRST_EXAMPLES]]


def _embed_labels(run: Run, embedder: Embedder) -> None:
    """Embed the labels that are new, or whose wording has changed."""
    labels = run.job.collection.labels
    stored = LabelEmbedding.objects.filter(label__in=labels.all(), embedder=settings.EMBEDDER)
    wordings = dict(stored.values_list("label", "wording"))
    documents = {label: label_document(as_model_label(label)) for label in labels.all()}
    changed = {label: text for label, text in documents.items() if wordings.get(label.pk) != _hash(text)}
    vectors = embedder.documents(list(changed.values()), run.stage(0, 0))
    upsert(
        [
            LabelEmbedding(label=label, wording=_hash(text), **_stored(vector))
            for (label, text), vector in zip(changed.items(), vectors, strict=True)
        ]
    )


def _hash(document: Document) -> str:
    return hashlib.sha256(f"{document.title}\n{document.abstract}".encode()).hexdigest()


def _stored(vector: Floats) -> dict[str, Any]:
    return {"embedder": settings.EMBEDDER, "vector": vector.astype(VECTOR_TYPE).tobytes()}
