"""Loading a quick and a deep version as one model, for jobs that run both."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import cast

from django.conf import settings

from classifiers.blend import BlendModel
from classifiers.data import Document
from classifiers.kinds import load_model, prepare
from classifiers.labels.renaming import renamed
from classifiers.model import Model, Progress
from classifiers.neural.encoders import resolve
from classifiers.quick.model import QuickModel
from curation.learning.inference.blending import deep_labels, mixer_for
from curation.library.models import Collection
lazy from classifiers.neural.embedding import Embedder  # Words alone need no torch.

_load_and_keep = lru_cache(maxsize=8)(load_model)


def load_pair(collection: Collection, *, keep: bool = False) -> tuple[Model, list[int]]:
    """Load the live versions as one model, with the ids of its labels, which are the quick model's."""
    load = _load_and_keep if keep else load_model
    quick = cast(QuickModel, load(collection.model_folder(collection.quick_version)))
    label_ids = collection.versions.get(number=collection.quick_version).label_ids
    deep = collection.versions.numbered(collection.deep_version)
    if not (deep and (mixer := mixer_for(quick, label_ids, deep))):
        return quick, label_ids
    aligned = renamed(load(deep.folder), deep_labels(quick, label_ids, deep))
    return BlendModel.of(quick, aligned, mixer), label_ids


def prepared(model: Model, documents: Sequence[Document], progress: Progress) -> list[Document]:
    """Give the documents the embeddings that the model was fitted on, from an encoder that stays loaded."""
    if model.embedder and resolve(model.embedder) != resolve(settings.EMBEDDER):
        documents = [replace(document, embedding=None) for document in documents]
    return prepare(model, documents, progress, cached_embedder)


@cache
def cached_embedder(name: str) -> Embedder:
    return Embedder(name)
