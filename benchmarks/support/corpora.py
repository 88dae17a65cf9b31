"""The labelled corpora under LITCURATE_TEST_DATA."""

import csv
import gzip
import os
from pathlib import Path

import numpy as np

from classifiers.data import Document, Examples, Label
from curation.library.labels.schemes import built_in_descriptions, comparable

TOPIC_CORPORA = ("litcovid", "ohsumed")

_VALIDATION = 1500


def path_of(corpus: str, part: str) -> Path:
    if "LITCURATE_TEST_DATA" not in os.environ:
        raise SystemExit("Set LITCURATE_TEST_DATA to the folder that holds corpora/.")
    return Path(os.environ["LITCURATE_TEST_DATA"], "corpora", corpus, f"{part}.csv.gz")


def table(corpus: str, part: str) -> list[dict[str, str]]:
    with gzip.open(path_of(corpus, part), "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read(corpus: str, part: str) -> Examples:
    rows = table(corpus, part)
    labels = mesh_labels() if corpus == "mesh" else _described_labels(rows)
    documents = [
        Document(
            row.get("pmid") or row["id"],
            row.get("title", ""),
            row.get("abstract", ""),
            row.get("text", ""),
            keywords=_listed(row.get("keywords", "")),
            publication_types=_listed(row.get("pub_type", "")),
            group=row.get("group", ""),
        )
        for row in rows
    ]
    given = (set(_listed(row["label"])) for row in rows)
    targets = np.array([[label.name in names for label in labels] for names in given], np.float32)
    return Examples(labels, documents, targets)


def mesh_labels() -> list[Label]:
    with path_of("mesh", "train").with_name("scheme.csv").open(encoding="utf-8", newline="") as file:
        labels = [Label(row["name"], parents=_listed(row["parents"])) for row in csv.DictReader(file)]
    return sorted(labels, key=lambda label: label.name)


def _described_labels(rows: list[dict[str, str]]) -> list[Label]:
    names = sorted({name for row in rows for name in _listed(row["label"])})
    descriptions = built_in_descriptions(names)
    return [Label(name, descriptions[comparable(name)]) for name in names]


def split(corpus: str, *, test: bool, limit: int | None = None) -> tuple[Examples, Examples]:
    """What to train on, and the test file or else a validation slice: the training file's highest PMIDs."""
    examples = read(corpus, "train")
    order = np.argsort(
        [int(item.key) if item.key.isdigit() else 0 for item in examples.documents], kind="stable"
    )
    scored = read(corpus, "test") if test else _rows(examples, order[-_VALIDATION:])
    trained = np.random.default_rng(0).permutation(order if test else order[:-_VALIDATION])
    return _rows(examples, trained[:limit]), scored


def imported(*files: Examples) -> Examples:
    """The files together, as a collection that has imported them one by one would learn from them."""
    return Examples(
        labels=files[0].labels,
        documents=[document for file in files for document in file.documents],
        targets=np.vstack([file.targets for file in files]),
        sources=np.vstack(
            [np.full(file.targets.shape, number, np.int32) for number, file in enumerate(files, 1)]
        ),
    )


def _rows(examples: Examples, rows: np.ndarray) -> Examples:
    return Examples(examples.labels, [examples.documents[row] for row in rows], examples.targets[rows])


def _listed(cell: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in cell.split(";") if item.strip())
