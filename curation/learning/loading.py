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
from curation.learning.mixing import blend_of, mixer_for
from curation.library.models import Collection

_load_and_keep = lru_cache(maxsize=8)(load_model)


def load_pair(collection: Collection, quick_version: int, deep_version: int, *, keep: bool = False) -> Model:
    load = _load_and_keep if keep else load_model
    quick = cast(QuickModel, load(collection.model_folder(quick_version)))
    deep = collection.versions.filter(number=deep_version).first()
    mixer = mixer_for(quick, deep)
    return blend_of(quick, load(deep.folder), mixer) if deep and mixer else quick


def prepared(model: Model, documents: Sequence[Document], progress: Progress) -> list[Document]:
    """With embeddings of the kind that the model was fitted on, from an encoder that stays loaded."""
    if model.embedder and resolve(model.embedder) != resolve(settings.EMBEDDER):
        documents = [replace(document, embedding=None) for document in documents]
    if model.embedder is None or all(document.embedding is not None for document in documents):
        return list(documents)
    from curation.learning.embedding import warm_embedder  # Words alone need no torch.

    return warm_embedder(model.embedder).fill(documents, progress)
