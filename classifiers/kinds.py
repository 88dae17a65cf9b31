"""The model kinds by name. Each is imported when first used, since some bring torch with them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from classifiers import storage
from classifiers.data import Document, Examples
from classifiers.labels.groups import groups_of
from classifiers.model import Model, ModelError, Options, Progress, portion, silent
from classifiers.neural.encoders import DEFAULT_EMBEDDER
from classifiers.tasks.base import Task
from classifiers.tasks.registry import TASKS
lazy from classifiers.neural.embedding import Embedder
lazy from classifiers.selection_bias.weighting import with_bounded_picks
lazy from classifiers.text.augmentation.copies import augment
lazy from classifiers.unlabelled import with_bounded_unlabelled

_TRANSLATION_SHARE = 0.5  # Roughly, of a training's time.


@dataclass(frozen=True)
class Kind:
    """All that is known of a model kind without importing it."""

    path: str  # Of its class, within this package.
    title: str  # As in "Train the quick model".
    multi_label: bool = False  # The tasks that it serves.
    binary: bool = False
    blendable: bool = False  # It takes an encoder, and can go live beside the quick model.
    fine_tuned: bool = False  # It has presets, and may fill a GPU.
    baseline: bool = False  # It is there to be compared with.
    # A kind that holds the quick model spends this share of its time on embeddings.
    embedding_share: float = 0

    def serves(self, task: Task) -> bool:
        return self.binary if task.binary else self.multi_label


KINDS = {
    "quick": Kind(
        "quick.model:QuickModel", "the quick model", multi_label=True, binary=True, embedding_share=0.9
    ),
    "lwan": Kind(
        "lwan.model:LwanModel", "the deep model (LWAN)", multi_label=True, blendable=True, fine_tuned=True
    ),
    "blend": Kind("blend:BlendModel", "a blend", multi_label=True, binary=True, embedding_share=0.07),
    "tfidf": Kind("baselines.tfidf:TfidfModel", "the TF-IDF baseline", multi_label=True, baseline=True),
    "gan-bert": Kind(
        "ganbert.model:GanBertModel",
        "the deep model (GAN-BERT)",
        binary=True,
        blendable=True,
        fine_tuned=True,
    ),
    "bert": Kind(
        "ganbert.model:BertModel",
        "the deep model (plain BERT)",
        binary=True,
        blendable=True,
        fine_tuned=True,
        baseline=True,
    ),
    "sbert": Kind(
        "baselines.sbert:SbertModel",
        "a classifier on sentence embeddings",
        binary=True,
        blendable=True,
        baseline=True,
    ),
    "naive-bayes": Kind(
        "baselines.bag_of_words:NaiveBayesModel", "the naive Bayes baseline", binary=True, baseline=True
    ),
    "svm": Kind("baselines.bag_of_words:SvmModel", "the SVM baseline", binary=True, baseline=True),
    "mlp": Kind("baselines.bag_of_words:MlpModel", "the MLP baseline", binary=True, baseline=True),
}


def kinds_for(task: Task) -> list[str]:
    return [name for name, kind in KINDS.items() if kind.serves(task)]


def check_task(kind: str, task: Task) -> None:
    """Refuses a kind that does not serve the task."""
    if not KINDS[kind].serves(task):
        purposes = (
            f"exactly the labels {' and '.join(other.fixed_labels)}" if other.fixed_labels else other.name
            for other in TASKS.values()
            if KINDS[kind].serves(other)
        )
        raise ModelError(
            f"The kind {kind} is for {', or '.join(purposes)}. "
            f"For these labels choose one of: {', '.join(kinds_for(task))}."
        )


def model_class(kind: str) -> type[Model]:
    if kind not in KINDS:
        raise ModelError(f"There is no model kind called {kind!r}. Choose one of: {', '.join(KINDS)}.")
    return resolve_name(f"classifiers.{KINDS[kind].path}")


def load_model(folder: Path) -> Model:
    folder = Path(folder)
    return model_class(storage.read_manifest(folder)["kind"]).load(folder)


def train(kind: str, examples: Examples, options: Options, progress: Progress = silent) -> Model:
    """Fits a model, first adding the embeddings that its kind wants and the copies that were asked for."""
    fit = model_class(kind).fit
    check_task(kind, examples.task)
    if examples.task.binary:
        examples = with_bounded_unlabelled(examples)
    if embedding_share := KINDS[kind].embedding_share:
        if kind == "quick":
            options = replace(options, encoder=options.encoder or DEFAULT_EMBEDDER)
        embedder = Embedder(options.encoder if kind == "quick" and options.encoder else DEFAULT_EMBEDDER)
        examples = embedder.fill_examples(examples, portion(progress, 0, embedding_share))
        progress = portion(progress, embedding_share, 1)
    if options.augment:
        share = _TRANSLATION_SHARE if "back-translation" in options.augment else 0.01
        examples = augment(examples, options, portion(progress, 0, share))
        progress = portion(progress, share, 1)
    # The quick model corrects for how answers were chosen by itself.
    model = fit(examples if embedding_share else with_bounded_picks(examples), options, progress)
    model.groups = groups_of(examples.labels)
    return model


def prepare(
    model: Model,
    documents: Sequence[Document],
    progress: Progress = silent,
    load_embedder: Callable[[str], Any] | None = None,
) -> list[Document]:
    """Returns the documents, with whatever embeddings the model wants."""
    if model.embedder is None or all(document.embedding is not None for document in documents):
        return list(documents)
    return (load_embedder or Embedder)(model.embedder).fill(documents, progress)
