"""What all steps share, and the invariants that are checked after each.

A step does one thing through the REST API, and says in a few lines what that does to the reference. To add a
kind of write, add a `step` to one of the `*_steps` modules. The invariants then cover it too.
"""

from collections import Counter
from contextlib import ExitStack, contextmanager
from functools import wraps
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import transaction
from django.test import override_settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from curation.learning.datasets import TrainingSet
from tests.curation.interleaving.reference import Reference
from tests.curation.interleaving.site import Site

ANSWERING = ("ana", "ben", "reviewer")
ONE_PERSONS = {"blind": "person", "assisted": "person"}


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def step(when=lambda self: True, *, at_most=4, **strategies):
    """A rule that also gets `data` to draw from. The limit keeps a run from spending its time on one kind."""

    def decorate(method):
        name = method.__name__

        @wraps(method)
        def counted(self, **arguments):
            self.taken[name] += 1
            self.reached[name] += 1
            method(self, **arguments)

        is_possible = precondition(lambda self: self.taken[name] < at_most and bool(when(self)))
        return is_possible(rule(data=st.data(), **strategies)(counted))

    return decorate


def pick(data, options):
    return data.draw(st.sampled_from(list(options)))


def pick_some(data, options, **sizes):
    return data.draw(st.lists(st.sampled_from(list(options)), unique=True, **sizes))


def names(labels):
    return sorted(label.name for label in labels)


class Machine(RuleBasedStateMachine):
    """Its collection is one of topics. `ScreeningSteps` overrides what differs there."""

    def __init__(self, people, reached: Counter):
        """`reached` counts the situations that were met, so that the test can tell what it covered."""
        super().__init__()
        self.reached, self.cleanup = reached, ExitStack()
        home = self.cleanup.enter_context(TemporaryDirectory())
        self.cleanup.enter_context(override_settings(HOME=Path(home)))
        self.cleanup.enter_context(rolled_back())
        self.numbers = count(1)
        self.taken = Counter()
        first_labels = self.first_labels()
        self.reference = Reference(first_labels)
        self.site = self.new_site("mixed", first_labels, people)

    def teardown(self):
        self.cleanup.close()

    def first_labels(self):
        return [self.new_name() for _ in range(3)]

    def pick_labels(self, data, choices, most=2):
        """What a file may give a record. It may be nothing."""
        return pick_some(data, choices, max_size=most)

    def pick_answer(self, data, choices, action):
        """A person's action, ticks and reason."""
        return action, [] if action == "out-of-scope" else self.pick_labels(data, choices), ""

    def pick_evidence(self, article, ticked):
        """The words that a person marks, by label."""
        return {}

    def check_row(self, row, article):
        """Checks what only one kind of collection exports."""

    def new_name(self):
        return f"Topic{next(self.numbers)}x"

    def new_note(self):
        return f"Remark{next(self.numbers)}x"

    @staticmethod
    def new_site(slug, label_names, people):
        site = Site(people, slug, label_names)
        for person in people.values():
            person.on(site.collection)
        return site

    def meet(self, situation, condition=True):
        self.reached[situation] += bool(condition)

    @invariant()
    def articles_are_as_the_reference_says(self):
        """Unlike works are never one, and every undo restores what was there."""
        self.site.let_holds_lapse()
        rows = sorted(self.site.rows(), key=lambda row: row["title"])
        articles = sorted(self.reference.articles, key=lambda article: article.record.title)
        assert [row["title"] for row in rows] == [article.record.title for article in articles]
        for row, article in zip(rows, articles, strict=True):
            article.id = article.id or row["id"]
            article.audit = row["audit"]
            outcome = article.outcome()
            unjudged = set(self.reference.offered) - outcome.verdicts.keys() if outcome.verdicts else ()
            found = (row["state"], sorted(row["labels"]), sorted(row["unjudged_labels"]))
            assert found == (outcome.state, names(outcome.labels), names(unjudged)), article
            assert ONE_PERSONS.get(row["decided_by"], row["decided_by"]) == outcome.how, article
            assert (row["id"], row["abstract"]) == (article.id, article.abstract), article
            self.check_row(row, article)
            self.meet(outcome.state)

    @invariant()
    def no_answer_or_note_disappears_and_none_is_shown_while_sealed(self):
        sealed = {article.id for article in self.reference.in_state("open", "awaiting")}
        entries = {entry["id"]: entry for entry in self.site.lines("ben", "decisions.jsonl")}
        for pk, (person, note) in self.reference.log.items():
            assert pk in entries, f"{person}'s answer {pk} has left the log"
            entry = entries[pk]
            assert entry["username"] == person
            if entry["item"] in sealed and person != "ben":
                assert (entry["labels"], entry["first_ticked"], entry["note"]) == (None, None, None)
            else:
                assert entry["note"] == note
                assert entry["action"] != "label" or entry["judged"] or entry["first_judged"]

    @invariant()
    def models_learn_only_final_labels(self):
        examples = TrainingSet.current(self.site.collection).examples
        taught = {
            (int(document.key), label.name, target == 1)
            for document, targets in zip(examples.documents, examples.targets, strict=True)
            for label, target in zip(examples.labels, targets, strict=True)
            if target in (0, 1)
        }
        assert taught == {
            (article.id, label.name, applies)
            for article in self.reference.articles
            if not article.audit and article.outcome().how != "automatic"
            for label, applies in article.outcome().verdicts.items()
            if not label.retired
        }
