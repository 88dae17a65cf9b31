"""A collection's items, as the models take them."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from classifiers import data
from classifiers.labels.scale import rows_held
from classifiers.unlabelled import MOST_UNLABELLED, unlabelled_wanted
from curation.learning.models import Vector
from curation.learning.provenance import LabelColumns, Provenance
from curation.library.label_sets import LabelSet
from curation.library.labels.hierarchy import Hierarchy
from curation.library.models import BY_A_PERSON, Collection, How, Item, Label
from curation.library.selectors import as_document, items_of, open_items, with_articles
from curation.review.evidence.standing import marked_sentences
from curation.review.models import Decision

TRAINING_WEIGHTS: dict[str, float] = {**dict.fromkeys(BY_A_PERSON, 1), How.IMPORTED: 1, How.BULK: 0.3}
HAS_A_WORD = "[A-Za-z\u00c0-\u1fff\u3040-\ud7ff]{2}"  # Spelled out, since the databases differ on letters.
VECTOR_TYPE = "<f2"
CHUNK = 2000
RECENT = 1000  # People's decisions that a sample always holds, and the most that one adjustment learns from.
MOST_PINNED_CELLS = 25_000_000  # Examples times labels, for a training. It bounds the memory.


def for_models(collection: Collection, items: QuerySet[Item]) -> QuerySet[Item]:
    unread = (f"article__{field}" for field in ("authors", "journal"))
    return with_articles(collection, items).select_related("embedding").defer(*unread)


def trainable_items(collection: Collection) -> QuerySet[Item]:
    """Return the labelled items, but never an audit item or the model's own automatic labels."""
    items = items_of(collection, audit=False).filter(decided_by__in=TRAINING_WEIGHTS)
    # A table's tick or figure is judged by its row and column, which the models do not read.
    return items.filter(text__regex=HAS_A_WORD) if collection.by_sentence else items


def documents_of(items: Iterable[Item]) -> list[data.Document]:
    return [as_document(item, _embedding_of(item)) for item in items]


def as_model_label(label: Label) -> data.Label:
    embedding = _vector(getattr(label, "embedding", None))
    return data.Label(label.name, label.description, embedding, tuple(label.synonyms))


def as_model_labels(collection: Collection, labels: Sequence[Label]) -> list[data.Label]:
    """Convert the labels of one model, with their places in the tree and their groups."""
    hierarchy = Hierarchy(collection)
    names = {label.pk: label.name for label in labels}

    def placed(label: Label) -> data.Label:
        group = hierarchy.group_of.get(label.pk)
        return replace(
            as_model_label(label),
            parents=tuple(names[parent] for parent in hierarchy.broader(label.pk) if parent in names),
            group=group.name if group else "",
            required=bool(group and group.required),
        )

    return list(map(placed, labels))


def decided_by_people(collection: Collection, after: int = 0) -> list[int]:
    """Return the items of people's latest decisions, newest first."""
    decisions = collection.decisions.filter(pk__gt=after, user__isnull=False).order_by("-pk")
    return list(decisions.values_list("item", flat=True)[:RECENT])


def targets_of(items: Sequence[Item | Decision], label_ids: Sequence[int]) -> data.Floats:
    columns = LabelColumns(label_ids)
    targets = np.full((len(items), len(label_ids)), np.nan, np.float32)
    for row, item in zip(targets, items, strict=True):
        row[columns.of_judged(item.judged)] = 0
        row[columns.of(label for label in item.labels if label in item.judged)] = 1
    return targets


class PinnedItem(NamedTuple):
    pk: int
    labels: list[int]
    judged: list[int | list[int]]  # As `LabelSet.ranges`.
    decided_by: str
    sources: list[int]  # For each label, or one for them all.


class Snapshot(NamedTuple):
    """What a training began with. It is kept as JSON in the job's folder."""

    items: list[PinnedItem]
    labels: list[dict[str, Any]]  # The id, name, description and synonyms of each.
    read_at: datetime
    jobs: list[int]  # The imports and batches that gave those items labels or other text.


class TrainingSet:
    """A collection's labelled items as examples, with what identifies them."""

    jobs: Sequence[int] = ()  # Those of a pinned set's snapshot.

    def __init__(
        self,
        collection: Collection,
        labels: list[Label],
        chunks: Iterable[tuple[list[Item], data.Sources]],
        read_at: datetime,
    ) -> None:
        self.label_ids = [label.pk for label in labels]
        self.read_at = read_at
        self.size = 0
        documents: list[data.Document] = []
        targets = [np.zeros((0, len(labels)), np.float32)]
        sources = [np.zeros((0, len(labels)), np.int32)]
        weights: list[float] = []
        revisions: list[int] = []
        for items, their_sources in chunks:  # Items take twice the memory of documents, so none is kept.
            self.size += sum(bool(item.judged) for item in items)
            documents += documents_of(items)
            targets.append(targets_of(items, self.label_ids))
            sources.append(their_sources)
            weights += _weights_of(items)
            revisions += [item.revision for item in items]
        self.examples = data.Examples(
            labels=as_model_labels(collection, labels),
            documents=documents,
            targets=np.vstack(targets),
            weights=np.array(weights, np.float32),
            sources=np.vstack(sources),
            task=collection.task,
        )
        vectors = [label.embedding for label in self.examples.labels]
        vectors += [document.embedding for document in self.examples.documents]
        self.embeddings = f"{sum(vector is not None for vector in vectors)} by {settings.EMBEDDER}"
        self.fingerprint = _fingerprint(self.examples, revisions, labels)

    @classmethod
    def current(
        cls, collection: Collection, only: QuerySet[Item] | None = None, *, alone: bool = False
    ) -> Self:
        """Read all trainable items, or `only` some. Unless they come `alone`, add unlabelled ones.

        Those that a fit cannot hold are read later, part by part, as it asks for them.
        """
        read_at = timezone.now()
        labels = list(collection.offered_labels().select_related("embedding"))
        wanted = trainable_items(collection) if only is None else only
        held, further = _divided(collection, wanted, rows_held(labels))
        found = cls(collection, labels, _chunks(collection, held, labels, alone=alone), read_at)
        if further:
            found._add_further(collection, further)
        if not (alone or collection.task.binary):
            found._add_marks(collection)
        return found

    @classmethod
    def pinned(cls, collection: Collection, path: Path) -> Self:
        """Read the set as it was at the first call, since a checkpoint is of use only with the same data."""
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_suffix(".part").write_bytes(msgspec.json.encode(_snapshot(collection)))
            path.with_suffix(".part").replace(path)
        snapshot = msgspec.json.decode(path.read_bytes(), type=Snapshot)
        present = collection.labels.select_related("embedding").in_bulk()
        labels = [present.get(then["id"]) or Label(**then) for then in snapshot.labels]
        for label, then in zip(labels, snapshot.labels, strict=True):  # They may have been edited since.
            label.name = then["name"]
            label.description = then["description"]
            label.synonyms = then.get("synonyms", [])
        chunks = (
            _as_pinned(collection, rows, len(labels)) for rows in batched(snapshot.items, CHUNK, strict=False)
        )
        pinned = cls(collection, labels, chunks, snapshot.read_at)
        pinned.jobs = snapshot.jobs
        return pinned

    def _add_further(self, collection: Collection, ids: list[int]) -> None:
        digest = hashlib.sha256(self.fingerprint.encode())
        for chunk in batched(ids, CHUNK, strict=False):
            items = collection.items.filter(pk__in=chunk).order_by("pk")
            for *facts, judged in items.values_list("pk", "revision", "labels", "decided_by", "judged"):
                digest.update(repr((facts, judged.ranges)).encode())
        self.fingerprint = digest.hexdigest()
        self.size += len(ids)
        parts = np.array_split(ids, -(-len(ids) // rows_held(self.label_ids)))
        read = partial(_read_part, collection, self.examples.labels, self.label_ids)
        further = data.Further(len(ids), [partial(read, part.tolist()) for part in parts])
        self.examples = replace(self.examples, further=further)

    def _add_marks(self, collection: Collection) -> None:
        names = dict(zip(self.label_ids, self.examples.names, strict=True))
        documents = self.examples.documents
        rows = {int(document.key): row for row, document in enumerate(documents)}
        digest = hashlib.sha256(self.fingerprint.encode())
        for pk, by_label in marked_sentences(collection):
            if pk in rows:
                marked = {names[label]: spans for label, spans in by_label.items() if label in names}
                documents[rows[pk]] = replace(documents[rows[pk]], marked=marked)
                digest.update(repr((pk, marked)).encode())
                self.fingerprint = digest.hexdigest()


def _read_part(
    collection: Collection, labels: list[data.Label], label_ids: list[int], ids: list[int]
) -> data.Examples:
    items = list(for_models(collection, trainable_items(collection)).in_bulk(ids).values())
    weights = np.array(_weights_of(items), np.float32)
    return data.Examples(labels, documents_of(items), targets_of(items, label_ids), weights)


def _divided(collection: Collection, items: QuerySet[Item], size: int) -> tuple[list[int], list[int]]:
    """Choose the items that a fit holds: the latest decided, and a random sample. Also return the others."""
    ids = list(items.order_by("draw").values_list("pk", flat=True))
    if len(ids) > size:
        recent = set(decided_by_people(collection)[: size // 4])
        ids.sort(key=lambda pk: pk not in recent)
    return sorted(ids[:size]), sorted(ids[size:])


def _chunks(
    collection: Collection, ids: list[int], labels: list[Label], *, alone: bool
) -> Iterator[tuple[list[Item], data.Sources]]:
    """Yield the items with their answers' sources, and then as many unlabelled ones as they need."""
    provenance = Provenance(collection)
    label_ids = [label.pk for label in labels]
    sampled = 0
    for chunk in batched(ids, CHUNK, strict=False):
        items = list(for_models(collection, trainable_items(collection)).filter(pk__in=chunk).order_by("pk"))
        sources = provenance.of_items(items, label_ids)
        sampled += int((sources == data.SAMPLED).all(axis=1).sum())
        yield items, sources
    if not alone:
        count = unlabelled_wanted(sampled, labels)
        read = set(ids)
        added = [
            item for item in for_models(collection, _unlabelled(collection))[:count] if item.pk not in read
        ]
        yield added, np.full((len(added), len(labels)), data.SAMPLED, np.int32)


def _as_pinned(
    collection: Collection, rows: Sequence[PinnedItem], labels: int
) -> tuple[list[Item], data.Sources]:
    found = for_models(collection, collection.items.all()).in_bulk([row.pk for row in rows])
    rows = [row for row in rows if row.pk in found]  # A merge or an undo removes items.
    items = [found[row.pk] for row in rows]
    sources = np.zeros((len(rows), labels), np.int32)
    for item, its_sources, row in zip(items, sources, rows, strict=True):
        item.labels = row.labels
        item.judged = LabelSet.from_ranges(row.judged)
        item.decided_by = row.decided_by
        its_sources[:] = row.sources
    return items, sources


def _snapshot(collection: Collection) -> Snapshot:
    read_at = timezone.now()
    labels: list[Any] = list(collection.offered_labels().values("id", "name", "description", "synonyms"))
    label_ids = [label["id"] for label in labels]
    trainable = trainable_items(collection)
    ids, _ = _divided(collection, trainable, MOST_PINNED_CELLS // max(len(labels), 1))
    provenance = Provenance(collection)
    rows = {}
    for chunk in batched(ids, CHUNK, strict=False):
        items = list(trainable.filter(pk__in=chunk).order_by("pk").only("labels", "judged", "decided_by"))
        for item, sources in zip(items, provenance.of_items(items, label_ids), strict=True):
            distinct = sources if (sources != sources[:1]).any() else sources[:1]
            rows[item.pk] = PinnedItem(
                item.pk, item.labels, item.judged.ranges, item.decided_by, distinct.tolist()
            )
    any_picked = any(any(row.sources) for row in rows.values())
    count = MOST_UNLABELLED if collection.task.binary else unlabelled_wanted(0, labels) * any_picked
    for pk in _unlabelled(collection).values_list("pk", flat=True)[:count]:
        rows.setdefault(pk, PinnedItem(pk, [], [], "", [data.SAMPLED]))
    rewritten = trainable.filter(revision__gt=1, article__import_events__is_new=False)
    jobs = provenance.jobs.union(rewritten.values_list("article__import_events__job", flat=True).distinct())
    return Snapshot(list(rows.values()), labels, read_at, sorted(jobs))


def _weights_of(items: Iterable[Item]) -> list[float]:
    return [TRAINING_WEIGHTS.get(item.decided_by, 1) for item in items]


def _unlabelled(collection: Collection) -> QuerySet[Item]:
    return open_items(collection, audit=False).filter(decided_by="").order_by("draw")


def _fingerprint(examples: data.Examples, revisions: list[int], labels: list[Label]) -> str:
    summary = (
        [replace(label, embedding=None) for label in examples.labels],
        [label.merged_at for label in labels],
        [document.key for document in examples.documents],
        revisions,
        np.asarray(examples.weights).tolist(),
    )
    digest = hashlib.sha256(repr(summary).encode())
    digest.update(examples.targets.data)
    digest.update(np.asarray(examples.sources).data)
    return digest.hexdigest()


def _embedding_of(item: Item) -> data.Floats | None:
    stored = getattr(item, "embedding", None)
    return _vector(stored) if stored and stored.revision == item.revision else None


def _vector(stored: Vector | None) -> data.Floats | None:
    if stored is None or stored.embedder != settings.EMBEDDER:
        return None
    return np.frombuffer(stored.vector, VECTOR_TYPE).astype(np.float32)
