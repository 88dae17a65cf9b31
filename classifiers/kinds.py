"""The model kinds by name. Each is imported when first used, since some bring torch with them."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from classifiers import storage
from classifiers.augmentation.copies import augment
from classifiers.data import Document, Examples
from classifiers.encoders import DEFAULT_EMBEDDER
from classifiers.model import Model, ModelError, Options, Progress, portion, silent

_CLASSES = {
    "quick": ("classifiers.quick.model", "QuickModel"),
    "lwan": ("classifiers.lwan.model", "LwanModel"),
    "blend": ("classifiers.blend", "BlendModel"),
    "tfidf": ("classifiers.tfidf", "TfidfModel"),
}
# Rough shares of a training's time, for its progress.
_EMBEDDING_SHARE = {"quick": 0.9, "blend": 0.07}  # For the kinds that use embeddings.
_TRANSLATION_SHARE = 0.5
KINDS = tuple(_CLASSES)


def model_class(kind: str) -> type[Model]:
    if kind not in _CLASSES:
        raise ModelError(f"There is no model kind called {kind!r}. Choose one of: {', '.join(KINDS)}.")
    module, name = _CLASSES[kind]
    return getattr(import_module(module), name)


def load_model(folder: Path) -> Model:
    folder = Path(folder)
    return model_class(storage.read_manifest(folder)["kind"]).load(folder)


def train(kind: str, examples: Examples, options: Options, progress: Progress = silent) -> Model:
    """Fits a model, first adding the embeddings that its kind wants and the copies that were asked for."""
    fit = model_class(kind).fit
    if share := _EMBEDDING_SHARE.get(kind):
        from classifiers.embedding import Embedder

        if kind == "quick":
            options = replace(options, encoder=options.encoder or DEFAULT_EMBEDDER)
        embedder = Embedder(options.encoder if kind == "quick" and options.encoder else DEFAULT_EMBEDDER)
        examples = embedder.fill_examples(examples, portion(progress, 0, share))
        progress = portion(progress, share, 1)
    if options.augment:
        share = _TRANSLATION_SHARE if "back-translation" in options.augment else 0.01
        examples = augment(examples, options, portion(progress, 0, share))
        progress = portion(progress, share, 1)
    return fit(examples, options, progress)


def prepare(model: Model, documents: Sequence[Document], progress: Progress = silent) -> list[Document]:
    """The documents, with whatever embeddings the model wants."""
    if model.embedder is None or all(document.embedding is not None for document in documents):
        return list(documents)
    from classifiers.embedding import Embedder

    return Embedder(model.embedder).fill(documents, progress)
