"""What each part of the LWAN adds, on the validation slice: every preset has one more than the last."""

import argparse
import json
from dataclasses import replace

from benchmarks.support import corpora
from classifiers.lwan.model import LwanModel
from classifiers.lwan.settings import preset
from classifiers.metrics import evaluate
from classifiers.model import Options, silent

PRESETS = ("plain-head", "label-attention", "dual-attention", "default")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=corpora.TOPIC_CORPORA)
    parser.add_argument("--presets", nargs="+", default=PRESETS)
    parser.add_argument("--limit", type=int, help="train on this many articles")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--encoder")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    examples, scored = corpora.split(arguments.corpus, test=False, limit=arguments.limit)
    for name in arguments.presets:
        settings = replace(preset(name), epochs=arguments.epochs)
        model = LwanModel.fit_with(settings, examples, Options(arguments.encoder, arguments.seed), silent)
        result = evaluate(model.labels, scored.targets, model.choose(model.scores(scored.documents)))
        figures = {f"{average}_f1": round(result[average]["f1"], 4) for average in ("micro", "macro")}
        print(json.dumps({"preset": name, **figures}), flush=True)


if __name__ == "__main__":
    main()
