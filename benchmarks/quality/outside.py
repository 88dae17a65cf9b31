"""Whether a good outside source gains, and a useless one gets no weight.

The sources are simulated from the corpora's own labels, so this says nothing of any real model's accuracy.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.support import corpora
from benchmarks.support.timing import print_table
from classifiers.active.stopping import Reading, may_stop
from classifiers.cuts import fit_cut
from classifiers.data import Examples, Floats
from classifiers.evaluation.calibration import sigmoid
from classifiers.metrics import evaluate
from classifiers.model import Options
from classifiers.outside import screening
from classifiers.outside.stacking import Stack
from classifiers.quick.model import QuickModel
from classifiers.screening.ranker import Ranker
from classifiers.tasks.binary import both_columns
from classifiers.unlabelled import rows_of

DECIDED = 300
REVIEWS = ("estrogens", "nsaids", "urinary-incontinence")
WEIGHED_EVERY = 10  # Records. A collection does so after each.

type Source = Callable[[Floats, np.random.Generator], Floats]


def good(truth: Floats, random: np.random.Generator) -> Floats:
    """Right about nine times in ten."""
    return sigmoid(5 * truth - 2.5 + random.normal(0, 2, truth.shape))


SOURCES: dict[str, Source] = {
    "None": lambda truth, random: np.full_like(truth, np.nan),
    "Good": good,
    "Good, for half of the cells": lambda truth, random: np.where(
        random.random(truth.shape) < 0.5, good(truth, random), np.nan
    ),
    "Good, but blind to a fifth of the positives": lambda truth, random: np.where(
        (truth == 1) & (random.random(truth.shape) < 0.2), 0, good(truth, random)
    ),
    "Random": lambda truth, random: random.random(truth.shape, np.float32),
    "Inverted": lambda truth, random: 1 - good(truth, random),
    "Always yes": lambda truth, random: np.ones_like(truth),
}
IN_SCREENING = ("None", "Good", "Good, but blind to a fifth of the positives", "Random", "Inverted")


def suggest(train: Examples, scored: Examples, seeds: int) -> list[list[object]]:
    """Stack each source on a quick model of words alone."""
    quick = QuickModel.fit(train, Options())
    own = quick.scores(scored.documents)
    rows: list[list[object]] = []
    for name, source in SOURCES.items():
        results = []
        for seed in range(seeds):
            random = np.random.default_rng(seed)
            tested = {0: source(quick.held_out.targets, random)}
            stack = Stack.fit(quick.held_out, tested, quick.task, quick.labels)
            outside = {0: source(scored.targets, random)}
            mixed = stack.mix(own, outside)
            chosen = quick.choose(mixed)
            if stack.stages and quick.task.binary:
                held_out = replace(quick.held_out, scores=stack.mix(quick.held_out.scores, tested))
                cut = replace(quick, thresholds=fit_cut(held_out, quick.positive, quick.details))
                chosen = np.where(stack.covers(outside)[:, None], cut.choose(mixed), chosen)
            figures = quick.task.headline(evaluate(quick.labels, scored.targets, chosen))
            results.append([bool(stack.stages), figures["f1"], figures["recall"]])
        rows.append([name, *np.mean(results, axis=0).tolist()])
    return rows


def screen(ranker: Ranker, relevant: np.ndarray, source: Source, seed: int) -> list[float]:
    """Read a pool from one included and one excluded record, until 95% are found and it may stop."""
    random, its_own = np.random.default_rng(seed).spawn(2)  # So that every source has the same start.
    outside = both_columns(source(relevant.astype(np.float32), its_own), 0)
    answers = {int(random.choice(np.flatnonzero(relevant == yes))): yes for yes in (True, False)}
    unread = random.permutation(np.delete(np.arange(len(relevant)), list(answers)))
    served: list[bool] = []
    enough = stop = None
    had_weight = False
    while enough is None or stop is None:
        if len(served) % WEIGHED_EVERY == 0:
            weighed = screening.weigh(ranker, answers, {0: outside[list(answers)]})
            had_weight |= bool(weighed.stack.stages)
        if weighed.stack.stages and screening.is_still_finding(served):
            scores, sources = ranker.scores(answers), {0: outside[unread]}
            (row,) = screening.likeliest(scores, weighed, sources, unread, turn=len(answers), limit=1)
        else:
            (row,) = ranker.likeliest(answers, unread, 1)
        unread = unread[unread != row]
        answers[row] = bool(relevant[row])
        served.append(answers[row])
        read, recall = len(answers) / len(relevant), sum(answers.values()) / relevant.sum()
        if enough is None and recall >= 0.95:
            enough = read
        if stop is None and may_stop(Reading.in_order(served, unread=len(unread), known=1)):
            stop = read, recall >= 0.95
    return [had_weight, enough, *stop]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--screening-seeds", type=int, default=2)
    arguments = parser.parse_args()
    sentences = corpora.read("compliance", "train")
    order = np.random.default_rng(0).permutation(len(sentences.documents))
    tasks = {
        "LitCovid": corpora.split("litcovid", test=False, limit=DECIDED),
        "Compliance": (rows_of(sentences, order[:DECIDED]), rows_of(sentences, order[DECIDED:][:1500])),
    }
    for name, (train, scored) in tasks.items():
        print_table([name, "Runs with weight", "F1", "Recall"], suggest(train, scored, arguments.seeds))
    pools = [corpora.read("screening", review) for review in REVIEWS]
    reviews = [(Ranker(pool.documents), pool.targets[:, pool.positive] == 1) for pool in pools]
    seeds = range(arguments.screening_seeds)
    rows = []
    for name in IN_SCREENING:
        runs = [screen(*review, SOURCES[name], seed) for review in reviews for seed in seeds]
        rows.append([name, *np.mean(runs, axis=0).tolist()])
    print_table(
        ["Screening", "Ever had weight", "Read to find 95%", "Read at “may stop”", "Stops with 95%"], rows
    )


if __name__ == "__main__":
    main()
