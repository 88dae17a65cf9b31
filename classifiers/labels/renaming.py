"""A trained model whose labels go by other names. Names are given in the order of its columns."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

from classifiers import storage
from classifiers.data import Document, Evidence, Examples, Floats
from classifiers.model import Model, Options, Progress, silent


@dataclass(kw_only=True, eq=False, repr=False)
class Renamed(Model):
    """A model whose labels go by other names.

    Only ever made around another model, by `renamed`.
    """

    kind = "renamed"

    inner: Model

    def scores(self, documents: Sequence[Document], progress: Progress = silent) -> Floats:
        return self.inner.scores(documents, progress)

    def scores_with_evidence(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> tuple[Floats, list[Evidence]]:
        scores, evidence = self.inner.scores_with_evidence(documents, progress)
        names = dict(zip(self.inner.labels, self.labels, strict=True))
        return scores, [{names[label]: spans for label, spans in each.items()} for each in evidence]

    def save(self, folder: Path) -> None:
        self.inner.save(folder)
        rename_in_folder(folder, self.labels)

    @classmethod
    def fit(cls, examples: Examples, options: Options, progress: Progress = silent) -> Self:
        raise TypeError("Fit a model of a real kind.")

    @classmethod
    def load(cls, folder: Path) -> Self:
        raise TypeError("A saved model loads as its own kind.")


def renamed(model: Model, names: list[str]) -> Model:
    if names == model.labels:
        return model
    shared = {field.name: getattr(model, field.name) for field in fields(Model)}
    shared["labels"] = names
    return Renamed(**shared, inner=model)


def rename_in_folder(folder: Path, names: Sequence[str]) -> None:
    """Renames the labels of a saved model.

    In place, and so only for a copy. A blend's parts are renamed with it.
    """
    manifest = storage.read_manifest(folder)
    new = dict(zip(manifest["labels"], names, strict=True))
    for name in manifest["files"]:
        if (path := folder / name).name == storage.MANIFEST:
            rename_in_folder(
                path.parent, [new[label] for label in storage.read_manifest(path.parent)["labels"]]
            )
            manifest["files"][name] = storage.checksum_of(path)
    (folder / storage.MANIFEST).write_text(
        json.dumps(manifest | {"labels": list(names)}, indent=2), encoding="utf-8"
    )
