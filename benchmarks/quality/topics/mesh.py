"""Scores the quick model on 500 MeSH headings, with no examples, a few hundred and all of them."""

import argparse
import time
from pathlib import Path

import numpy as np

from benchmarks.quality.topics.learning_curves import embedded
from classifiers.metrics import evaluate
from classifiers.model import Options
from classifiers.neural.encoders import DEFAULT_EMBEDDER
from classifiers.quick.model import QuickModel
from classifiers.unlabelled import FEWEST_DOCUMENTS, rows_of

VALIDATION = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the embeddings")
    parser.add_argument("--examples", type=int, nargs="+", default=[0, 300, 10_000], help="at most so many")
    parser.add_argument(
        "--test", action="store_true", help="score the test file, not the training file's end"
    )
    arguments = parser.parse_args()

    arguments.folder.mkdir(parents=True, exist_ok=True)
    train = embedded("mesh", "train", None, arguments.folder)
    rows = np.arange(len(train.documents))
    if arguments.test:
        scored = embedded("mesh", "test", None, arguments.folder)
    else:
        scored = rows_of(train, rows[-VALIDATION:])
        rows = rows[:-VALIDATION]
    print(f"{'Examples':>8} {'Micro F1':>8} {'Macro F1':>8} {'CPU s':>6}")
    for count in arguments.examples:
        # As in a collection, unlabelled articles fill up a few examples.
        examples = rows_of(train, rows[: max(count, FEWEST_DOCUMENTS)])
        examples.targets[count:] = np.nan
        start = time.process_time()
        model = QuickModel.fit(examples, Options(DEFAULT_EMBEDDER))
        seconds = time.process_time() - start
        figures = evaluate(model.labels, scored.targets, model.choose(model.scores(scored.documents)))
        micro, macro = (figures[mean]["f1"] for mean in ("micro", "macro"))
        print(f"{min(count, len(rows)):8,} {micro:8.3f} {macro:8.3f} {seconds:6.1f}", flush=True)


if __name__ == "__main__":
    main()
