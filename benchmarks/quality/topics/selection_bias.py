"""Measures what the quick model gains from lists of known positives, and from a skewed file."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.quality.topics.learning_curves import embedded
from benchmarks.support import corpora
from classifiers.data import Examples, Floats
from classifiers.metrics import evaluate
from classifiers.model import Options
from classifiers.neural.encoders import DEFAULT_EMBEDDER
from classifiers.quick.model import QuickModel
from classifiers.unlabelled import FEWEST_DOCUMENTS, rows_of

LIST_SIZES = (20, 200)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the embeddings")
    parser.add_argument("corpus", choices=corpora.TOPIC_CORPORA)
    parser.add_argument("--pool", type=int, help="only the first so many of the training file")
    arguments = parser.parse_args()

    arguments.folder.mkdir(parents=True, exist_ok=True)
    train = embedded(arguments.corpus, "train", arguments.pool, arguments.folder)
    test = embedded(arguments.corpus, "test", None, arguments.folder)
    collection = _unlabelled(rows_of(test, np.arange(FEWEST_DOCUMENTS)))
    report_lists(train, collection, test)
    if arguments.corpus == "litcovid":
        report_skewed_file(train, embedded("litcovid", "extra", None, arguments.folder), collection, test)


def report_lists(train: Examples, collection: Examples, test: Examples) -> None:
    """Each label's F1 from the descriptions alone, and with a list of its own positives."""
    print(f"{'Known positives':<48}", *(f"{size:>6}" for size in (0, *LIST_SIZES)))
    alone, rows = _figures(collection, test)["per_label"], []
    for column, label in enumerate(train.labels):
        rows.append([alone[label.name]["f1"]])
        for size in LIST_SIZES:
            known = _unlabelled(rows_of(train, np.flatnonzero(train.targets[:, column] == 1)[:size]))
            known.targets[:, column] = 1
            rows[-1].append(
                _figures(corpora.imported(known, collection), test)["per_label"][label.name]["f1"]
            )
        print(f"{label.name[:48]:<48}", *(f"{f1:6.3f}" for f1 in rows[-1]), flush=True)
    print(f"{'Mean':<48}", *(f"{f1:6.3f}" for f1 in np.mean(rows, axis=0)))


def report_skewed_file(train: Examples, extra: Examples, collection: Examples, test: Examples) -> None:
    both = corpora.imported(train, extra, collection)
    for name, examples in {
        "train": corpora.imported(train, collection),
        "train and extra, taken for a sample": replace(both, sources=None),
        "train and extra": both,
        "train and extra, with no unlabelled articles": corpora.imported(train, extra),
    }.items():
        figures = _figures(examples, test)
        print(f"{name:<48} {figures['micro']['f1']:.3f} / {figures['macro']['f1']:.3f}", flush=True)


def _unlabelled(examples: Examples) -> Examples:
    targets: Floats = np.full_like(examples.targets, np.nan)
    return replace(examples, targets=targets)


def _figures(examples: Examples, test: Examples) -> dict:
    model = QuickModel.fit(examples, Options(DEFAULT_EMBEDDER))
    return evaluate(model.labels, test.targets, model.choose(model.scores(test.documents)))


if __name__ == "__main__":
    main()
