"""The speed and F1 of the models in OpenVINO, beside the same models in torch and stock ONNX Runtime.

All start from raw text and take turns on the same documents, so that other work slows them alike.
"""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from unittest import mock

import numpy as np
import torch

from benchmarks.support import corpora
from benchmarks.support.timing import print_table
from classifiers.data import Document, Examples
from classifiers.kinds import load_model, prepare
from classifiers.metrics import evaluate
from classifiers.model import fold_numbers
from classifiers.neural import device
from classifiers.neural.embedding import Embedder
from classifiers.neural.tokens import heading
from classifiers.promotion.checker import DEFAULT_ENTAILMENT
from classifiers.promotion.reference.entailment import Entailment
from classifiers.tasks.registry import COMPLIANCE
from classifiers.unlabelled import rows_of

_PEER = Path(__file__).parents[1] / "peers" / "onnx_runtime.py"
_ROUNDS = 3

type Work = Callable[[Sequence[Document]], object]
type Timer = Callable[[Sequence[Document]], Sequence[float]]  # Returns seconds, and CPU seconds.


@contextmanager
def in_torch() -> Iterator[None]:
    with mock.patch.dict(os.environ, LITCURATE_OPENVINO="off"):
        yield


def timed(work: Work, documents: Sequence[Document]) -> Sequence[float]:
    start, cpu_start = time.perf_counter(), time.process_time()
    work(documents)
    return time.perf_counter() - start, time.process_time() - cpu_start


def timed_by(peer: subprocess.Popen[str], documents: Sequence[Document]) -> Sequence[float]:
    assert peer.stdin and peer.stdout
    texts = [f"{heading(document)} {document.abstract} {document.text}" for document in documents]
    print(json.dumps(texts), file=peer.stdin, flush=True)
    return list(json.loads(peer.stdout.readline()))


def compare(
    name: str, load: Callable[[], Work], documents: Sequence[Document], peer: Timer | None = None
) -> None:
    """Time the work in each runtime. A first round, which loads and warms up, is not counted."""
    warm_up, *rounds = (documents[start :: _ROUNDS + 1] for start in range(_ROUNDS + 1))
    with in_torch():
        timers: dict[str, Timer] = {"torch": partial(timed, load())}
        timers["torch"](warm_up[:8])
    timers |= {"OpenVINO": partial(timed, load())} | ({"ONNX Runtime, int8": peer} if peer else {})
    for timer in timers.values():
        timer(warm_up)
    seconds = np.sum([[timer(part) for timer in timers.values()] for part in rounds], axis=0)
    rates = sum(map(len, rounds)) / seconds
    print_table(
        [name, "Per second", "Per CPU second", "Times torch's, by CPU time"],
        [
            [runtime, *rate, rate[1] / rates[0, 1]]
            for runtime, rate in zip(timers, rates.tolist(), strict=True)
        ],
    )


def scoring(folder: Path) -> Work:
    model = load_model(folder)
    if model.embedder is None:
        return model.scores
    embedder = Embedder(model.embedder)
    return lambda documents: model.scores(embedder.fill(documents))


def entailment() -> Work:
    judge = Entailment(DEFAULT_ENTAILMENT).judge
    return lambda documents: judge(list(pairwise(each.text for each in [*documents, documents[0]])))


def compare_f1(folder: Path, scored: Examples) -> None:
    def figures() -> tuple[list[float], np.ndarray]:
        model = load_model(folder)
        chosen = model.choose(model.scores(prepare(model, scored.documents)))
        result = evaluate(model.labels, scored.targets, chosen)
        return [result[mean]["f1"] for mean in ("micro", "macro")], chosen

    with in_torch(), mock.patch.object(device, "fast_dtype", lambda: torch.float32):
        exact, exact_choices = figures()
    ours, choices = figures()
    differing = int((choices != exact_choices).any(axis=1).sum())
    print_table(
        [f"{folder.name}, on {len(choices):,}", "Micro F1", "Macro F1", "Answers that differ"],
        [
            ["torch, 32 bits", *(f"{f1:.4f}" for f1 in exact), None],
            ["OpenVINO", *(f"{f1:.4f}" for f1 in ours), differing],
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folders", nargs="*", type=Path, help="models of LitCovid or of the compliance corpus"
    )
    parser.add_argument(
        "--parts", nargs="+", choices=(parts := ("embedding", "entailment", "scoring", "f1")), default=parts
    )
    parser.add_argument(
        "--articles", type=int, default=700, help="to time; there are ten times as many sentences"
    )
    parser.add_argument("--peer", metavar="PYTHON", help="an interpreter that has onnxruntime")
    arguments = parser.parse_args()
    articles = corpora.split("litcovid", test=False)[1]
    copy = corpora.read(COMPLIANCE.name, "train")
    sentences = rows_of(copy, np.flatnonzero(fold_numbers(copy.documents) == 0))
    some_articles = articles.documents[: arguments.articles]
    some_sentences = [
        copy.documents[row]
        for row in np.random.default_rng(0).permutation(len(copy.documents))[: 10 * arguments.articles]
    ]

    if "embedding" in arguments.parts:
        with ExitStack() as stack:
            peer = None
            if arguments.peer:
                command = [arguments.peer, "-I", str(_PEER), str(torch.get_num_threads())]
                process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
                peer = partial(timed_by, stack.enter_context(process))
            compare("Embedding articles", lambda: Embedder().documents, some_articles, peer)
            compare("Embedding sentences", lambda: Embedder().documents, some_sentences, peer)
    if "entailment" in arguments.parts:
        compare("Entailment, in pairs", entailment, some_sentences[: arguments.articles])
    for folder in arguments.folders:
        by_sentence = load_model(folder).task is COMPLIANCE
        if "scoring" in arguments.parts:
            compare(folder.name, partial(scoring, folder), some_sentences if by_sentence else some_articles)
        if "f1" in arguments.parts:
            compare_f1(folder, sentences if by_sentence else articles)


if __name__ == "__main__":
    main()
