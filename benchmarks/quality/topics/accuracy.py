"""Trains a topic model on a corpus and prints its F1 and calibration error. A blend reports its parts too."""

import argparse
import json
import resource
import time
from pathlib import Path

from benchmarks.support import corpora
from classifiers.blend import BlendModel
from classifiers.kinds import KINDS, prepare, train
from classifiers.metrics import calibration_error, evaluate
from classifiers.model import Options


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=corpora.TOPIC_CORPORA)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--test", action="store_true", help="score the test file, not the validation slice")
    parser.add_argument("--limit", type=int, help="train on this many articles")
    parser.add_argument("--extra", action="store_true", help="add LitCovid's extra file, as a second import")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--encoder")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="keep the model in this folder")
    arguments = parser.parse_args()

    examples, scored = corpora.split(arguments.corpus, test=arguments.test, limit=arguments.limit)
    if arguments.extra:
        examples = corpora.imported(examples, corpora.read(arguments.corpus, "extra"))
    start = time.perf_counter()
    model = train(arguments.kind, examples, Options(arguments.encoder, arguments.seed, arguments.preset))
    run = {
        "examples": len(examples.documents),
        "training_seconds": round(time.perf_counter() - start),
        "peak_megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }
    print(json.dumps(run), flush=True)
    if arguments.out:
        model.save(arguments.out)
    documents = prepare(model, scored.documents)
    for part in (model.quick, model.deep, model) if isinstance(model, BlendModel) else (model,):
        scores = part.scores(documents)
        result = evaluate(part.labels, scored.targets, part.choose(scores))
        figures = {
            "kind": part.kind,
            "encoder": part.encoder,
            **{
                f"{average}_f1": round(result[average]["f1"], 4) for average in ("micro", "macro", "instance")
            },
            "calibration_error": round(calibration_error(scored.targets, scores), 4),
        }
        print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
