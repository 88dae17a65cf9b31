"""Checking sentences against a labelling and the rules. Importing this does not import torch."""

import hashlib
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from classifiers.data import Document, Floats
from classifiers.model import ModelError, Progress, portion, silent
from classifiers.neural.encoders import DEFAULT_EMBEDDER
from classifiers.promotion.findings import Checked, Sentence
from classifiers.promotion.judging import Judge
from classifiers.promotion.reference.labelling import Labelling
from classifiers.promotion.reference.passages import MOST_EMBEDDED, Index
from classifiers.promotion.rules import Rule, built_in_rules
from classifiers.promotion.signals import Comparison, Reading, read
from classifiers.promotion.weights import PROBE, starter_weights
from classifiers.storage import read_arrays, write_arrays
lazy from classifiers.neural.embedding import Embedder
lazy from classifiers.promotion.reference.entailment import Entailment

DEFAULT_ENTAILMENT = "cross-encoder/nli-deberta-v3-xsmall"

_SETTLED = 4.0  # Beyond these log-odds, either way, the slow entailment model is not asked.
_RETRY_SECONDS = 600
_KEPT_TEXTS = 5000
_KEPT_LABELLINGS = 8
_KEPT_FILES = 100

_NO_ENTAILMENT = (
    "The entailment model is off, so statements that contradict the labelling are missed more often."
)
_NO_EMBEDDER = "The findings go by words and figures alone, and miss more."
_OTHER_EMBEDDER = (
    f"The findings were fitted with the embedder {DEFAULT_EMBEDDER}. With another one they go by words and "
    "figures, and miss more."
)


class _Loader[Loaded]:
    """Loads a model on first use. A failure stands for a while, since a hub can be slow to fail."""

    def __init__(self, load: Callable[[], Loaded]) -> None:
        self._load = load
        self._model: Loaded | None = None
        self._failure = ""
        self._retry_at = 0.0

    def get(self) -> Loaded:
        if self._model is None and time.monotonic() >= self._retry_at:
            try:
                self._model = self._load()
            except ModelError as error:
                self._failure, self._retry_at = str(error), time.monotonic() + _RETRY_SECONDS
        if self._model is None:
            raise ModelError(self._failure)
        return self._model


def entailment_named(setting: str) -> str | None:
    """Return the model that a setting names: none for `off`, and the default if it is empty."""
    return None if setting == "off" else setting or DEFAULT_ENTAILMENT


class Checker:
    """Keep one for a process: it holds the models, and the last few labellings that it prepared.

    `entailment` is a hub name or a folder, or None to go without. `cache` is a folder that keeps prepared
    labellings for other processes.
    """

    def __init__(
        self,
        embedder: str | Embedder = DEFAULT_EMBEDDER,
        entailment: str | None = DEFAULT_ENTAILMENT,
        cache: Path | None = None,
    ) -> None:
        self.notices: list[str] = []  # What was off in the last check, in plain words.
        self._embedder = _Loader(lambda: Embedder(embedder) if isinstance(embedder, str) else embedder)
        self._entailment = _Loader(lambda: _fitted_entailment(entailment)) if entailment else None
        self._cache = cache
        self._indexes: dict[Labelling, Index] = {}
        self._vectors: dict[str, Floats] = {}

    def prepare(self, labelling: Labelling, progress: Progress = silent) -> None:
        """Do a labelling's slow work ahead of its first check."""
        self._index(labelling, progress)
        self._entailment_problem()

    def check(
        self,
        sentences: Sequence[Sentence],
        labelling: Labelling | None = None,
        rules: Sequence[Rule] | None = None,
        cleared: Sequence[str] = (),
        progress: Progress = silent,
    ) -> list[Checked]:
        """Check each sentence. `rules` are all of a collection's, and by default the built-in ones."""
        no_embedding = self._embedding_problem()
        no_entailment = self._entailment_problem() if labelling else ""
        self.notices = [notice for notice in (no_embedding, no_entailment) if notice]
        rules = built_in_rules() if rules is None else rules
        judge = Judge(starter_weights(), rules, cleared, product=labelling is not None)
        index = self._index(labelling, portion(progress, 0, 0.2)) if labelling else None
        readings = [read(sentence, judge.sought, index) for sentence in sentences]
        if not no_embedding:
            vectors = self.embed([reading.text for reading in readings], portion(progress, 0.2, 0.3))
            for reading, vector in zip(readings, vectors, strict=True):
                reading.vector = vector
        if index and self._entailment and not no_entailment:
            _test_entailment(self._entailment.get(), readings, portion(progress, 0.3, 1))
        return [judge.judge(each.text, reading) for each, reading in zip(sentences, readings, strict=True)]

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> Floats:
        """Return a unit vector for each text. Recent ones are remembered."""
        known = {text: self._vectors[text] for text in texts if text in self._vectors}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known |= zip(new, self._embedded(new, progress), strict=True)
        self._vectors = dict(list((self._vectors | known).items())[-_KEPT_TEXTS:])
        return np.array([known[text] for text in texts], np.float32).reshape(
            len(texts), self._embedder.get().size
        )

    def _embedding_problem(self) -> str:
        try:
            return "" if starter_weights().suit("embedding", self.embed([PROBE])[0]) else _OTHER_EMBEDDER
        except ModelError as error:
            return f"{_NO_EMBEDDER} {error}"

    def _entailment_problem(self) -> str:
        if self._entailment is None:
            return _NO_ENTAILMENT
        try:
            self._entailment.get()
        except ModelError as error:
            return f"{_NO_ENTAILMENT} {error}"
        return ""

    def _embedded(self, texts: Sequence[str], progress: Progress) -> Floats:
        return self._embedder.get().documents([Document("", text=text) for text in texts], progress)

    def _index(self, labelling: Labelling, progress: Progress) -> Index:
        index = self._indexes.pop(labelling, None) or Index(labelling)
        if not index.passages:
            raise ModelError("The prescribing information has no text to check against.")
        if index.vectors is None and not self._embedding_problem():
            index.vectors = self._passage_vectors(index.readings[:MOST_EMBEDDED], progress)
        self._indexes = dict([*self._indexes.items(), (labelling, index)][-_KEPT_LABELLINGS:])
        return index

    def _passage_vectors(self, texts: list[str], progress: Progress) -> Floats:
        if self._cache is None:
            return self._embedded(texts, progress)
        path = self._cache / f"{hashlib.sha256(repr(texts).encode()).hexdigest()}.safetensors"
        with suppress(ModelError, KeyError):
            return read_arrays(path)["vectors"]
        vectors = self._embedded(texts, progress)
        with suppress(OSError):  # A cache that cannot be written costs only time.
            _store(path, vectors)
        return vectors


def _fitted_entailment(name: str) -> Entailment:
    model = Entailment(name)
    if not starter_weights().suit("entailment", model.judge([(PROBE, PROBE)])[0]):
        raise ModelError(f"The findings were fitted with {DEFAULT_ENTAILMENT}, and {name} is another model.")
    return model


def _test_entailment(model: Entailment, readings: Sequence[Reading], progress: Progress) -> None:
    doubtful = [
        reading
        for reading in readings
        if isinstance(reading, Comparison) and abs(starter_weights().answer(reading)[0]) < _SETTLED
    ]
    judged = iter(model.judge([pair for each in doubtful for pair in each.pairs()], progress))
    for reading in doubtful:
        reading.judged = np.array([next(judged) for _ in reading.premises])


def _store(path: Path, vectors: Floats) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    staging = path.with_name(f"{uuid.uuid4().hex}{path.suffix}")
    write_arrays(staging, {"vectors": vectors})
    staging.replace(path)
    files = sorted(path.parent.glob(f"*{path.suffix}"), key=lambda file: file.stat().st_mtime)
    for old in files[:-_KEPT_FILES]:
        old.unlink()
