"""Deletes the evidence phrases for each article's top label, or as many random words, and scores it again."""

import argparse
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.support import corpora
from classifiers.data import Document, Span
from classifiers.kinds import load_model, prepare
from classifiers.model import Model
from classifiers.text.spans import FIELDS


def score_drops(model: Model, documents: Sequence[Document]) -> dict[str, float]:
    random = np.random.default_rng(0)
    before, columns, counts, without_evidence, without_random = [], [], [], [], []
    for document, prediction in zip(documents, model.predict(prepare(model, documents)), strict=True):
        label = max(prediction.scores, key=prediction.scores.__getitem__)
        phrases = prediction.evidence[label].phrases if label in prediction.evidence else []
        count = sum(len(getattr(document, field)[start:end].split()) for field, start, end in phrases)
        words = [
            Span(field, *match.span())
            for field in FIELDS
            for match in re.finditer(r"\S+", getattr(document, field))
        ]
        before.append(prediction.scores[label])
        columns.append(model.labels.index(label))
        counts.append(count)
        without_evidence.append(_without(document, phrases))
        without_random.append(
            _without(document, [words[place] for place in random.permutation(len(words))[:count]])
        )

    def drop(shortened: list[Document]) -> float:
        after = model.scores(prepare(model, shortened))[np.arange(len(columns)), columns]
        return float(np.mean(np.array(before) - after))

    return {
        "words": float(np.mean(counts)),
        "evidence": drop(without_evidence),
        "random": drop(without_random),
    }


def _without(document: Document, spans: list[Span]) -> Document:
    texts = {field: getattr(document, field) for field in FIELDS}
    for field, start, end in spans:
        texts[field] = texts[field][:start] + " " * (end - start) + texts[field][end:]
    return replace(document, embedding=None, **texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=corpora.TOPIC_CORPORA)
    parser.add_argument("folders", type=Path, nargs="+", help="models that `accuracy --out` kept")
    parser.add_argument("--every", type=int, default=5, help="take every nth article of the validation slice")
    arguments = parser.parse_args()
    documents = corpora.split(arguments.corpus, test=False)[1].documents[:: arguments.every]
    for folder in arguments.folders:
        model = load_model(folder)
        print(json.dumps({"kind": model.kind, **score_drops(model, documents)}), flush=True)


if __name__ == "__main__":
    main()
