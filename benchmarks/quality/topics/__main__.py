"""Reproduces the tables of docs/measurements.md. It takes about two hours on two cores."""

import subprocess
import sys
import tempfile

STEPS = (
    "quality.topics.accuracy litcovid blend --test --out {folder}",
    "quality.topics.accuracy litcovid tfidf --test",
    "quality.topics.accuracy ohsumed blend --test",
    "quality.topics.accuracy ohsumed tfidf --test",
    "speed.lwan litcovid {folder}/lwan --every 2",
    "quality.topics.faithfulness litcovid {folder}/quick {folder}/lwan {folder} --every 10",
    "quality.topics.ablation litcovid --limit 1000 --epochs 3",
    "quality.topics.augmentation litcovid tfidf quick --methods synonyms",
    "quality.topics.augmentation litcovid tfidf --limit 1500 --methods back-translation --via German "
    "--translators google/flan-t5-small google/flan-t5-small",
)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for step in STEPS:
            print(f"# {step}", flush=True)
            name, *arguments = (word.format(folder=folder) for word in step.split())
            subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)


if __name__ == "__main__":
    main()
