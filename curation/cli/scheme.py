"""A vocabulary file, by which the files of `train` and `evaluate` may name labels in any of their ways."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from classifiers.data import Label
from curation.exchange.formats.record import Record, UnreadableFile
from curation.exchange.formats.vocabularies.reading import read_vocabulary
from curation.exchange.formats.vocabularies.terms import Term
from curation.library.labels.schemes import comparable, comparable_identifier


class SchemeFile:
    """Finds terms by name, identifier or synonym, in that order. A term may have several rows."""

    def __init__(self, path: Path) -> None:
        try:
            terms = read_vocabulary(path).terms
        except (UnreadableFile, OSError) as error:
            sys.exit(f"{path}: {error}")
        self.path = path
        self.rows: dict[str, list[Term]] = defaultdict(list)  # By the term's name.
        self.by_name: dict[str, set[str]] = defaultdict(set)
        self.by_identifier: dict[str, set[str]] = defaultdict(set)
        self.by_synonym: dict[str, set[str]] = defaultdict(set)
        for term in terms:
            name = term.name or term.identifier
            self.rows[name].append(term)
            self.by_name[comparable(name)].add(name)
            for identifier in filter(None, [term.identifier, *(term.other_identifiers or ())]):
                self.by_identifier[comparable_identifier(identifier)].add(name)
            for synonym in term.synonyms or ():
                self.by_synonym[comparable(synonym)].add(name)
        self.required = {term.group for term in terms if term.group and term.required}

    def _meanings(self, text: str) -> list[str]:
        found = self.by_name.get(comparable(text)) or self.by_identifier.get(comparable_identifier(text))
        return [text] if text in self.rows else sorted(found or self.by_synonym.get(comparable(text), set()))

    def name_for(self, text: str) -> str:
        """Return the name of the one term that the text means, or else the text."""
        meanings = self._meanings(text)
        return meanings[0] if len(meanings) == 1 else text

    def with_names(self, records: Iterable[Record], source: Path) -> list[Record]:
        """Give the records' labels their terms' names, and leave out the records that break a group."""
        named = [
            replace(
                record,
                labels=list(
                    dict.fromkeys(self._checked(text, record, source) for text in record.labels or ())
                ),
                unjudged_labels=list(map(self.name_for, record.unjudged_labels)),
                evidence={self.name_for(label): each for label, each in record.evidence.items()},
            )
            for record in records
        ]
        kept = [record for record in named if self._keeps_to_groups(record.labels or ())]
        if left_out := len(named) - len(kept):
            print(f"{source}: left out {left_out:,} records with several labels of a group.", file=sys.stderr)
        if not kept:
            sys.exit(f"{source}: No record is left.")
        return kept

    def _checked(self, text: str, record: Record, source: Path) -> str:
        meanings = self._meanings(text)
        where = f"{source}, {record.position}: “{text}”"
        if not meanings:
            sys.exit(f"{where} is no name, identifier or synonym in {self.path}.")
        if len(meanings) > 1:
            sys.exit(f"{where} may mean “{meanings[0]}” or “{meanings[1]}”. Give a name or an identifier.")
        identifiers = {
            row.identifier for row in self.rows[meanings[0]] if row.identifier and not row.obsolete
        }
        if len(identifiers) > 1:
            sys.exit(f"{where} has a name that {' and '.join(sorted(identifiers))} share. Rename one.")
        return meanings[0]

    def _group_of(self, name: str) -> str:
        return next((row.group for row in self.rows[name] if row.group), "")

    def _keeps_to_groups(self, labels: Iterable[str]) -> bool:
        groups = list(filter(None, map(self._group_of, labels)))
        return len(groups) == len(set(groups))

    def labels(self, names: Sequence[str]) -> list[Label]:
        """Describe these terms for a model. Parents that are not among them are left out."""
        known = set(names)
        labels = []
        for name in names:
            rows = self.rows[name]
            parents = (self.name_for(parent) for row in rows for parent in row.parents or ())
            group = self._group_of(name)
            labels.append(
                Label(
                    name,
                    next((row.description for row in rows if row.description), ""),
                    synonyms=tuple(synonym for row in rows for synonym in row.synonyms or ()),
                    parents=tuple(dict.fromkeys(parent for parent in parents if parent in known)),
                    group=group,
                    required=group in self.required,
                )
            )
        return labels
