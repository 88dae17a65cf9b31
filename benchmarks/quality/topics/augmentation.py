"""What each augmentation does to the F1 of the rare labels, on the validation slice."""

import argparse
import json
from dataclasses import replace

import numpy as np

from benchmarks.support import corpora
from classifiers.kinds import KINDS, model_class
from classifiers.metrics import evaluate
from classifiers.model import Options, silent
from classifiers.neural.embedding import Embedder
from classifiers.neural.encoders import DEFAULT_EMBEDDER
from classifiers.text.augmentation.copies import METHODS, augment, rare_labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=corpora.TOPIC_CORPORA)
    parser.add_argument("kinds", nargs="+", choices=KINDS)
    parser.add_argument("--limit", type=int, help="train on this many articles")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--translators", nargs=2, default=())
    parser.add_argument("--via", default="Spanish")
    arguments = parser.parse_args()

    examples, scored = corpora.split(arguments.corpus, test=False, limit=arguments.limit)
    documents = scored.documents
    if {"quick", "blend"} & set(arguments.kinds):
        embedder = Embedder(DEFAULT_EMBEDDER)
        examples, documents = embedder.fill_examples(examples), embedder.fill(documents)
    rare = rare_labels(examples)
    rarest = examples.labels[examples.targets.sum(axis=0).argmin()].name
    translating = Options(translators=tuple(arguments.translators), via=arguments.via)
    for method in [None, *arguments.methods]:
        # Translating is slow on a CPU, so it is tried on one label.
        labels = (rarest,) if method == "back-translation" else ()
        options = replace(translating, augment=(method,) if method else (), augment_labels=labels)
        augmented = augment(examples, options, silent)
        for kind in arguments.kinds:
            model = model_class(kind).fit(augmented, Options(DEFAULT_EMBEDDER))
            result = evaluate(model.labels, scored.targets, model.choose(model.scores(documents)))
            figures = {
                "micro_f1": result["micro"]["f1"],
                "rare_f1": np.mean([result["per_label"][name]["f1"] for name in rare]),
                "rarest_f1": result["per_label"][rarest]["f1"],
            }
            run = {
                "kind": kind,
                "method": method,
                "copies": len(augmented.documents) - len(examples.documents),
            }
            print(json.dumps(run | {name: round(value, 4) for name, value in figures.items()}), flush=True)


if __name__ == "__main__":
    main()
