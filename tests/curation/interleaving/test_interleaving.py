"""Every kind of write, in any order, against a plain reference.

LITCURATE_TEST_RUNS=500 makes a longer search, from a new seed each time, and shortens a sequence that fails.
`-s` shows what was reached.
"""

import os
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import initialize, run_state_machine_as_test

from curation.library.services import set_member
from tests.curation.conftest import Person
from tests.curation.interleaving.bulk_steps import BulkSteps
from tests.curation.interleaving.evidence_steps import EvidenceSteps
from tests.curation.interleaving.feed_steps import FeedSteps
from tests.curation.interleaving.forwarding_steps import ForwardingSteps
from tests.curation.interleaving.group_steps import GroupSteps
from tests.curation.interleaving.import_steps import ImportSteps
from tests.curation.interleaving.label_steps import LabelSteps
from tests.curation.interleaving.machine import pick
from tests.curation.interleaving.outside_steps import OutsideSteps
from tests.curation.interleaving.reader_steps import ReaderSteps
from tests.curation.interleaving.records import RECORDS
from tests.curation.interleaving.review_steps import ACTIONS, ReviewSteps
from tests.curation.interleaving.screening_steps import ScreeningSteps
from tests.curation.interleaving.vocabulary_steps import VocabularySteps
from tests.curation.interleaving.webhook_steps import WebhookSteps

RUNS = int(os.environ.get("LITCURATE_TEST_RUNS", 0))
FURTHER_SEEDS = 4
ROLES = {"ana": "curator", "ben": "curator", "cleo": "curator", "reviewer": "reviewer", "manager": "manager"}


class Started(ImportSteps, ReviewSteps, WebhookSteps):
    def _start(self, data, overlap):
        """Begins with work under way, so that every kind of step has something to meet."""
        self._set_overlap(overlap)
        unlabelled = {record: [] for record in RECORDS[::2]}
        self._import(unlabelled | dict.fromkeys(RECORDS[1:4:2], self.reference.offered[:1]))
        self.articles_are_as_the_reference_says()  # This learns their ids.
        for person in ("ana", "ben"):
            self._answer(data, person, pick(data, self.reference.articles), pick(data, ACTIONS))


class Topics(ReaderSteps, FeedSteps, VocabularySteps, EvidenceSteps, BulkSteps, LabelSteps, Started):
    runs = 14
    essential = (
        *("awaiting", "disputed", "out-of-scope", "a label in use is merged", "merged copies conflict"),
        *("an answered article outlives its import", "an import's undo restores text"),
        *("adjudicate", "undo_answer", "undo_merge", "undo_batch", "compare_sealed_answers"),
        *("export_and_import_afresh", "evidence stands"),
    )

    @initialize(data=st.data(), audit_share=st.sampled_from([0.3, 0]), overlap=st.booleans())
    def start(self, data, audit_share, overlap):
        self.site.call("manager", "post", "sampling/", audit_share=audit_share)
        self._start(data, overlap)


class Grouped(GroupSteps, OutsideSteps, BulkSteps, Started):
    runs = 4
    essential = ("an article breaks a new group", "two of a group are refused")

    @initialize(data=st.data(), overlap=st.booleans())
    def start(self, data, overlap):
        self.site.call("manager", "post", "sampling/", audit_share=0)
        self._start(data, overlap)
        self._start_with_a_group()


class Screening(ScreeningSteps, ForwardingSteps, Started):
    runs = 7
    essential = (
        "awaiting",
        "disputed",
        "undo_answer",
        "undo_import",
        "add_known_papers",
        "an include is sent",
    )

    @initialize(data=st.data(), overlap=st.booleans())
    def start(self, data, overlap):
        self._set_reasons(kept=[])
        self._start_forwarding()
        self._start(data, overlap)


@pytest.mark.slow
@pytest.mark.parametrize("machine", [Topics, Grouped, Screening])
def test_any_order_of_writes_agrees_with_the_reference(collection, machine):
    people = {name: Person(name) for name in ROLES}
    for name, role in ROLES.items():
        set_member(collection, username=name, role=role)
    reached = Counter()
    search = settings(
        max_examples=RUNS or machine.runs,
        stateful_step_count=40,
        derandomize=not RUNS,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink] if RUNS else [Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: machine(people, reached), settings=search)
    # Hypothesis draws on the source's constants, so any edit changes the runs, and they may miss something.
    for number in range(FURTHER_SEEDS):
        if not all(reached[situation] for situation in machine.essential):
            run_state_machine_as_test(seed(number)(lambda: machine(people, reached)), settings=search)
    print(*(f"{count:6} {situation}" for situation, count in reached.most_common()), sep="\n")
    assert [situation for situation in machine.essential if not reached[situation]] == []
