"""A vocabulary's terms made fit to be labels, with their parents looked up and their branches."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace

from curation.exchange.formats.vocabularies.terms import Term, Vocabulary
from curation.labels.places import checked_identifier, distinct_synonyms
from curation.library.labels.adding import MAX_DESCRIPTION, MAX_LABEL_NAME, MAX_SYNONYMS
from curation.library.labels.hierarchy import reachable
from curation.library.labels.schemes import comparable, comparable_identifier
from curation.library.labels.snapshot import inverted
from curation.web.errors import Refused

CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f]")
BRANCHES_SUGGESTED = 5
BRANCHES_MEASURED = 100

type Node = int | str  # A term's index, or what a file calls a parent that it does not have.


class TermTree:
    """The terms, each once, known by their index in `terms`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.terms = _each_once(vocabulary.terms)
        self.by_identifier: dict[str, int] = {}
        self.by_other_identifier: dict[str, int] = {}
        self.by_name: dict[str, list[int]] = defaultdict(list)
        for at, term in enumerate(self.terms):
            if term.identifier:
                self.by_identifier[comparable_identifier(term.identifier)] = at
            for other in term.other_identifiers or ():
                self.by_other_identifier[comparable_identifier(other)] = at
            self.by_name[comparable(term.name)].append(at)
        self.parents: dict[Node, list[Node]] = {
            at: [self._parent(term, name) for name in term.parents]
            for at, term in enumerate(self.terms)
            if term.parents
        }
        self.children = inverted(self.parents)
        self.to_add = {
            at for at, term in enumerate(self.terms) if vocabulary.lists_retired or not term.obsolete
        }

    def identified(self, identifier: str) -> int | None:
        key = comparable_identifier(identifier)
        return self.by_identifier.get(key, self.by_other_identifier.get(key))

    def named(self, name: str) -> list[int]:
        """Return the terms of that name, obsolete ones only if there is no other."""
        found = self.by_name.get(comparable(name), [])
        return [at for at in found if not self.terms[at].obsolete] or found

    def branches(self, names: Sequence[str]) -> set[int]:
        """Return the terms to add from the branches, which names, identifiers or tree numbers give."""
        found: set[Node] = set()
        for name in names:
            found |= self._under_tree_numbers([name.upper()]) or self._branch(self._top_of(name))
        return self.to_add & found

    def largest_branches(self, within: set[int], room: int) -> list[str]:
        """Describe some large branches that have no more terms than there is room for."""
        tops = [at for at in sorted(within) if within.isdisjoint(self.parents.get(at, ()))]
        waiting = deque(at for at in tops if at in self.children)
        sizes: dict[int, int] = {}
        while waiting and len(sizes) < BRANCHES_MEASURED:
            if (at := waiting.popleft()) not in sizes:
                sizes[at] = len(self._branch(at) & self.to_add)
                if sizes[at] > room:
                    waiting += [
                        each for each in self.children[at] if each in self.children and each in within
                    ]
        fitting = sorted((at for at in sizes if sizes[at] <= room), key=sizes.__getitem__, reverse=True)
        return [f"“{self.terms[at].name}” ({sizes[at]:,})" for at in fitting[:BRANCHES_SUGGESTED]]

    def _parent(self, term: Term, name: str) -> Node:
        if (at := self.identified(name)) is not None:
            return at
        found = self.named(name) if self.vocabulary.is_table else []
        if len(found) > 1:
            raise Refused(f"At {term.position}, the parent {self._ambiguous(name, found)}", field="file")
        return found[0] if found else name

    def _top_of(self, name: str) -> int:
        if (at := self.identified(name)) is not None:
            return at
        key = comparable(name)
        found = self.named(name) or [
            at for at in sorted(self.to_add) if key in map(comparable, self.terms[at].synonyms or ())
        ]
        if len(found) > 1:
            raise Refused(f"The branch {self._ambiguous(name, found)}", field="branch")
        if not found:
            raise Refused(f"No term in the file has the name or identifier “{name}”.", field="branch")
        if found[0] not in self.to_add:
            raise Refused(f"“{name}” is obsolete in this release.", field="branch")
        return found[0]

    def _branch(self, top: int) -> set[Node]:
        # A descriptor's children in another of MeSH's trees are not in this branch, as PubMed has it.
        if numbers := self.terms[top].tree_numbers:
            return self._under_tree_numbers(numbers)
        return {top} | reachable(self.children, [top])

    def _under_tree_numbers(self, numbers: Iterable[str]) -> set[Node]:
        starts = tuple(number if len(number) == 1 else f"{number}." for number in numbers)  # C is a category.
        return {
            at
            for at, term in enumerate(self.terms)
            if term.tree_numbers and any(f"{number}.".startswith(starts) for number in term.tree_numbers)
        }

    def _ambiguous(self, name: str, found: list[int]) -> str:
        which = " and ".join(self.terms[at].identifier or self.terms[at].position for at in found[:3])
        return f"“{name}” may mean several terms: {which}. Give its identifier."


def fitted(term: Term) -> Term:
    """Return the term within the limits on a label. A name that has to change stays as a synonym."""
    given = " ".join(CONTROLS.sub("", term.name).split())
    name = shortened(given.replace(";", ","), MAX_LABEL_NAME) if comparable(given) else ""
    synonyms = term.synonyms
    if name != given and len(given) <= MAX_LABEL_NAME:
        synonyms = [given, *(synonyms or ())]
    if synonyms:
        cleaned = distinct_synonyms(name, (CONTROLS.sub("", synonym) for synonym in synonyms))
        synonyms = [synonym for synonym in cleaned if len(synonym) <= MAX_LABEL_NAME][:MAX_SYNONYMS]
    try:
        identifier = checked_identifier(term.identifier)
    except Refused as refusal:
        raise Refused(f"The id at {term.position} cannot be used. {refusal}", field="file") from None
    if not name and not identifier:
        raise Refused(f"The term at {term.position} has no name.", field="file")
    description = shortened(CONTROLS.sub("", term.description).strip(), MAX_DESCRIPTION)
    return replace(term, name=name, identifier=identifier, synonyms=synonyms, description=description)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def _each_once(terms: Iterable[Term]) -> list[Term]:
    """Join the entries for one term, as in a table with a row for each parent, unless they disagree."""
    joined: dict[tuple[str, str], Term] = {}
    for term in terms:
        key = (comparable_identifier(term.identifier), "" if term.identifier else comparable(term.name))
        first = joined.get(key)
        joined[key] = _joined(first, term) if first else term
    return list(joined.values())


def _joined(first: Term, second: Term) -> Term:
    term = replace(
        first, obsolete=first.obsolete or second.obsolete, required=first.required or second.required
    )
    for field in ("name", "description", "group"):
        one, other = getattr(first, field), getattr(second, field)
        if one and other and comparable(one) != comparable(other):
            raise Refused(
                f"“{first.identifier or first.name}” is at {first.position} and again at {second.position}, "
                f"with another {field}. Keep one, or give each an id of its own.",
                field="file",
            )
        setattr(term, field, one or other)
    for field in ("synonyms", "parents", "other_identifiers", "replaced_by"):
        if more := getattr(second, field):
            setattr(term, field, [*(getattr(first, field) or ()), *more])
    return term
