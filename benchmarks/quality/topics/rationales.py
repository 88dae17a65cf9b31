"""How often the evidence for a true label lies in a sentence that annotators marked, by folds."""

import argparse
import csv
import json
from collections import defaultdict
from dataclasses import replace

import numpy as np

from benchmarks.quality.topics.faithfulness import score_drops
from benchmarks.support import corpora
from classifiers.data import Document, Examples, Label, Span
from classifiers.model import Model, Options
from classifiers.quick.model import QuickModel

_FOLDS = 5


def marked_articles() -> Examples:
    """Reads the hallmarks of cancer, with the sentences that were marked for each."""
    marks: dict[str, dict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
    path = corpora.path_of("hallmarks", "articles").with_name("evidence.csv")
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            marks[row["pmid"]][row["label"]].append(Span("abstract", int(row["start"]), int(row["end"])))
    names = sorted({name for marked in marks.values() for name in marked})
    documents = [
        Document(row["pmid"], abstract=row["abstract"], marked=dict(marks[row["pmid"]]))
        for row in corpora.table("hallmarks", "articles")
    ]
    targets = np.array([[name in document.marked for name in names] for document in documents], np.float32)
    return Examples([Label(name) for name in names], documents, targets)


def hits(model: Model, document: Document) -> list[bool]:
    """Says for each true label whether the model's sentence was marked. To offer none is a miss."""
    evidence = model.predict([replace(document, marked={})])[0].evidence
    return [
        label in evidence and any(evidence[label].sentence.overlaps(mark) for mark in marks)
        for label, marks in document.marked.items()
    ]


def measure(examples: Examples, marked_share: float, seed: int) -> dict[str, float]:
    """Learns from the labels of all other folds, and from the marks of this share of their articles."""
    random = np.random.default_rng(seed)
    folds = random.permutation(len(examples.documents)) % _FOLDS
    known = [
        item if random.random() < marked_share else replace(item, marked={}) for item in examples.documents
    ]
    found, drops = [], []
    for fold in range(_FOLDS):
        rows = np.flatnonzero(folds != fold)
        learnt = Examples(examples.labels, [known[row] for row in rows], examples.targets[rows])
        model = QuickModel.fit(
            learnt, Options()
        )  # Evidence comes from the words, so no embeddings are needed.
        left_out = [examples.documents[row] for row in np.flatnonzero(folds == fold)]
        found += [hit for document in left_out for hit in hits(model, document)]
        drops.append(score_drops(model, left_out))
    return {
        "marked_share": marked_share,
        "in_a_marked_sentence": float(np.mean(found)),
        **{f"drop_{name}": float(np.mean([drop[name] for drop in drops])) for name in ("evidence", "random")},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shares", type=float, nargs="+", default=[0, 0.1, 1], help="of articles with marks")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    examples = marked_articles()
    for share in arguments.shares:
        print(json.dumps(measure(examples, share, arguments.seed)), flush=True)


if __name__ == "__main__":
    main()
