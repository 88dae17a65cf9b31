"""Working out what importing a vocabulary would do to a collection's labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from curation.exchange.formats.vocabularies.terms import Term
from curation.labels.places import checked_group, distinct_synonyms, refuse_cycle
from curation.labels.vocabularies.matching import match
from curation.labels.vocabularies.plans import Kept, Plan
from curation.labels.vocabularies.term_tree import Node, TermTree, fitted
from curation.library.labels.adding import (
    HUES_IN_TURN,
    LABEL_KEYS,
    MAX_LABELS,
    MAX_SYNONYMS,
    check_label_count,
    free_keys,
)
from curation.library.labels.hierarchy import nearest, reachable
from curation.library.labels.schemes import comparable, comparable_identifier
from curation.library.models import COLOURS, Collection, Hue, Label
from curation.library.services import LabelIndex
from curation.web.errors import Refused


@dataclass(frozen=True)
class Choices:
    """What a manager can say about an import."""

    branch: Sequence[str] = ()  # Only the terms at and under these are added.
    only_existing: bool = False  # No term is added.
    retire_missing: bool = False
    overwrite: bool = False  # The file wins over people's edits.

    @classmethod
    def typed(cls, branch: str = "", **options: bool) -> Choices:
        """Make the choices from a form or a call, which put semicolons between branches."""
        return cls([name.strip() for name in branch.split(";") if name.strip()], **options)


def plan_import(collection: Collection, tree: TermTree, choices: Choices) -> Plan:
    return _Planner(Plan(collection), tree, choices).complete()


class _Planner:
    def __init__(self, plan: Plan, tree: TermTree, choices: Choices) -> None:
        self.plan = plan
        self.tree = tree
        self.choices = choices
        self.findings = plan.findings
        self.wanted = tree.branches(choices.branch) if choices.branch else tree.to_add
        self.matches = match(plan.snapshot, tree, self.wanted)
        self.labels = dict(self.matches.labels)  # By term, with those to be added.
        self.groups = {label.group for label in plan.snapshot.grouped}
        self.findings.matched = {*self.labels.values(), *self.matches.merged_there}
        self.gone = self._gone()

    def complete(self) -> Plan:
        self.findings.missing = sorted(self.gone & self.plan.snapshot.offered)
        for pk in self.findings.missing if self.choices.retire_missing else ():
            self.plan.after[pk].retired = True
        self._add_labels()
        terms = {at: fitted(self.tree.terms[at]) for at in self.labels}
        for at, term in terms.items():
            self._follow(self.plan.after[self.labels[at]], term)
        for pk, at in self.matches.merged_there.items():
            self._set_retired(self.plan.after[pk], True, [self.tree.terms[at].identifier])
        self._follow_parents(terms)
        self._follow_required(terms)
        self._give_keys(terms)
        self.plan.tell_names_apart()
        self._add_notes(terms)
        return self.plan

    def _gone(self) -> set[int]:
        """Return the labels whose identifiers look like the file's, and are not in it."""
        prefixes = set(map(_prefix, self.tree.by_identifier))
        return {
            pk
            for pk, label in self.plan.before.items()
            if label.identifier and pk not in self.findings.matched and _prefix(label.identifier) in prefixes
        }

    def _add_labels(self) -> None:
        new = self.wanted - self.labels.keys() - self.matches.merged_here.keys()
        if self.choices.only_existing or not new:
            return
        terms, after = self.tree.terms, self.plan.after
        leaving = {pk for at, pk in self.labels.items() if terms[at].obsolete}
        staying = sum(not label.retired and pk not in leaving for pk, label in after.items())
        offered = staying + sum(not terms[at].obsolete for at in new)
        advice = self._advice(MAX_LABELS - staying) if offered > MAX_LABELS else ""
        check_label_count(offered, len(after) + len(new), advice=advice, field="branch")
        for at in sorted(new):
            label = Label(pk=-1 - at, collection=self.plan.collection, name=terms[at].identifier)
            colour = terms[at].colour.lower()
            label.hue = Hue[colour.upper()] if colour in COLOURS else HUES_IN_TURN[len(after) % len(Hue)]
            after[label.pk] = label
            self.labels[at] = label.pk

    def _advice(self, room: int) -> str:
        if branches := self.tree.largest_branches(self.wanted, room):
            advice = f"Import one branch of the vocabulary, such as {', '.join(branches)}."
        else:
            advice = "Import a smaller branch of the vocabulary, or a file with fewer terms."
        return advice + " Or only update the labels that are here." * bool(self.matches.labels)

    def _follow(self, label: Label, term: Term) -> None:
        """Give a label what its term says, apart from its parents."""
        if (
            term.identifier and label.pk > 0 and not label.identifier
        ):  # All that it has is someone's own work.
            own = [name for name in ("description", "synonyms", "group", "retired") if getattr(label, name)]
            label.edited = sorted({*label.edited, *own})
        if term.identifier and comparable_identifier(term.identifier) != comparable_identifier(
            label.identifier
        ):
            label.identifier = term.identifier
        # A table that says nothing of obsolete terms overrules neither a person nor a replacement.
        if term.obsolete is not None or not (label.replaced_by or "retired" in label.edited):
            self._set_retired(label, bool(term.obsolete), term.replaced_by)
        if term.obsolete and not self.tree.vocabulary.lists_retired:
            return  # Articles go on showing the label as it was, and not as “obsolete X” without a parent.
        if term.name:
            self._set(label, "name", term.name)
        if term.description:
            self._set(label, "description", term.description)
        if term.synonyms is not None:
            given = distinct_synonyms(label.name, term.synonyms)
            if self._keeps(label, "synonyms"):  # Theirs stay, beside the file's.
                label.synonyms = distinct_synonyms(label.name, [*label.synonyms, *given])[:MAX_SYNONYMS]
            if set(given) != set(label.synonyms):
                self._set(label, "synonyms", given)
        if term.other_identifiers is not None:
            others = [each for each in term.other_identifiers if each not in label.merged_identifiers]
            label.other_identifiers = others[:MAX_SYNONYMS]
        if term.group is not None:
            group = checked_group(term.group, self.groups, field="file")
            self.groups.add(group)
            self._set(label, "group", group)

    def _set_retired(self, label: Label, retired: bool, replaced_by: list[str] | None) -> None:
        self._set(label, "retired", retired)
        if replaced_by is not None or not retired:
            label.replaced_by = (replaced_by or [])[:MAX_SYNONYMS] if retired else []

    def _keeps(self, label: Label, field: str) -> bool:
        """Say whether a person's edit stays. A row without an identifier is no release, and wins."""
        return field in label.edited and bool(label.identifier) and not self.choices.overwrite

    def _set(self, label: Label, field: str, value: object) -> None:
        if getattr(label, field) == value:
            return
        if self._keeps(label, field):
            self.findings.kept.append(Kept(label.pk, field, value))
        else:
            setattr(label, field, value)
            label.edited = [name for name in label.edited if name != field]

    def _follow_parents(self, terms: dict[int, Term]) -> None:
        """Put each label under the nearest of its term's ancestors that are labels."""
        given = {at: [node for node in self.tree.parents.get(at, ()) if node in terms] for at in terms}
        refuse_cycle(given, {at: term.name or term.identifier for at, term in terms.items()}, field="file")
        links = self._links()
        label_at = self._labels_outside(links, terms)
        label_at.update(self.labels.items())
        in_file = {*self.labels.values(), *self.matches.merged_there, *self.gone}
        after = self.plan.after
        for at, term in terms.items():
            if term.parents is None or (term.obsolete and not self.tree.vocabulary.lists_retired):
                continue
            label = after[self.labels[at]]
            nodes = nearest(links, at, label_at)
            implied = reachable(links, nodes).difference(links[at]) if len(nodes) > 1 else set()
            # A parent of the collection's own is beyond what a release can say.
            own = [pk for pk in label.parents if pk not in in_file and term.identifier]
            parents = list(dict.fromkeys([*(label_at[node] for node in nodes if node not in implied), *own]))
            if set(parents) != set(label.parents):
                self._set(label, "parents", parents)
        names = {pk: label.name for pk, label in after.items()}
        refuse_cycle({pk: label.parents for pk, label in after.items()}, names, field="file")

    def _links(self) -> dict[Node, list[Node]]:
        """Return the file's parents, with the children of merged labels where the merge has put them."""
        links = dict(self.tree.parents)
        term_of = {pk: at for at, pk in self.labels.items()}
        for at, pk in self.matches.merged_here.items():
            target: Node = term_of.get(pk, self.plan.before[pk].name)
            above = {target} | reachable(links, [target])
            for child in set(self.tree.children.get(at, ())) - above:
                links[child] = [target if node == at else node for node in links[child]]
        return links

    def _labels_outside(self, links: dict[Node, list[Node]], terms: dict[int, Term]) -> dict[Node, int]:
        """Look for the parents that the file lacks among the collection's labels."""
        index = LabelIndex(self.plan.collection)
        found: dict[Node, int] = {}
        unknown: dict[str, None] = {}
        for at, term in terms.items():
            for name in (node for node in links.get(at, ()) if isinstance(node, str)):
                if name in index and (pk := index.ids([name])[0]) in self.plan.after:
                    found[name] = pk
                elif self.tree.vocabulary.is_table and "://" not in name:
                    problem = index.ambiguity(name) or f"“{name[:200]}” is neither in the file nor a label."
                    raise Refused(f"A parent of “{term.name}”, at {term.position}: {problem}", field="file")
                elif not name.endswith("owl#Thing"):
                    unknown[name] = None
        self.findings.note("These parents are not in the file, and are left out", list(unknown))
        return found

    def _follow_required(self, terms: dict[int, Term]) -> None:
        said = [
            (self.plan.after[self.labels[at]].group, term.required)
            for at, term in terms.items()
            if term.group and term.required is not None
        ]
        self.plan.required_groups -= {group for group, _ in said}
        self.plan.required_groups |= {group for group, required in said if required}
        self.plan.required_groups &= {label.group for label in self.plan.after.values()}

    def _give_keys(self, terms: dict[int, Term]) -> None:
        """Give new labels the file's keys. If it has none, they get one each only if there are enough."""
        for label in self.plan.after.values():
            label.key = "" if label.retired else label.key
        free = free_keys(self.plan.after.values())
        new = {at: self.plan.after[pk] for at, pk in self.labels.items() if pk < 0 and not terms[at].obsolete}
        for at, label in new.items():
            key = terms[at].key
            if key is None and len(new) <= len(LABEL_KEYS):
                key = next(iter(free), "")
            if key and key.lower() in free:
                label.key = key.lower()
                free.remove(label.key)

    def _add_notes(self, terms: dict[int, Term]) -> None:
        note, given = self.findings.note, self.tree.terms
        note("Names that would be the same have an identifier added", self.findings.qualified)
        note(
            "A label's name has no semicolon and at most 200 characters, so these differ from the file's",
            [term.name for at, term in terms.items() if term.name != " ".join(given[at].name.split())],
        )
        note(
            "These are cut short in their descriptions",
            [
                term.name
                for at, term in terms.items()
                if len(term.description) < len(given[at].description.strip())
            ],
        )
        note(
            "These were merged into other labels here, and are not added again",
            [given[at].name for at in self.matches.merged_here],
        )
        synonyms = {comparable(synonym) for label in self.plan.added for synonym in label.synonyms}
        note(
            "These labels have no identifier, and are synonyms of new ones. Merge those that mean the same",
            [
                label.name
                for label in self.plan.before.values()
                if not (label.retired or self.plan.after[label.pk].identifier)
                and comparable(label.name) in synonyms
            ],
        )


def _prefix(identifier: str) -> str:
    """Return the part of an identifier that says which vocabulary it is from, such as `go:`."""
    return re.sub(r"[^:/#]*$", "", comparable_identifier(identifier))
