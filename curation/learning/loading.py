"""Loading a quick and a deep version as one model, for jobs that run both."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import cast

from django.conf import settings

from classifiers.data import Document
from classifiers.encoders import resolve
from classifiers.kinds import load_model
from classifiers.model import Model, Progress
from classifiers.quick.model import QuickModel
from classifiers.renaming import renamed
from curation.learning.mixing import blend_of, deep_labels, mixer_for
from curation.library.models import Collection

_load_and_keep = lru_cache(maxsize=8)(load_model)


def load_pair(collection: Collection, *, keep: bool = False) -> tuple[Model, list[int]]:
    """The live versions, and the ids of their labels, which go by the names that the quick model knows."""
    load = _load_and_keep if keep else load_model
    versions = collection.versions.filter(number__in=[collection.quick_version, collection.deep_version])
    by_number = {version.number: version for version in versions}
    quick = cast(QuickModel, load(collection.model_folder(collection.quick_version)))
    label_ids, deep = by_number[collection.quick_version].label_ids, by_number.get(collection.deep_version)
    if not (deep and (mixer := mixer_for(quick, label_ids, deep))):
        return quick, label_ids
    return blend_of(quick, renamed(load(deep.folder), deep_labels(quick, label_ids, deep)), mixer), label_ids


def prepared(model: Model, documents: Sequence[Document], progress: Progress) -> list[Document]:
    """With embeddings of the kind that the model was fitted on, from an encoder that stays loaded."""
    if model.embedder and resolve(model.embedder) != resolve(settings.EMBEDDER):
        documents = [replace(document, embedding=None) for document in documents]
    if model.embedder is None or all(document.embedding is not None for document in documents):
        return list(documents)
    from curation.learning.embedding import warm_embedder  # Words alone need no torch.

    return warm_embedder(model.embedder).fill(documents, progress)
