"""Turning the records of labelled files into examples for a model."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from classifiers.data import PICKED, Document, Examples, Floats, Label, Sources, Span
from classifiers.tasks.base import Task
from curation.cli.commands.files import records_in
from curation.exchange.formats.evidence import CONFIRMED
from curation.exchange.formats.record import Record
from curation.library.labels.schemes import built_in_descriptions, comparable
from curation.review.evidence.anchoring import locate

# As sources. The models find out for themselves whether each part of a file is a sample.
JUDGED_WHOLLY = 1
JUDGED_IN_PART = 2


def as_document(record: Record) -> Document:
    return Document(
        key=record.pmid or record.title + record.abstract + record.text,
        title=record.title,
        abstract=record.abstract,
        text=record.text,
        keywords=tuple(record.keywords),
        publication_types=tuple(record.publication_types),
        group=record.group,
    )


def marked_in(record: Record, names: Mapping[str, str]) -> dict[str, list[Span]]:
    """Return the sentences that people confirmed, by label. `names` has the labels by comparable name."""
    texts = {"title": record.title, "abstract": record.abstract}
    marked: dict[str, list[Span]] = {}
    for label, sentences in record.evidence.items():
        for each in sentences:
            span = locate(each["text"], texts, Span(each["field"], each["start"], each["end"]))
            if span and each["status"] in CONFIRMED and comparable(label) in names:
                marked.setdefault(names[comparable(label)], []).append(span)
    return marked


def label_names(records: Sequence[Record], known: Sequence[str] = ()) -> list[str]:
    """Return the known names, and then the records' others, each as first spelled."""
    names: dict[str, str] = {}
    for name in (name for record in records for name in record.labels or ()):
        names.setdefault(comparable(name), name)
    return [*known, *(names[key] for key in sorted(names.keys() - {comparable(name) for name in known}))]


def targets_of(records: Sequence[Record], names: Sequence[str]) -> Floats:
    keys = [comparable(name) for name in names]
    targets = np.full((len(records), len(names)), np.nan, np.float32)
    for row, record in zip(targets, records, strict=True):
        if record.labels is not None:
            given = {comparable(name) for name in record.labels}
            unjudged = {comparable(name) for name in record.unjudged_labels} - given
            row[:] = [np.nan if key in unjudged else key in given for key in keys]
    return targets


def sources_of(records: Sequence[Record], names: Sequence[str]) -> Sources:
    def source(record: Record) -> int:
        if record.decided_by.lower() == "bulk":
            return PICKED
        return JUDGED_IN_PART if record.unjudged_labels else JUDGED_WHOLLY

    return np.repeat(np.array([[source(record)] for record in records], np.int32), len(names), axis=1)


def labelled_records(path: Path, encoding: str = "", *, to_measure: bool = False) -> list[Record]:
    """Read the records with labels. Automatic ones are never used, and bulk ones never measured against."""
    unfit = ("automatic", "bulk") if to_measure else ("automatic",)
    read = list(records_in(path, encoding=encoding))
    records = [record for record in read if record.decided_by.lower() not in unfit]
    if left_out := len(read) - len(records):
        print(f"{path}: left out {left_out:,} records with {' or '.join(unfit)} labels.", file=sys.stderr)
    labelled = [record for record in records if record.labels is not None]
    if not any(record.labels for record in labelled):
        sys.exit(
            f"{path}: No record has a label. Labels go in a column named label, separated by semicolons."
        )
    if len(labelled) < len(records):
        print(f"{path}: left out {len(records) - len(labelled):,} records with no label.", file=sys.stderr)
    return labelled


def with_valid_answers(records: list[Record], task: Task, path: Path) -> list[Record]:
    kept = [each for each in records if task.is_valid_answer([*{*map(comparable, each.labels or ())}])]
    if left_out := len(records) - len(kept):
        print(f"{path}: left out {left_out:,} records with both labels or neither.", file=sys.stderr)
    return kept


def as_examples(records: Sequence[Record], names: Sequence[str], task: Task) -> Examples:
    descriptions = built_in_descriptions(names)
    labels = [Label(name, descriptions.get(comparable(name), "")) for name in names]
    known = {comparable(name): name for name in names}
    documents = [replace(as_document(record), marked=marked_in(record, known)) for record in records]
    return Examples(labels, documents, targets_of(records, names), task=task)
