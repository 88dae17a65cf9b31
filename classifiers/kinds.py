"""The model kinds by name. Each is imported when first used, since some bring torch with them."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from classifiers import storage
from classifiers.data import Document, Examples
from classifiers.encoders import DEFAULT_EMBEDDER
from classifiers.model import Model, ModelError, Options, Progress, portion, silent

_CLASSES = {
    "quick": ("classifiers.quick.model", "QuickModel"),
    "lwan": ("classifiers.lwan.model", "LwanModel"),
    "blend": ("classifiers.blend", "BlendModel"),
}
_EMBEDDING_SHARE = {"quick": 0.95, "blend": 0.07}  # Of the training time, for the kinds that use embeddings.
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
    """Fits a model, first adding whatever embeddings its kind wants."""
    fit = model_class(kind).fit
    if kind not in _EMBEDDING_SHARE:
        return fit(examples, options, progress)
    from classifiers.embedding import Embedder

    if kind == "quick":
        options = replace(options, encoder=options.encoder or DEFAULT_EMBEDDER)
    embedder = Embedder(options.encoder if kind == "quick" and options.encoder else DEFAULT_EMBEDDER)
    share = _EMBEDDING_SHARE[kind]
    vectors = embedder.labels(examples.labels)
    embedded = replace(
        examples,
        labels=[replace(label, embedding=row) for label, row in zip(examples.labels, vectors, strict=True)],
        documents=embedder.fill(examples.documents, portion(progress, 0, share)),
    )
    return fit(embedded, options, portion(progress, share, 1))


def prepare(model: Model, documents: Sequence[Document], progress: Progress = silent) -> list[Document]:
    """The documents, with whatever embeddings the model wants."""
    if model.embedder is None or all(document.embedding is not None for document in documents):
        return list(documents)
    from classifiers.embedding import Embedder

    return Embedder(model.embedder).fill(documents, progress)
