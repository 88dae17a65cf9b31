"""Reproduces the tables of docs/models.md. It takes about 80 minutes on two cores."""

import subprocess
import sys
import tempfile

STEPS = (
    "accuracy litcovid blend --test --out {folder}",
    "accuracy litcovid tfidf --test",
    "accuracy ohsumed blend --test",
    "accuracy ohsumed tfidf --test",
    "speed litcovid {folder}/lwan --every 4",
    "faithfulness litcovid {folder}/quick {folder}/lwan {folder} --every 10",
    "accuracy litcovid lwan --limit 1000 --preset plain-head label-attention dual-attention default",
    "augmentation litcovid tfidf quick --translators google/flan-t5-small google/flan-t5-small --via German",
)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for step in STEPS:
            print(f"# {step}", flush=True)
            name, *arguments = (word.format(folder=folder) for word in step.split())
            subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)


if __name__ == "__main__":
    main()
