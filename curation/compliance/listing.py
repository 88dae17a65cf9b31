"""Documents in lists."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Count, QuerySet

from curation.compliance.models import SignOff
from curation.compliance.revisions import non_compliant_id
from curation.compliance.sheet import Status, hash_of_verdicts, status_of
from curation.library.models import Article, Collection, Item


def documents_of(collection: Collection, *, q: str = "") -> QuerySet[Article]:
    """Their newest versions, newest first. A table's lone sentences have no title, and are no documents."""
    documents = collection.articles.filter(superseded=False, title__icontains=q).exclude(title="")
    return documents.only("title", "version", "collection").order_by("-pk")


def summaries(collection: Collection, documents: Sequence[Article]) -> list[dict[str, Any]]:
    if not documents:
        return []
    non_compliant = non_compliant_id(collection)
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    kinds = Item.objects.filter(article__in=documents).values_list("article", "decided_by", "state", "labels")
    for document, decided_by, state, labels, count in kinds.annotate(Count("pk")):
        counts[document][status_of(decided_by, state, non_compliant in labels)] += count
    signers = _signers(documents, non_compliant)
    return [
        {
            "id": document.pk,
            "title": document.title,
            "version": document.version,
            "counts": {status.name.lower(): counts[document.pk][status] for status in Status},
            "signed_off_by": signers.get(document.pk),
        }
        for document in documents
    ]


def _signers(documents: Sequence[Article], non_compliant: int) -> dict[int, str]:
    """By document, who last signed the verdicts as they now stand."""
    sign_offs = list(SignOff.objects.filter(article__in=documents).order_by("pk"))
    verdicts = defaultdict(list)
    sentences = Item.objects.filter(article__in={entry.article_id for entry in sign_offs}).defer("text")
    for item in sentences.order_by("pk"):
        verdicts[item.article_id].append(
            (status_of(item.decided_by, item.state, non_compliant in item.labels), item)
        )
    hashes = {document: hash_of_verdicts(found) for document, found in verdicts.items()}
    return {
        entry.article_id: entry.name for entry in sign_offs if entry.verdicts == hashes.get(entry.article_id)
    }
