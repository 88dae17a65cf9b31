"""Replays reviews of a corpus with the default strategy and in random order, and compares their curves."""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.support import corpora
from classifiers.active.plotting import Run, plot_curves
from classifiers.active.simulation import ReplaySettings, simulate
from classifiers.data import Examples
from classifiers.model import Options
from classifiers.neural.encoders import DEFAULT_EMBEDDER
from classifiers.unlabelled import rows_of

STRATEGIES = ("balanced", "random")
SCORED_AT = (0, 50, 100, 200, 300, 500, 750, 1000)
RARE = 0.05  # A label is rare in under this share of the pool. Failing any such, the rarest is.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps embeddings and finished runs, so a rerun goes on")
    parser.add_argument("corpus", nargs="*", help="litcovid, ohsumed or compliance; none just to report")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--pool", type=int, help="only the first so many of the training file")
    parser.add_argument("--scored", type=int, help="only the first so many of the test file")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()

    arguments.folder.mkdir(parents=True, exist_ok=True)
    for corpus in arguments.corpus:
        pool = embedded(corpus, "train", arguments.pool, arguments.folder)
        test = embedded(corpus, "test", arguments.scored, arguments.folder)
        name = f"{corpus}, {len(pool.documents)} and {len(test.documents)}"
        for seed in arguments.seeds:
            for strategy in STRATEGIES:
                if not (path := arguments.folder / f"{name}_{strategy}_{seed}.json").exists():
                    path.write_text(json.dumps(replay(pool, test, strategy, seed)))
    runs: dict[str, dict[str, list[Run]]] = {}
    for path in sorted(arguments.folder.glob("*.json")):
        name, strategy, _ = path.stem.split("_")
        runs.setdefault(name, {}).setdefault(strategy, []).append(json.loads(path.read_text()))
    report(runs)
    if arguments.plot:
        plot_curves({name.partition(",")[0]: found for name, found in runs.items()}, arguments.plot)


def embedded(corpus: str, part: str, limit: int | None, folder: Path) -> Examples:
    examples = corpora.read(corpus, part)
    examples = rows_of(examples, np.arange(len(examples.documents))[:limit])
    path = folder / f"{corpus}-{part}-{len(examples.documents)}.npy"
    if not path.exists():
        from classifiers.neural.embedding import Embedder

        embedder = Embedder(DEFAULT_EMBEDDER)
        np.save(path, np.vstack([embedder.labels(examples.labels), embedder.documents(examples.documents)]))
    vectors = iter(np.load(path))
    labels = [replace(label, embedding=next(vectors)) for label in examples.labels]
    documents = [replace(document, embedding=next(vectors)) for document in examples.documents]
    return Examples(labels, documents, examples.targets)


def replay(pool: Examples, test: Examples, strategy: str, seed: int) -> list[dict[str, Any]]:
    shares = pool.targets.mean(axis=0)
    rare = [pool.labels[column].name for column in np.flatnonzero(shares <= max(RARE, float(shares.min())))]
    plan, options = ReplaySettings(SCORED_AT[-1], strategy), Options(DEFAULT_EMBEDDER, seed)
    points = list(simulate(pool, test, plan, options, scored_at=SCORED_AT))
    for point in points:
        figures = [point["per_label"][name] for name in rare]
        point |= {
            f"rare_{key}": np.mean([each[key] for each in figures]) for key in ("f1", "recall", "found")
        }
    return points


def report(runs: dict[str, dict[str, list[Run]]]) -> None:
    for name, by_strategy in runs.items():
        print(f"\n{name:<36}", *(f"{decisions:>7}" for decisions in SCORED_AT))
        for figure in ("micro_f1", "macro_f1", "rare_f1", "rare_recall", "rare_found"):
            for strategy, repeats in by_strategy.items():
                means = np.mean([[point[figure] for point in run] for run in repeats], axis=0)
                title = f"{figure}, {strategy}, {len(repeats)} seeds"
                print(f"{title:<36}", *(f"{mean:7.3f}" for mean in means))


if __name__ == "__main__":
    main()
