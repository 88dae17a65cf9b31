"""Replaying a review on labelled files, with no database."""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from classifiers.active import simulation
from classifiers.data import Examples
from classifiers.model import ModelError, Options
from classifiers.neural.encoders import DEFAULT_EMBEDDER
from classifiers.screening.replay import replay
from classifiers.tasks.base import Task
from classifiers.tasks.registry import TASKS, TOPICS, task_for_labels
from curation.cli.examples import as_examples, label_names, labelled_records, with_valid_answers
from curation.cli.failures import exit_on
from curation.cli.progress import progress_bar
from curation.exchange.formats.record import Record
from curation.library.labels.schemes import SCHEMES, comparable
lazy from classifiers.active.plotting import plot_curves
lazy from classifiers.neural.embedding import Embedder

PLOT_SUFFIXES = (".svg", ".png", ".pdf")


def simulate(arguments: Namespace) -> None:
    task = TASKS.get(arguments.scheme)
    if task and task.seeks_positives:
        _refuse(arguments, ("test", "strategy", "label", "plot"), "does not go with --scheme screening")
        _screen(arguments, task)
    else:
        _refuse(arguments, ("known", "description"), "needs --scheme screening")
        _draw_learning_curve(arguments)


def _refuse(arguments: Namespace, options: Sequence[str], cause: str) -> None:
    for option in options:
        if getattr(arguments, option) is not None:
            sys.exit(f"--{option} {cause}.")


@exit_on(ModelError)
def _screen(arguments: Namespace, task: Task) -> None:
    records = labelled_records(arguments.pool, arguments.encoding)
    names = _names(records, arguments.scheme)
    records = with_valid_answers(records, task, arguments.pool)
    pool = as_examples(records, names, task)
    steps = replay(
        pool.documents,
        pool.targets[:, pool.positive] == 1,
        known=arguments.known or 0,
        seed=arguments.seed,
        description=arguments.description or "",
    )
    for decisions, (row, found, may_stop) in enumerate(islice(steps, arguments.decisions), 1):
        line = {"decisions": decisions, "id": records[row].id, "found": found, "may_stop": may_stop}
        print(json.dumps(line), flush=True)


def _draw_learning_curve(arguments: Namespace) -> None:
    if arguments.test is None or arguments.decisions is None:
        sys.exit("Give both --test and --decisions, or else --scheme screening.")
    _check_plot(arguments.plot)
    pool, test = _read(arguments)
    column = _column(arguments.label, [label.name for label in pool.labels])
    strategy = arguments.strategy or pool.task.default_strategy
    plan = simulation.ReplaySettings(arguments.decisions, strategy, column)
    points = []
    with exit_on(ModelError), progress_bar() as progress:
        plan.check(pool)
        options = Options(DEFAULT_EMBEDDER, arguments.seed)
        for point in simulation.simulate(pool, test, plan, options, Embedder(DEFAULT_EMBEDDER), progress):
            print(json.dumps(point), flush=True)
            points.append(point)
    if arguments.plot:
        try:
            plot_curves({arguments.pool.name: {plan.strategy: [points]}}, arguments.plot)
        except OSError as error:
            sys.exit(f"{arguments.plot}: {error.strerror}")


def _check_plot(path: Path | None) -> None:
    """Refuse a plot that could not be saved, before the minutes of work that it would waste."""
    if path and path.suffix.lower() not in PLOT_SUFFIXES:
        sys.exit(f"{path}: A plot's name must end in one of: {', '.join(PLOT_SUFFIXES)}.")
    if path and not path.parent.is_dir():
        sys.exit(f"{path}: There is no folder {path.parent}.")


def _read(arguments: Namespace) -> tuple[Examples, Examples]:
    pool = labelled_records(arguments.pool, arguments.encoding)
    test = labelled_records(arguments.test, arguments.encoding, to_measure=True)
    names = _names(pool + test, arguments.scheme)
    task = task_for_labels(names)
    if task.seeks_positives:  # `--scheme screening` replays its live order. This curve is of plain topics.
        task = TOPICS
    reviewed = as_examples(with_valid_answers(pool, task, arguments.pool), names, task)
    scored = as_examples(with_valid_answers(test, task, arguments.test), names, task)
    if shared := len({item.key for item in reviewed.documents} & {item.key for item in scored.documents}):
        print(f"{shared:,} test records are in the pool too, which flatters the figures.", file=sys.stderr)
    return reviewed, scored


def _names(records: Sequence[Record], scheme: str | None) -> list[str]:
    known = SCHEMES[scheme].labels if scheme else {}
    names = label_names(records, list(known))
    if known and (others := names[len(known) :]):
        sys.exit(f"The scheme {scheme} has no label called {others[0]!r}, which the files use.")
    return names


def _column(label: str | None, names: list[str]) -> int | None:
    if label is None:
        return None
    keys = [comparable(name) for name in names]
    if comparable(label) not in keys:
        sys.exit(f"There is no label called {label!r}. Choose one of: {'; '.join(names)}.")
    return keys.index(comparable(label))
