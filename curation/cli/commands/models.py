"""Training and using models on files, with no database."""

import json
import shutil
import sys
from argparse import Namespace
from dataclasses import replace
from itertools import batched

import numpy as np

from classifiers import kinds, metrics
from classifiers.model import ModelError, Options
from classifiers.storage import check_destination
from classifiers.tasks.registry import TASKS, task_for_labels
from curation.cli.commands.files import records_in
from curation.cli.examples import (
    as_document,
    as_examples,
    label_names,
    labelled_records,
    sources_of,
    targets_of,
    with_valid_answers,
)
from curation.cli.failures import exit_on
from curation.cli.progress import progress_bar
from curation.cli.scheme import SchemeFile

PREDICT_BATCH = 2000


@exit_on(ModelError)
def train(arguments: Namespace) -> None:
    kinds.model_class(arguments.model)
    check_destination(arguments.out)
    scheme = SchemeFile(arguments.scheme) if arguments.scheme else None
    records = labelled_records(arguments.file, arguments.encoding)
    if scheme:
        records = scheme.with_names(records, arguments.file)
    names = label_names(records)
    task = task_for_labels(names)
    kinds.check_task(arguments.model, task)
    if arguments.recall is not None and not task.binary:
        pairs = (" and ".join(other.fixed_labels) for other in TASKS.values() if other.binary)
        sys.exit(f"--recall is for files whose labels are {', or '.join(pairs)}.")
    records = with_valid_answers(records, task, arguments.file)
    count = len(records)
    if arguments.unlabelled:
        records += records_in(arguments.unlabelled, labels=False, encoding=arguments.encoding)
    examples = replace(as_examples(records, names, task), sources=sources_of(records, names))
    if scheme:
        examples = replace(examples, labels=scheme.labels(names))
    out = arguments.out.resolve()
    checkpoints = out.with_name(f".{out.name}.checkpoints")  # So that the same command resumes after a crash.
    options = Options(
        encoder=arguments.encoder,
        seed=arguments.seed,
        preset=arguments.preset,
        checkpoints=checkpoints,
        start_from=arguments.start_from,
        augment=tuple(dict.fromkeys(arguments.augment)),
        augment_labels=tuple(arguments.augment_label),
        translators=tuple(arguments.translators),
        via=arguments.via,
        cut=arguments.cut or Options.cut,
        recall=Options.recall if arguments.recall is None else arguments.recall,
    )
    with progress_bar() as progress:
        model = kinds.train(arguments.model, examples, options, progress)
    model.save(out)
    shutil.rmtree(checkpoints, ignore_errors=True)
    print(f"Trained {model.kind} on {count:,} records and saved it in {arguments.out}.", file=sys.stderr)


@exit_on(ModelError)
def predict(arguments: Namespace) -> None:
    model = kinds.load_model(arguments.model)
    records = records_in(arguments.file, labels=False, encoding=arguments.encoding)
    for batch in batched(records, PREDICT_BATCH, strict=False):
        predictions = model.predict(kinds.prepare(model, [as_document(record) for record in batch]))
        for record, prediction in zip(batch, predictions, strict=True):
            evidence = {
                name: [span._asdict() for span in spans] for name, spans in prediction.evidence.items()
            }
            scores = {name: round(score, 6) for name, score in prediction.scores.items()}
            line = {"id": record.id, "labels": prediction.labels, "scores": scores, "evidence": evidence}
            print(json.dumps(line))


@exit_on(ModelError)
def evaluate(arguments: Namespace) -> None:
    model = kinds.load_model(arguments.model)
    records = labelled_records(arguments.file, arguments.encoding, to_measure=True)
    known = list(model.labels)
    if arguments.scheme:
        scheme = SchemeFile(arguments.scheme)
        records = scheme.with_names(records, arguments.file)
        known = list(map(scheme.name_for, known))  # It may have been trained on identifiers.
    records = with_valid_answers(records, model.task, arguments.file)
    with progress_bar() as progress:
        documents = kinds.prepare(model, [as_document(record) for record in records], progress)
        chosen = model.choose(model.scores(documents, progress))
    # A label that the model has never heard of counts against it.
    names = label_names(records, known)
    chosen = np.pad(chosen, ((0, 0), (0, len(names) - len(model.labels))))
    print(json.dumps(metrics.evaluate(names, targets_of(records, names), chosen), indent=2))
